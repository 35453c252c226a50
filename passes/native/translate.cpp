#include "passes/native/translate.h"

#include "model/vm/arithmetic.h"
#include "passes/native/inline_arithmetic.h"

#include <llvm/ADT/SmallVectorExtras.h>

using namespace llvm;

namespace quatrain::native {
using vm::Opcode;

namespace {

/// A loop of at most this many trips, with none inside it, spends its fuel at once, and so can be vectorised.
constexpr uint64_t shortLoopTrips = 1 << 16;

/// Any arithmetic instruction, by GMP.
void evaluateWide(const vm::Function *function, const vm::Instruction *instruction, uint64_t *result,
                  const uint64_t *first, const uint64_t *second, const uint64_t *third) {
  std::array<vm::Operand, 3> operands = {{{{}, first}, {{}, second}, {{}, third}}};
  for (auto [operand, index] : zip(operands, instruction->operands))
    operand.type = function->registers[index].type;
  vm::evaluate(instruction->opcode, function->registers[instruction->results[0]].type, result,
               std::span(operands).first(instruction->operands.size()));
}

bool holds(const std::vector<vm::Instruction> &code, Opcode opcode) {
  return any_of(code, [&](const vm::Instruction &instruction) {
    return instruction.opcode == opcode || holds(instruction.body, opcode) || holds(instruction.otherwise, opcode);
  });
}

bool isShort(const vm::Function &function, const vm::Instruction &loop) {
  const vm::Words &trips = function.registers[loop.operands[0]].constant;
  return !trips.empty() && trips[0] <= shortLoopTrips && !holds(loop.body, Opcode::Loop);
}

/// Every register has an address and holds the VM's words. Narrow ones are on the stack, where LLVM promotes them.
/// A function takes the memory, the run, and then the addresses of its parameters, results and buffers.
class FunctionTranslator {
public:
  FunctionTranslator(const vm::Function &source, ArrayRef<Function *> earlier, Translation &layout, Module &module)
      : source(source), earlier(earlier), layout(layout), builder(module.getContext()) {
    size_t buffers = count_if(source.buffers, [](const vm::Buffer &buffer) { return buffer.isParameter; });
    SmallVector<Type *> addresses(2 + source.parameters.size() + source.results.size() + buffers, builder.getPtrTy());
    function = Function::Create(FunctionType::get(builder.getInt64Ty(), addresses, false), Function::InternalLinkage,
                                "", module);
    function->setDoesNotThrow();
  }

  Function *translate() {
    builder.SetInsertPoint(newBlock());
    placeEverything();
    for (auto [position, index] : enumerate(source.parameters))
      copy(registers[index], function->getArg(2 + position), typeOf(index));
    // Calls can multiply without any loop.
    if (holds(source.body, Opcode::Call))
      spendFuel(builder.getInt64(1));
    translate(source.body);
    for (auto [position, index] : enumerate(source.results))
      copy(function->getArg(2 + source.parameters.size() + position), registers[index], typeOf(index));
    builder.CreateRet(builder.getInt64(finished));
    return function;
  }

private:
  BasicBlock *newBlock() { return BasicBlock::Create(builder.getContext(), "", function); }
  Value *memory() { return function->getArg(0); }
  Value *run() { return function->getArg(1); }
  vm::IntType typeOf(uint32_t index) const { return source.registers[index].type; }
  Type *wordsType(vm::IntType type) { return builder.getIntNTy(64 * type.words()); }
  template <typename T> Value *pointerTo(T *object) {
    return builder.CreateIntToPtr(builder.getInt64(reinterpret_cast<uintptr_t>(object)), builder.getPtrTy());
  }

  Type *elementType(vm::IntType type) { return builder.getIntNTy(8 * elementBytes(type)); }

  Value *reserve(uint64_t count, vm::IntType type, const vm::Words &initial) {
    uint64_t words = divideCeil(count * elementBytes(type), sizeof(uint64_t));
    if (!initial.empty())
      layout.initial.push_back({layout.memoryWords, type, &initial});
    layout.memoryWords += words;
    return builder.CreateConstGEP1_64(builder.getInt64Ty(), memory(), layout.memoryWords - words);
  }

  void placeEverything() {
    for (const vm::Register &each : source.registers) {
      if (each.type.bits > widestInlineBits) {
        registers.push_back(reserve(1, each.type, each.constant));
        continue;
      }
      registers.push_back(builder.CreateAlloca(wordsType(each.type)));
      unsigned bits = 64 * each.type.words();
      APInt initial = each.constant.empty() ? APInt(bits, 0) : APInt(bits, each.constant);
      builder.CreateAlignedStore(builder.getInt(initial), registers.back(), Align(8));
    }
    for (Value *&words : scratch)
      words = builder.CreateAlloca(builder.getIntNTy(widestInlineBits));
    size_t argument = 2 + source.parameters.size() + source.results.size();
    for (const vm::Buffer &buffer : source.buffers)
      buffers.push_back(buffer.isParameter ? function->getArg(argument++)
                                           : reserve(buffer.elementCount(), buffer.type, buffer.contents));
  }

  void copy(Value *to, Value *from, vm::IntType type) {
    if (type.bits > widestInlineBits)
      builder.CreateMemMove(to, Align(8), from, Align(8), 8ULL * type.words());
    else
      builder.CreateAlignedStore(builder.CreateAlignedLoad(wordsType(type), from, Align(8)), to, Align(8));
  }

  Number read(uint32_t index) {
    vm::IntType type = typeOf(index);
    Value *words = builder.CreateAlignedLoad(wordsType(type), registers[index], Align(8));
    return {builder.CreateTrunc(words, builder.getIntNTy(type.bits), "", !type.isSigned, type.isSigned), type};
  }

  Value *readWord(uint32_t index) { return builder.CreateLoad(builder.getInt64Ty(), registers[index]); }

  void write(uint32_t index, Value *value) {
    vm::IntType type = typeOf(index);
    builder.CreateAlignedStore(resize(builder, {value, type}, 64 * type.words()), registers[index], Align(8));
  }

  Value *callAddress(Value *address, Type *result, ArrayRef<Value *> arguments) {
    auto types = map_to_vector(arguments, [](Value *argument) { return argument->getType(); });
    return builder.CreateCall(FunctionType::get(result, types, false), address, arguments);
  }

  Value *callBack(size_t member, Type *result, ArrayRef<Value *> arguments) {
    Value *field = builder.CreateConstGEP1_64(builder.getInt8Ty(), run(), member);
    return callAddress(builder.CreateLoad(builder.getPtrTy(), field), result, arguments);
  }

  void returnIf(Value *condition, Value *status) {
    BasicBlock *exit = newBlock(), *next = newBlock();
    builder.CreateCondBr(condition, exit, next);
    builder.SetInsertPoint(exit);
    builder.CreateRet(status);
    builder.SetInsertPoint(next);
  }

  void translateArithmetic(const vm::Instruction &instruction) {
    uint32_t result = instruction.results[0];
    auto isNarrow = [&](uint32_t index) { return typeOf(index).bits <= widestInlineBits; };
    if (isNarrow(result) && all_of(instruction.operands, isNarrow)) {
      auto operands = map_to_vector(instruction.operands, [&](uint32_t index) { return read(index); });
      if (Value *value = buildArithmetic(builder, instruction.opcode, typeOf(result).bits, operands))
        return write(result, value);
    }
    // Narrow registers pass through scratch space, so that their own addresses do not escape.
    Value *target = isNarrow(result) ? scratch.back() : registers[result];
    SmallVector<Value *> arguments = {pointerTo(&source), pointerTo(&instruction), target};
    for (auto [index, spare] : zip(instruction.operands, scratch)) {
      if (isNarrow(index))
        copy(spare, registers[index], typeOf(index));
      arguments.push_back(isNarrow(index) ? spare : registers[index]);
    }
    arguments.resize(6, target);
    callAddress(pointerTo(&evaluateWide), builder.getVoidTy(), arguments);
    if (isNarrow(result))
      copy(registers[result], target, typeOf(result));
  }

  Value *element(uint32_t index, ArrayRef<uint32_t> indices) {
    const vm::Buffer &buffer = source.buffers[index];
    Value *position = builder.getInt64(0);
    for (auto [operand, size] : zip_equal(indices, buffer.dims)) {
      Value *given = readWord(operand), *isInside = builder.CreateICmpULT(given, builder.getInt64(size));
      Value *safe = builder.CreateSelect(isInside, given, builder.getInt64(0));
      position = builder.CreateNUWAdd(builder.CreateNUWMul(position, builder.getInt64(size)), safe);
    }
    return builder.CreateInBoundsGEP(ArrayType::get(builder.getInt8Ty(), elementBytes(buffer.type)), buffers[index],
                                     position);
  }

  void load(uint32_t index, Value *address) {
    vm::IntType type = typeOf(index);
    if (elementBytes(type) >= sizeof(uint64_t))
      return copy(registers[index], address, type);
    Value *packed = builder.CreateLoad(elementType(type), address);
    builder.CreateStore(builder.CreateIntCast(packed, builder.getInt64Ty(), type.isSigned), registers[index]);
  }

  void store(uint32_t index, Value *address) {
    vm::IntType type = typeOf(index);
    if (elementBytes(type) >= sizeof(uint64_t))
      return copy(address, registers[index], type);
    builder.CreateStore(builder.CreateTrunc(readWord(index), elementType(type)), address);
  }

  void spendFuel(Value *amount) {
    static_assert(offsetof(Run, fuel) == 0);
    Value *fuel = builder.CreateSub(builder.CreateLoad(builder.getInt64Ty(), run()), amount);
    builder.CreateStore(fuel, run());
    BasicBlock *poll = newBlock(), *next = newBlock();
    builder.CreateCondBr(builder.CreateIsNeg(fuel), poll, next);
    builder.SetInsertPoint(poll);
    Value *mustStop = callBack(offsetof(Run, poll), builder.getInt8Ty(), {run()});
    returnIf(builder.CreateIsNotNull(mustStop), builder.getInt64(interrupted));
    builder.CreateBr(next);
    builder.SetInsertPoint(next);
  }

  void translateLoop(const vm::Instruction &loop) {
    Value *trips = readWord(loop.operands[0]);
    bool isPrepaid = isShort(source, loop);
    if (isPrepaid)
      spendFuel(trips);
    BasicBlock *before = builder.GetInsertBlock(), *head = newBlock(), *body = newBlock(), *after = newBlock();
    builder.CreateBr(head);
    builder.SetInsertPoint(head);
    PHINode *counter = builder.CreatePHI(builder.getInt64Ty(), 2);
    Value *goesOn = builder.CreateICmpSLT(counter, trips);
    if (loop.operands.size() > 1)
      goesOn = builder.CreateAnd(goesOn, builder.CreateIsNotNull(readWord(loop.operands[1])));
    builder.CreateCondBr(goesOn, body, after);
    builder.SetInsertPoint(body);
    if (!isPrepaid)
      spendFuel(builder.getInt64(1));
    write(loop.results[0], builder.CreateTrunc(counter, builder.getIntNTy(typeOf(loop.results[0]).bits)));
    translate(loop.body);
    counter->addIncoming(builder.getInt64(0), before);
    counter->addIncoming(builder.CreateNSWAdd(counter, builder.getInt64(1)), builder.GetInsertBlock());
    builder.CreateBr(head);
    builder.SetInsertPoint(after);
  }

  void translateConditional(const vm::Instruction &conditional) {
    BasicBlock *taken = newBlock(), *otherwise = newBlock(), *after = newBlock();
    builder.CreateCondBr(builder.CreateIsNotNull(readWord(conditional.operands[0])), taken, otherwise);
    for (auto [block, code] : {std::pair(taken, &conditional.body), std::pair(otherwise, &conditional.otherwise)}) {
      builder.SetInsertPoint(block);
      translate(*code);
      builder.CreateBr(after);
    }
    builder.SetInsertPoint(after);
  }

  void translateCall(const vm::Instruction &call) {
    SmallVector<Value *> arguments = {memory(), run()};
    for (uint32_t index : concat<const uint32_t>(call.operands, call.results))
      arguments.push_back(registers[index]);
    for (uint32_t index : call.buffers)
      arguments.push_back(buffers[index]);
    Value *status = builder.CreateCall(earlier[call.index], arguments);
    returnIf(builder.CreateICmpNE(status, builder.getInt64(finished)), status);
  }

  void translate(const vm::Instruction &instruction) {
    ArrayRef<uint32_t> operands = instruction.operands;
    uint32_t buffer = instruction.buffers.empty() ? 0 : instruction.buffers[0];
    Value *port = builder.getInt32(instruction.index);
    switch (instruction.opcode) {
    case Opcode::Load: return load(instruction.results[0], element(buffer, operands));
    case Opcode::Store: return store(operands[0], element(buffer, operands.drop_front()));
    case Opcode::Loop: return translateLoop(instruction);
    case Opcode::If: return translateConditional(instruction);
    case Opcode::Call: return translateCall(instruction);
    case Opcode::Check:
      return returnIf(builder.CreateIsNull(readWord(operands[0])), builder.getInt64(instruction.index));
    case Opcode::Input:
      callBack(offsetof(Run, readInput), builder.getVoidTy(),
               {run(), port, pointerTo(&source.buffers[buffer]), buffers[buffer]});
      return;
    case Opcode::Output:
      callBack(offsetof(Run, writeOutput), builder.getVoidTy(), {run(), port, buffers[buffer]});
      return;
    default: return translateArithmetic(instruction);
    }
  }

  void translate(const std::vector<vm::Instruction> &code) {
    for (const vm::Instruction &instruction : code)
      translate(instruction);
  }

  const vm::Function &source;
  ArrayRef<Function *> earlier;
  Translation &layout;
  IRBuilder<> builder;
  Function *function;
  std::vector<Value *> registers, buffers;
  /// For three operands and a result.
  std::array<Value *, 4> scratch = {};
};

} // namespace

Translation translate(const vm::Program &program, Module &module) {
  Translation layout;
  std::vector<Function *> functions;
  for (const vm::Function &source : program.functions)
    functions.push_back(FunctionTranslator(source, functions, layout, module).translate());
  Function *entry = functions[program.main];
  entry->setName(entryName);
  entry->setLinkage(Function::ExternalLinkage);
  entry->addParamAttr(0, Attribute::NoAlias);
  return layout;
}

} // namespace quatrain::native
