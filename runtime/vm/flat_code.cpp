#include "runtime/vm/flat_code.h"

#include "model/error.h"
#include "runtime/vm/blocks.h"
#include "runtime/vm/lanes.h"
#include "runtime/vm/lifetimes.h"
#include "runtime/vm/secrecy.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace quatrain::vm {
namespace {

/// The arena starts with a word that is always 0, one that is always 1, and one for a flattened index.
constexpr uint32_t zeroWord = 0, oneWord = 1, indexWord = 2, reservedWords = 3;
const Words reservedValues{0, 1, 0};

/// Only buffers of at least so many bytes share memory, and only so many of them, since placing them takes quadratic
/// time.
constexpr uint64_t leastSharedBytes = 1 << 14, mostShared = 1 << 12;

bool fitsSignedWord(IntType type) { return type.bits < 64 || (type.bits == 64 && type.isSigned); }
bool fitsUnsignedWord(IntType type) { return type.bits <= 64 && !type.isSigned; }

/// The step that computes a one-word result from the low words of operands of these types, if there is one.
std::optional<StepKind> wordStep(Opcode opcode, IntType a, IntType b) {
  auto onlyIf = [](bool holds, StepKind kind) { return holds ? std::optional(kind) : std::nullopt; };
  bool areSigned = fitsSignedWord(a) && fitsSignedWord(b), areUnsigned = fitsUnsignedWord(a) && fitsUnsignedWord(b);
  switch (opcode) {
  case Opcode::Add: return StepKind::Add;
  case Opcode::Sub: return StepKind::Sub;
  case Opcode::Mul: return StepKind::Mul;
  case Opcode::And: return StepKind::And;
  case Opcode::Or: return StepKind::Or;
  case Opcode::Xor: return StepKind::Xor;
  case Opcode::Move: return StepKind::Move;
  case Opcode::Select: return onlyIf(a.bits <= 64, StepKind::Select);
  case Opcode::Shl: return onlyIf(fitsSignedWord(b), StepKind::Shl);
  case Opcode::Shr:
    return areSigned ? StepKind::Shr : onlyIf(fitsUnsignedWord(a) && fitsSignedWord(b), StepKind::ShrUnsigned);
  case Opcode::Div: return onlyIf(areSigned, StepKind::Div);
  case Opcode::Mod: return onlyIf(areSigned, StepKind::Mod);
  case Opcode::Less: return areSigned ? StepKind::Less : onlyIf(areUnsigned, StepKind::LessUnsigned);
  case Opcode::Equal: return onlyIf(areSigned || areUnsigned, StepKind::Equal);
  case Opcode::Min: return onlyIf(areSigned, StepKind::Min);
  case Opcode::Max: return onlyIf(areSigned, StepKind::Max);
  default: return std::nullopt;
  }
}

/// What takes the place of a word step that has a secret operand, if any word step can.
std::optional<StepKind> secretWordStep(StepKind kind, bool isFirstSecret, bool isLastSecret, bool isLastSigned) {
  switch (kind) {
  case StepKind::Select: return isFirstSecret ? StepKind::MaskedSelect : kind;
  case StepKind::ShrUnsigned: return isLastSecret ? StepKind::MaskedShrUnsigned : kind;
  case StepKind::Shl: return isLastSecret ? StepKind::MaskedShl : kind;
  case StepKind::Shr: return isLastSecret ? StepKind::MaskedShr : kind;
  case StepKind::LessUnsigned: return StepKind::MaskedLessUnsigned;
  case StepKind::Less: return StepKind::MaskedLess;
  case StepKind::Equal: return StepKind::MaskedEqual;
  case StepKind::Min: return StepKind::MaskedMin;
  case StepKind::Max: return StepKind::MaskedMax;
  case StepKind::Div:
  case StepKind::Mod:
    if (isLastSecret || isLastSigned)
      return std::nullopt;
    return kind == StepKind::Div ? StepKind::DivByPublic : StepKind::ModByPublic;
  default: return kind;
  }
}

/// Where one function's things lie.
struct Frame {
  const Function *function = nullptr;
  std::vector<Place> registers;
  uint32_t firstBuffer = 0, firstStep = 0, returnWord = 0;
};

class Flattener {
public:
  Flattener(const Program &program, uint32_t entry, CellSizes cellSizes)
      : program(program), cellSizes(cellSizes), secrecy(program, entry), frames(entry + 1) {
    code.arenaWords = reservedWords;
    code.initializers.push_back({zeroWord, &reservedValues});
    std::vector<bool> reached = reachableFunctions(program, entry);
    chooseShared(entry);
    for (uint32_t index = 0; index <= entry; ++index)
      if (reached[index])
        addFunction(frames[index], program.functions[index], index == entry);
    code.start = frames[entry].firstStep;
    sharedStart = allocate(overlay(shared), Storage::Wired);
    for (const Frame &placed : frames)
      if (placed.function)
        placeBuffers(placed);
  }

  FlatCode code;

private:
  uint64_t bytesOf(IntType type, Storage storage) const {
    switch (storage) {
    case Storage::Wired: return type.bits * cellSizes.wire;
    case Storage::Ring: return type.words() * cellSizes.ring;
    case Storage::Field: return cellSizes.field;
    default: return uint64_t{type.words()} * 8;
    }
  }
  uint64_t allocate(uint64_t bytes, Storage storage) {
    if (storage != Storage::Clear)
      code.arenaWords += code.arenaWords % 2;
    return std::exchange(code.arenaWords, code.arenaWords + (bytes + 7) / 8);
  }
  uint32_t allocateRegister(uint64_t bytes, Storage storage = Storage::Clear) {
    uint64_t at = allocate(bytes, storage);
    if (code.arenaWords > UINT32_MAX)
      throw Unavailable("the run's registers need more than 32 GiB of memory");
    return at;
  }

  uint64_t bytesOf(const Buffer &buffer) const {
    return buffer.isParameter ? 0 : buffer.elementCount() * bytesOf(buffer.type, buffer.storage);
  }

  void chooseShared(uint32_t entry) {
    std::map<const Buffer *, Lifetime> lifetimes = lifetimesOf(program, entry);
    for (uint32_t function = 0; function <= entry; ++function)
      for (uint32_t index = 0; const Buffer &buffer : program.functions[function].buffers) {
        auto found = lifetimes.find(&buffer);
        if (found != lifetimes.end() && buffer.contents.empty() && bytesOf(buffer) >= leastSharedBytes &&
            shared.size() < mostShared) {
          sharedIndices[&buffer] = shared.size();
          shared.push_back({found->second, (bytesOf(buffer) + 15) / 16 * 16});
          resets.insert({found->second.start, {function, index}});
        }
        ++index;
      }
  }

  void placeBuffers(const Frame &placed) {
    uint32_t number = placed.firstBuffer;
    for (const Buffer &buffer : placed.function->buffers) {
      auto found = sharedIndices.find(&buffer);
      uint64_t at = code.buffers[number++] = found == sharedIndices.end()
                                                 ? allocate(bytesOf(buffer), buffer.storage)
                                                 : sharedStart + shared[found->second].offset / 8;
      if (!buffer.contents.empty())
        code.initializers.push_back({at, &buffer.contents});
    }
  }

  /// Not inlined, for the reason of `addSimple`.
  [[gnu::noinline]] void addResets(const Instruction &instruction) {
    for (auto [each, end] = resets.equal_range(&instruction); each != end; ++each) {
      auto [function, index] = each->second;
      add({.kind = StepKind::Reset,
           .index = frames[function].firstBuffer + index,
           .size = bytesOf(program.functions[function].buffers[index])});
    }
  }

  void addFunction(Frame &added, const Function &function, bool isEntry) {
    added = {&function, {}, static_cast<uint32_t>(code.buffers.size()), here(), allocateRegister(8)};
    code.buffers.resize(code.buffers.size() + function.buffers.size());
    for (const Register &reg : function.registers) {
      added.registers.push_back({allocateRegister(bytesOf(reg.type, reg.storage), reg.storage), reg.type, reg.storage});
      if (!reg.constant.empty())
        code.initializers.push_back({added.registers.back().at, &reg.constant});
    }
    frame = &added;
    addBlock(function.body);
    add({.kind = isEntry ? StepKind::Halt : StepKind::Return, .a = added.returnWord});
  }

  uint32_t here() const { return code.steps.size(); }
  uint32_t add(const Step &step) {
    code.steps.push_back(step);
    return here() - 1;
  }
  const Place &place(uint32_t reg) const { return frame->registers[reg]; }
  uint32_t at(uint32_t reg) const { return place(reg).at; }
  bool isSecret(uint32_t reg) const { return secrecy.isSecret(*frame->function, reg); }

  void addBlock(const std::vector<Instruction> &block) {
    for (const Instruction &instruction : block) {
      addResets(instruction);
      if (instruction.opcode == Opcode::Loop)
        addLoop(instruction);
      else if (instruction.opcode == Opcode::If)
        addIf(instruction);
      else
        addSimple(instruction);
    }
  }

  void addLoop(const Instruction &loop) {
    uint32_t entrance = add({.kind = StepKind::EnterLoop,
                             .r = at(loop.results[0]),
                             .a = at(loop.operands[0]),
                             .b = loop.operands.size() > 1 ? at(loop.operands[1]) : oneWord,
                             .c = allocateRegister(16),
                             .top = TopWord(place(loop.results[0]).type)});
    addBlock(loop.body);
    Step repeat = code.steps[entrance];
    repeat.kind = StepKind::RepeatLoop;
    repeat.index = entrance + 1;
    add(repeat);
    code.steps[entrance].index = here();
  }

  void addIf(const Instruction &branch) {
    uint32_t pending = add({.kind = StepKind::JumpIfZero, .a = at(branch.operands[0])});
    addBlock(branch.body);
    if (!branch.otherwise.empty()) {
      uint32_t jump = add({StepKind::Jump});
      code.steps[std::exchange(pending, jump)].index = here();
      addBlock(branch.otherwise);
    }
    code.steps[pending].index = here();
  }

  /// Not inlined, to keep small the stack frames of the recursion over nested blocks.
  [[gnu::noinline]] void addSimple(const Instruction &instruction) {
    const std::vector<uint32_t> &operands = instruction.operands;
    switch (instruction.opcode) {
    case Opcode::Load:
    case Opcode::Store:
      secrecy.isScan(*frame->function, instruction) ? addScan(instruction) : addAccess(instruction);
      break;
    case Opcode::Call: addCall(instruction); break;
    case Opcode::Input: addTransfer(StepKind::Input, instruction); break;
    case Opcode::Output: addTransfer(StepKind::Output, instruction); break;
    case Opcode::Check: add({.kind = StepKind::Check, .a = at(operands[0]), .index = instruction.index}); break;
    case Opcode::Feed: add({.kind = StepKind::Feed, .a = at(operands[0]), .size = place(operands[0]).type.bits}); break;
    case Opcode::Receive: addDomainStep(StepKind::Receive, instruction); break;
    case Opcode::Apply:
      instruction.buffers.empty() ? addDomainStep(StepKind::Apply, instruction) : addLanes(instruction);
      break;
    case Opcode::Release: addDomainStep(StepKind::Release, instruction); break;
    case Opcode::TakeShare: addDomainStep(StepKind::TakeShare, instruction); break;
    case Opcode::Primitive: addPrimitive(instruction); break;
    case Opcode::Verdict: add({.kind = StepKind::Verdict, .a = at(operands[0])}); break;
    default: addArithmetic(instruction);
    }
  }

  void addCopy(const Place &to, const Place &from) {
    if (to.storage == Storage::Clear && to.type.bits <= 64)
      add({.kind = StepKind::Move, .r = to.at, .a = from.at, .top = TopWord(to.type)});
    else if (to.at != from.at)
      add({.kind = StepKind::Copy, .r = to.at, .a = from.at, .size = bytesOf(to.type, to.storage)});
  }

  void addArithmetic(const Instruction &instruction) {
    const std::vector<uint32_t> &operands = instruction.operands;
    const Place &result = place(instruction.results[0]), &first = place(operands.front()),
                &last = place(operands.back());
    if (instruction.opcode == Opcode::Move && result.type == first.type)
      return addCopy(result, first);
    bool hasSecret = std::ranges::any_of(operands, [&](uint32_t reg) { return isSecret(reg); });
    std::optional<StepKind> kind = wordStep(instruction.opcode, first.type, last.type);
    if (kind && hasSecret)
      kind = secretWordStep(*kind, isSecret(operands.front()), isSecret(operands.back()), last.type.isSigned);
    if (kind && result.type.bits <= 64) {
      uint32_t a = instruction.opcode == Opcode::Select ? at(operands[1]) : first.at;
      add({.kind = *kind, .r = result.at, .a = a, .b = last.at, .c = first.at, .top = TopWord(result.type)});
      return;
    }
    add({.kind = hasSecret ? StepKind::SecretGeneral : StepKind::General,
         .index = static_cast<uint32_t>(code.general.size())});
    code.general.push_back({instruction.opcode, result, {}, isSecret(operands.back())});
    std::ranges::transform(operands, code.general.back().operands, [&](uint32_t reg) { return place(reg); });
  }

  void addAccess(const Instruction &instruction) {
    const Buffer &buffer = frame->function->buffers[instruction.buffers[0]];
    bool isStore = instruction.opcode == Opcode::Store;
    std::span<const uint32_t> indices = std::span(instruction.operands).subspan(isStore);
    uint32_t element = indices.size() == 1 ? at(indices[0]) : zeroWord;
    if (indices.size() > 1)
      for (size_t axis = 0; axis < indices.size(); ++axis)
        add({.kind = StepKind::Index,
             .r = indexWord,
             .a = at(indices[axis]),
             .b = std::exchange(element, indexWord),
             .limit = buffer.dims[axis]});
    uint64_t size = bytesOf(buffer.type, buffer.storage);
    StepKind forWord = isStore ? StepKind::StoreWord : StepKind::LoadWord;
    StepKind forBytes = isStore ? StepKind::Store : StepKind::Load;
    add({.kind = buffer.storage == Storage::Clear && size == 8 ? forWord : forBytes,
         .r = at(isStore ? instruction.operands[0] : instruction.results[0]),
         .a = element,
         .index = frame->firstBuffer + instruction.buffers[0],
         .limit = buffer.elementCount(),
         .size = size});
  }

  void addScan(const Instruction &access) {
    const Buffer &buffer = frame->function->buffers[access.buffers[0]];
    bool isStore = access.opcode == Opcode::Store;
    add({.kind = StepKind::Scan,
         .a = static_cast<uint32_t>(code.scans.size()),
         .index = frame->firstBuffer + access.buffers[0]});
    Scan scan{isStore, at(isStore ? access.operands[0] : access.results[0]), buffer.type.words()};
    uint64_t stride = buffer.elementCount() * scan.elementWords;
    for (size_t axis = 0; axis < buffer.dims.size(); ++axis) {
      uint32_t index = access.operands[isStore + axis];
      stride /= buffer.dims[axis];
      if (!isSecret(index))
        scan.publicAxes.push_back({at(index), buffer.dims[axis], stride});
      else if (uint64_t reach = secrecy.reachOf(*frame->function, access, axis); reach > 1)
        scan.secretAxes.push_back({at(index), reach, stride});
    }
    code.scans.push_back(std::move(scan));
  }

  void addCall(const Instruction &call) {
    const Frame &callee = frames[call.index];
    const Function &function = *callee.function;
    for (size_t index = 0; index < call.operands.size(); ++index)
      addCopy(callee.registers[function.parameters[index]], place(call.operands[index]));
    auto argument = call.buffers.begin();
    for (uint32_t index = 0; index < function.buffers.size(); ++index)
      if (function.buffers[index].isParameter)
        add({.kind = StepKind::Bind, .a = frame->firstBuffer + *argument++, .index = callee.firstBuffer + index});
    add({.kind = StepKind::Call, .r = callee.returnWord, .index = callee.firstStep});
    for (size_t index = 0; index < call.results.size(); ++index)
      addCopy(place(call.results[index]), callee.registers[function.results[index]]);
  }

  /// Gives the first's index.
  uint32_t addTransfers(const Instruction &instruction) {
    for (uint32_t index : instruction.buffers) {
      const Buffer &buffer = frame->function->buffers[index];
      code.transfers.push_back({frame->firstBuffer + index, buffer.type, buffer.storage,
                                bytesOf(buffer.type, buffer.storage), buffer.elementCount()});
    }
    return code.transfers.size() - instruction.buffers.size();
  }

  void addTransfer(StepKind kind, const Instruction &instruction) {
    add({.kind = kind, .a = addTransfers(instruction), .index = instruction.index});
  }

  void addLanes(const Instruction &apply) {
    uint32_t operands = operandBuffers(*frame->function, apply, program.kernels[apply.index]);
    add({.kind = StepKind::ApplyToLanes,
         .r = addTransfers(apply),
         .b = operands,
         .index = apply.index,
         .size = apply.buffers.size()});
  }

  void addPrimitive(const Instruction &primitive) {
    addDomainStep(StepKind::Primitive, primitive);
    code.steps.back().r = addTransfers(primitive);
    code.steps.back().size = primitive.buffers.size();
  }

  void addDomainStep(StepKind kind, const Instruction &instruction) {
    add({.kind = kind,
         .a = static_cast<uint32_t>(code.values.size()),
         .b = static_cast<uint32_t>(instruction.operands.size()),
         .c = static_cast<uint32_t>(instruction.results.size()),
         .index = instruction.index});
    for (const std::vector<uint32_t> *registers : {&instruction.operands, &instruction.results})
      for (uint32_t reg : *registers)
        code.values.push_back(place(reg));
  }

  const Program &program;
  const CellSizes cellSizes;
  const Secrecy secrecy;
  std::vector<Frame> frames;
  const Frame *frame = nullptr;
  /// The buffers that share memory, which starts at word `sharedStart`. Their sizes are in bytes.
  std::vector<Allocation> shared;
  std::map<const Buffer *, size_t> sharedIndices;
  uint64_t sharedStart = 0;
  /// The function and the index of each, by the instruction that first needs it.
  std::multimap<const Instruction *, std::pair<uint32_t, uint32_t>> resets;
};

} // namespace

std::vector<bool> reachableFunctions(const Program &program, uint32_t entry) {
  std::vector<bool> reached(program.functions.size());
  reached[entry] = true;
  for (uint32_t index = entry + 1; index-- > 0;)
    if (reached[index])
      forEachInstruction(program.functions[index].body, [&](const Instruction &instruction) {
        if (instruction.opcode == Opcode::Call)
          reached[instruction.index] = true;
      });
  return reached;
}

FlatCode flatten(const Program &program, uint32_t entry, CellSizes cellSizes) {
  return std::move(Flattener(program, entry, cellSizes).code);
}

} // namespace quatrain::vm
