#include "runtime/vm/machine.h"

#include "model/error.h"
#include "model/memory.h"
#include "model/watch.h"
#include "runtime/core/taint.h"

#include <cstring>

namespace quatrain::vm {
namespace {

static_assert(__STDCPP_DEFAULT_NEW_ALIGNMENT__ >= 16, "wired values lie at even words of the arena");

/// How many loop trips, calls and wide operations pass between two checkpoints.
constexpr unsigned checkpointSpacing = 1024;

uint64_t floorQuotient(int64_t a, int64_t b) {
  // Dividing the least number by -1 would trap.
  if (b == 0 || b == -1)
    return static_cast<uint64_t>(a) * b;
  return a / b - (a % b != 0 && (a ^ b) < 0);
}

uint64_t floorRemainder(int64_t a, int64_t b) { return b == 0 ? 0 : a - floorQuotient(a, b) * b; }

uint64_t shiftLeft(uint64_t a, int64_t amount) { return amount > 63 ? 0 : a << std::max<int64_t>(amount, 0); }
uint64_t shiftRight(uint64_t a, int64_t amount) { return amount > 63 ? 0 : a >> std::max<int64_t>(amount, 0); }

/// Nothing bounds what a loop feeds, so each doubling is checked: the words that there are, and twice as many new ones.
void feed(FedBits &fed, const uint64_t *source, uint32_t bits) {
  if (std::bit_width(fed.size() + bits) != std::bit_width(fed.size()))
    requireMemory((fed.size() + bits) / 8 * 6);
  fed.append(source, bits);
}

} // namespace

Machine::Machine(const Program &program, uint32_t entry, CellSizes cellSizes)
    : program(program), code(flatten(program, entry, cellSizes)) {
  requireMemory(code.arenaWords * 8);
  arena.resize(code.arenaWords);
  for (uint64_t at : code.buffers)
    buffers.push_back(arena.data() + at);
  for (const Place &place : code.values)
    values.push_back({&arena[place.at], place.type.bits, place.storage});
}

uint64_t Machine::memory(const Program &program, uint32_t entry, CellSizes cellSizes) {
  FlatCode code = flatten(program, entry, cellSizes);
  return code.arenaWords * 8 + code.steps.size() * sizeof(Step);
}

void Machine::run(const RunContext &context) {
  struct WipeOnExit {
    Machine &machine;
    ~WipeOnExit() {
      wipe(machine.arena.data(), machine.arena.size() * 8);
      machine.constantTime = {};
    }
  } guard{*this};
  for (const Initializer &initializer : code.initializers)
    std::ranges::copy(*initializer.words, &arena[initializer.at]);
  execute(context);
  if (context.fed)
    markSecret(context.fed->bytes());
}

void Machine::execute(const RunContext &context) {
  uint64_t *const words = arena.data();
  const Step *const steps = code.steps.data();
  unsigned ticks = 0;
  auto tick = [&] {
    if (++ticks % checkpointSpacing == 0)
      Watch::checkpoint();
  };
  for (const Step *next = steps + code.start;;) {
    const Step &step = *next++;
    auto a = [&] { return words[step.a]; };
    auto b = [&] { return words[step.b]; };
    auto signedA = [&] { return static_cast<int64_t>(a()); };
    auto signedB = [&] { return static_cast<int64_t>(b()); };
    auto give = [&](uint64_t value) { words[step.r] = step.top.wrap(value); };
    auto index = [&] { return a() < step.limit ? a() : 0; };
    auto element = [&] { return reinterpret_cast<std::byte *>(buffers[step.index]) + index() * step.size; };
    switch (step.kind) {
    case StepKind::Add: give(a() + b()); break;
    case StepKind::Sub: give(a() - b()); break;
    case StepKind::Mul: give(a() * b()); break;
    case StepKind::And: give(a() & b()); break;
    case StepKind::Or: give(a() | b()); break;
    case StepKind::Xor: give(a() ^ b()); break;
    case StepKind::Move: give(a()); break;
    case StepKind::Select: give(words[step.c] ? a() : b()); break;
    case StepKind::LessUnsigned: give(a() < b()); break;
    case StepKind::ShrUnsigned: give(shiftRight(a(), signedB())); break;
    case StepKind::Shl: give(shiftLeft(a(), signedB())); break;
    case StepKind::Shr: give(signedA() >> std::clamp<int64_t>(signedB(), 0, 63)); break;
    case StepKind::Div: give(floorQuotient(signedA(), signedB())); break;
    case StepKind::Mod: give(floorRemainder(signedA(), signedB())); break;
    case StepKind::Less: give(signedA() < signedB()); break;
    case StepKind::Equal: give(a() == b()); break;
    case StepKind::Min: give(std::min(signedA(), signedB())); break;
    case StepKind::Max: give(std::max(signedA(), signedB())); break;
    case StepKind::General:
      compute<false>(code.general[step.index]);
      tick();
      break;

    case StepKind::MaskedSelect: give(blend(maskIfNonzero(words[step.c]), a(), b())); break;
    case StepKind::MaskedShrUnsigned: give(WordShift(b()).rightUnsigned(a())); break;
    case StepKind::MaskedShl: give(WordShift(b()).left(a())); break;
    case StepKind::MaskedShr: give(WordShift(b()).right(signedA())); break;
    case StepKind::MaskedLessUnsigned: give(-maskIfBelow(a(), b())); break;
    case StepKind::MaskedLess: give(-maskIfLess(a(), b())); break;
    case StepKind::MaskedEqual: give(-maskIfEqual(a(), b())); break;
    case StepKind::MaskedMin: give(blend(maskIfLess(a(), b()), a(), b())); break;
    case StepKind::MaskedMax: give(blend(maskIfLess(a(), b()), b(), a())); break;
    case StepKind::DivByPublic: give(quotientByPublic(a(), b())); break;
    case StepKind::ModByPublic: give((a() - quotientByPublic(a(), b()) * b()) & maskIfNonzero(b())); break;
    case StepKind::SecretGeneral:
      compute<true>(code.general[step.index]);
      tick();
      break;

    case StepKind::Copy: std::memcpy(&words[step.r], &words[step.a], step.size); break;
    case StepKind::Index: words[step.r] = b() * step.limit + index(); break;
    case StepKind::LoadWord: words[step.r] = buffers[step.index][index()]; break;
    case StepKind::StoreWord: buffers[step.index][index()] = words[step.r]; break;
    case StepKind::Load: std::memcpy(&words[step.r], element(), step.size); break;
    case StepKind::Store: std::memcpy(element(), &words[step.r], step.size); break;
    case StepKind::Scan: code.scans[step.a].run(words, buffers[step.index]); break;
    case StepKind::Bind: buffers[step.index] = buffers[step.a]; break;
    case StepKind::Reset: std::memset(buffers[step.index], 0, step.size); break;

    case StepKind::Jump: next = steps + step.index; break;
    case StepKind::JumpIfZero:
      if (a() == 0)
        next = steps + step.index;
      break;
    case StepKind::EnterLoop:
      words[step.c] = a();
      words[step.c + 1] = 0;
      if (signedA() > 0 && b() != 0)
        give(0);
      else
        next = steps + step.index;
      break;
    case StepKind::RepeatLoop:
      if (uint64_t trip = ++words[step.c + 1]; trip < words[step.c] && b() != 0) {
        give(trip);
        next = steps + step.index;
        tick();
      }
      break;
    case StepKind::Call:
      words[step.r] = next - steps;
      next = steps + step.index;
      tick();
      break;
    case StepKind::Return: next = steps + a(); break;
    case StepKind::Halt: return;

    case StepKind::Input: readInput(step, context); break;
    case StepKind::Output: writeOutput(step, context); break;
    case StepKind::Check:
      if (a() == 0)
        throw RunFailed(step.index);
      break;
    case StepKind::Feed: feed(*context.fed, &words[step.a], step.size); break;
    case StepKind::Receive: context.domain->receive(step.index, values[step.a]); break;
    case StepKind::Apply: {
      const Value *operands = values.data() + step.a;
      context.domain->apply(step.index, {operands, step.b}, {operands + step.b, step.c});
      break;
    }
    case StepKind::ApplyToLanes: {
      std::span<const Vector> all = vectorsOf(step);
      context.domain->applyToLanes(step.index, all[0].length, all.first(step.b), all.subspan(step.b));
      break;
    }
    case StepKind::Primitive: {
      const Value *operands = values.data() + step.a;
      context.domain->primitive(step.index, {operands, step.b}, {operands + step.b, step.c}, vectorsOf(step));
      break;
    }
    case StepKind::Verdict: context.domain->verdict(&words[step.a]); break;
    case StepKind::Release: context.domain->release(values[step.a], step.index != 0); break;
    case StepKind::TakeShare: context.domain->takeShare(step.index, values[step.a]); break;
    }
  }
}

template <bool HasSecret> void Machine::compute(const GeneralStep &step) {
  Operand operands[3];
  unsigned count = operandCount(step.opcode);
  for (unsigned index = 0; index < count; ++index)
    operands[index] = {step.operands[index].type, &arena[step.operands[index].at]};
  if constexpr (HasSecret)
    constantTime.evaluate(step.opcode, step.result.type, &arena[step.result.at], {operands, count}, step.isLastSecret);
  else
    evaluate(step.opcode, step.result.type, &arena[step.result.at], {operands, count});
}

std::span<const Vector> Machine::vectorsOf(const Step &step) {
  vectors.clear();
  for (const Transfer &each : std::span(code.transfers).subspan(step.r, step.size))
    vectors.push_back({{buffers[each.buffer], each.type.bits, each.storage}, each.elementBytes, each.length});
  return vectors;
}

void Machine::readInput(const Step &step, const RunContext &context) {
  const Transfer &transfer = code.transfers[step.a];
  const Port &port = program.inputs[step.index];
  const Words &source = context.inputs[step.index].value();
  for (uint64_t index = 0; index < port.count; ++index) {
    Operand element{port.type, &source[index * port.type.words()]};
    evaluate(Opcode::Move, transfer.type, buffers[transfer.buffer] + index * transfer.type.words(), {&element, 1});
  }
}

void Machine::writeOutput(const Step &step, const RunContext &context) {
  const Transfer &transfer = code.transfers[step.a];
  if (transfer.storage == Storage::Wired)
    context.domain->output(step.index, buffers[transfer.buffer]);
  else if (std::optional<Words> &output = context.outputs[step.index])
    std::copy_n(buffers[transfer.buffer], output->size(), output->begin());
}

FedBits runLocal(const Program &program, uint32_t party, const PortValues &inputs) {
  FedBits fed;
  PortValues unseen(program.outputs.size());
  Machine(program, program.locals[party]).run({inputs, unseen, &fed});
  return fed;
}

} // namespace quatrain::vm
