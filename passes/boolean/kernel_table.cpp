#include "passes/boolean/kernel_table.h"

#include "passes/boolean/gadgets.h"
#include "passes/boolean/schedule.h"

using namespace mlir;

namespace quatrain::boolean {
namespace {

/// Equal for stretches that compute the same thing at the same widths. Types, names and attributes are unique objects.
std::vector<uintptr_t> signatureOf(const Stretch &stretch) {
  std::vector<uintptr_t> signature = {stretch.inputs.size(), stretch.ops.size()};
  DenseMap<Value, uintptr_t> numbers;
  auto add = [&](auto unique) { signature.push_back(reinterpret_cast<uintptr_t>(unique.getAsOpaquePointer())); };
  auto define = [&](Value value) {
    numbers.try_emplace(value, numbers.size());
    add(value.getType());
  };
  llvm::for_each(stretch.inputs, define);
  for (Operation *op : stretch.ops) {
    add(op->getName());
    for (Value operand : op->getOperands()) {
      add(operand.getType());
      if (auto constant = operand.getDefiningOp<quat::ConstantOp>())
        add(constant.getValue());
      else
        signature.push_back(numbers.at(operand));
    }
    define(op->getResult(0));
  }
  for (Value output : stretch.outputs)
    signature.push_back(numbers.at(output));
  return signature;
}

} // namespace

KernelTable::KernelTable(ModuleOp module) : builder(OpBuilder::atBlockBegin(module.getBody())) {}

const KernelTable::Entry *KernelTable::kernelFor(const Stretch &stretch) {
  auto signature = signatureOf(stretch);
  if (auto found = entries.find(signature); found != entries.end())
    return &found->second;
  auto entry = build(stretch);
  return entry ? &entries.emplace(std::move(signature), std::move(*entry)).first->second : nullptr;
}

std::optional<KernelTable::Entry> KernelTable::build(const Stretch &stretch) {
  Netlist netlist;
  DenseMap<Value, Word> words;
  for (Value input : stretch.inputs) {
    Word &word = words[input];
    IntegerType type = numberType(input.getType());
    word.isSigned = type.isSigned();
    while (word.width() < type.getWidth())
      word.bits.push_back(netlist.addInput(!isa<WordType>(input.getType())));
  }
  auto wordOf = [&](Value value) {
    auto constant = quat::constantOf(value);
    return constant ? Word::constant(*constant, numberType(value.getType())) : words.at(value);
  };
  for (auto [index, op] : llvm::enumerate(stretch.ops)) {
    netlist.origin = index;
    auto result = lowerOperation(netlist, op, llvm::map_to_vector(op->getOperands(), wordOf));
    if (!result)
      return std::nullopt;
    words[op->getResult(0)] = std::move(*result);
  }
  std::vector<uint32_t> outputs;
  for (Value output : stretch.outputs)
    for (Bit bit : words.at(output).bits)
      outputs.push_back(netlist.wireOf(bit));

  Schedule scheduled = schedule(netlist, outputs);
  Entry entry;
  entry.andGates.resize(stretch.ops.size());
  for (uint32_t origin : scheduled.andOrigins)
    ++entry.andGates[origin];
  entry.kernel = KernelOp::create(
      builder, stretch.ops.front()->getLoc(), builder.getStringAttr("kernel$" + Twine(entries.size())),
      builder.getI32IntegerAttr(netlist.firstGate() - firstInputSlot), builder.getI32IntegerAttr(scheduled.slotCount),
      gatesAttribute(builder.getContext(), scheduled.gates), builder.getDenseI32ArrayAttr(scheduled.runs),
      builder.getDenseI32ArrayAttr(scheduled.outputs));
  return entry;
}

} // namespace quatrain::boolean
