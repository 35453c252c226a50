// The counting is done by a clear program, derived from the control slice, that the VM runs. Each of its functions
// takes a weight, which is how many real executions this one stands for, and a buffer of counters to add it to.
#include "runtime/vm/tally.h"

#include "runtime/vm/lanes.h"
#include "runtime/vm/machine.h"

#include <set>

namespace quatrain::vm {
namespace {

constexpr IntType counterType{64, false}, tripsType{64, true};

/// What some sliced code does to the registers and buffers of its function.
struct Footprint {
  /// Registers that it may read before writing them, that it may write, and that it writes on every path.
  std::set<uint32_t> exposed, written, settled;
  bool stores = false;

  void read(uint32_t reg) {
    if (!settled.contains(reg))
      exposed.insert(reg);
  }
  void write(uint32_t reg) {
    written.insert(reg);
    settled.insert(reg);
  }
  /// Appends code that may or may not run.
  void maybe(const Footprint &inner) {
    for (uint32_t reg : inner.exposed)
      read(reg);
    written.insert(inner.written.begin(), inner.written.end());
    stores |= inner.stores;
  }
  /// Whether doing it a second time takes the same path and changes nothing.
  bool isIdempotent() const {
    return !stores && std::ranges::none_of(exposed, [&](uint32_t reg) { return written.contains(reg); });
  }
};

class CounterBuilder {
public:
  CounterBuilder(const Program &program, uint32_t entry, const Counted &isCounted)
      : program(program), isCounted(isCounted), slice(controlSlice(program, entry, isCounted)) {
    for (const Function &next : program.functions)
      addFunction(next);
    for (Function &function : counter.functions)
      function.buffers.back().dims = {tallies.size()};
    addEntry(entry);
  }

  Program counter;
  std::vector<Tally> tallies;

private:
  uint32_t addRegister(IntType type, Words constant = {}) {
    target->registers.push_back({type, Storage::Clear, std::move(constant)});
    return target->registers.size() - 1;
  }
  bool isKept(uint32_t reg) const { return slice.contains(&source->registers[reg]); }

  /// Registers and buffers keep their numbers. Those outside the slice shrink to almost nothing.
  void addFunction(const Function &function) {
    source = &function;
    target = &counter.functions.emplace_back();
    for (const Register &reg : function.registers)
      target->registers.push_back(slice.contains(&reg) ? reg : Register{});
    for (const Buffer &buffer : function.buffers)
      target->buffers.push_back(slice.contains(&buffer) ? buffer : Buffer{{}, {}, {0}, buffer.isParameter, {}});
    target->buffers.push_back({counterType, Storage::Clear, {}, true, {}});
    std::ranges::copy_if(function.parameters, std::back_inserter(target->parameters),
                         [&](uint32_t reg) { return isKept(reg); });
    std::ranges::copy_if(function.results, std::back_inserter(target->results),
                         [&](uint32_t reg) { return isKept(reg); });
    target->parameters.push_back(addRegister(counterType));

    Footprint footprint;
    for (uint32_t reg : target->parameters)
      footprint.settled.insert(reg);
    addBlock(function.body, target->parameters.back(), target->body, footprint);
    keepsState.push_back(!footprint.isIdempotent());
  }

  void addBlock(const std::vector<Instruction> &block, uint32_t weight, std::vector<Instruction> &out,
                Footprint &footprint) {
    for (const Instruction &instruction : block) {
      if (!slice.contains(&instruction))
        continue;
      if (instruction.opcode == Opcode::Loop)
        addLoop(instruction, weight, out, footprint);
      else if (instruction.opcode == Opcode::If)
        addIf(instruction, weight, out.emplace_back(), footprint);
      else
        addSimple(instruction, weight, out, footprint);
    }
  }

  void addIf(const Instruction &branch, uint32_t weight, Instruction &copy, Footprint &footprint) {
    copy.opcode = Opcode::If;
    copy.operands = branch.operands;
    Footprint taken, skipped;
    addBlock(branch.body, weight, copy.body, taken);
    addBlock(branch.otherwise, weight, copy.otherwise, skipped);
    footprint.read(branch.operands[0]);
    footprint.maybe(taken);
    footprint.maybe(skipped);
    for (uint32_t reg : taken.settled)
      if (skipped.settled.contains(reg))
        footprint.settled.insert(reg);
  }

  void addLoop(const Instruction &loop, uint32_t weight, std::vector<Instruction> &out, Footprint &footprint) {
    uint32_t innerWeight = addRegister(counterType);
    std::vector<Instruction> body;
    Footprint trip;
    if (loop.operands.size() > 1)
      trip.read(loop.operands[1]);
    trip.write(loop.results[0]);
    addBlock(loop.body, innerWeight, body, trip);
    footprint.read(loop.operands[0]);
    footprint.maybe(trip);
    addLoopAround(std::move(body), loop, !isKept(loop.results[0]) && trip.isIdempotent(), weight, innerWeight, out);
  }

  /// This and `addSimple` are not inlined, to keep small the stack frames of the recursion over nested blocks.
  [[gnu::noinline]] void addLoopAround(std::vector<Instruction> body, const Instruction &loop, bool tripsAreAlike,
                                       uint32_t weight, uint32_t innerWeight, std::vector<Instruction> &out) {
    std::vector<uint32_t> operands = loop.operands;
    if (tripsAreAlike) {
      uint32_t trips = addRegister(tripsType);
      out.push_back({Opcode::Move, {trips}, {operands[0]}});
      out.push_back({Opcode::Mul, {innerWeight}, {weight, trips}});
      out.push_back({Opcode::Min, {trips}, {trips, addRegister(tripsType, {1})}});
      operands[0] = trips;
    } else {
      out.push_back({Opcode::Move, {innerWeight}, {weight}});
    }
    out.push_back({.opcode = Opcode::Loop, .results = loop.results, .operands = operands, .body = std::move(body)});
  }

  [[gnu::noinline]] void addSimple(const Instruction &instruction, uint32_t weight, std::vector<Instruction> &out,
                                   Footprint &footprint) {
    uint32_t counters = target->buffers.size() - 1;
    if (isCounted(*source, instruction)) {
      uint32_t index = addRegister(counterType, {tallies.size()}), sum = addRegister(counterType);
      tallies.push_back({source, &instruction, 0});
      out.push_back({Opcode::Load, {sum}, {index}, {counters}});
      out.push_back({Opcode::Add, {sum}, {sum, weight}});
      out.push_back({Opcode::Store, {}, {sum, index}, {counters}});
      return;
    }
    Instruction &copy = out.emplace_back(instruction.opcode == Opcode::Call ? slicedCall(instruction) : instruction);
    for (uint32_t reg : copy.operands)
      footprint.read(reg);
    for (uint32_t reg : copy.results)
      footprint.write(reg);
    footprint.stores |= copy.opcode == Opcode::Store || (copy.opcode == Opcode::Call && keepsState[copy.index]);
    if (copy.opcode == Opcode::Call) {
      copy.operands.push_back(weight);
      copy.buffers.push_back(counters);
    }
  }

  /// Passes and takes back only those registers of the callee that are in the slice.
  Instruction slicedCall(const Instruction &call) {
    const Function &callee = program.functions[call.index];
    Instruction copy{.opcode = Opcode::Call, .buffers = call.buffers, .index = call.index};
    for (size_t index = 0; index < call.operands.size(); ++index)
      if (slice.contains(&callee.registers[callee.parameters[index]]))
        copy.operands.push_back(call.operands[index]);
    for (size_t index = 0; index < call.results.size(); ++index)
      if (const Register &result = callee.registers[callee.results[index]]; slice.contains(&result))
        copy.results.push_back(isKept(call.results[index]) ? call.results[index] : addRegister(result.type));
    return copy;
  }

  void addEntry(uint32_t entry) {
    counter.main = counter.functions.size();
    counter.outputs.push_back({everyone, counterType, tallies.size()});
    target = &counter.functions.emplace_back();
    target->buffers.push_back({counterType, Storage::Clear, {tallies.size()}, false, {}});
    Instruction call{Opcode::Call, {}, {addRegister(counterType, {1})}, {0}, entry};
    for (uint32_t result : counter.functions[entry].results)
      call.results.push_back(addRegister(counter.functions[entry].registers[result].type));
    target->body = {call, {Opcode::Output, {}, {}, {0}}};
  }

  const Program &program;
  const Counted &isCounted;
  const Slice slice;
  /// For each function so far, whether one call of it may affect the next.
  std::vector<bool> keepsState;
  const Function *source = nullptr;
  Function *target = nullptr;
};

} // namespace

std::vector<Tally> tally(const Program &program) { return tally(program, program.main, reachesDomain); }

std::vector<Tally> tally(const Program &program, uint32_t entry, const Counted &isCounted) {
  CounterBuilder builder(program, entry, isCounted);
  PortValues counts = blankOutputs(builder.counter, everyone);
  Machine(builder.counter, builder.counter.main).run({{}, counts});
  for (size_t index = 0; index < builder.tallies.size(); ++index)
    builder.tallies[index].times =
        (*counts[0])[index] * lanesOf(*builder.tallies[index].function, *builder.tallies[index].instruction);
  return std::move(builder.tallies);
}

} // namespace quatrain::vm
