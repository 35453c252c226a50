#include "passes/trace/tracer.h"

#include "passes/analysis/work.h"
#include "passes/bytecode/bytecode.h"
#include "runtime/vm/machine.h"

using namespace mlir;

namespace quatrain {

Tracer::Tracer(ModuleOp module) : module(module), ops(emitBytecode(module, code)) {}

Tracer::Estimate Tracer::estimate(function_ref<double(Operation *)> weightOf) const {
  Frequencies runs(module);
  Estimate total{0, module->getLoc()};
  double most = 0;
  for (Operation *op : ops) {
    double size = weightOf(op) * runs.of(op);
    total.size += size;
    if (size > most)
      std::tie(most, total.busiest) = std::pair(size, op->getLoc());
  }
  return total;
}

std::pair<ArrayAttr, std::vector<uint32_t>> Tracer::distinctSites() const {
  llvm::MapVector<Attribute, uint32_t> distinct;
  std::vector<uint32_t> places;
  for (Operation *op : ops)
    places.push_back(distinct.try_emplace(LocationAttr(op->getLoc()), distinct.size()).first->second);
  return {ArrayAttr::get(module->getContext(), llvm::to_vector(distinct.keys())), std::move(places)};
}

bool Tracer::readNewConstant(uint32_t index, const vm::Value &operand) {
  ArrayRef words(static_cast<const uint64_t *>(operand.data), (operand.bits + 63) / 64);
  if (words == ArrayRef(lastLifted[index]))
    return false;
  lastLifted[index].assign(words);
  if (operand.bits < 64)
    constant = int64_t(words[0]);
  else
    constant = quat::toInteger(APInt(operand.bits, words), ops[index]->getOperand(0).getType().isSignedInteger());
  return true;
}

void Tracer::execute(size_t cellSize, Apply apply) {
  struct Cells final : vm::Domain {
    explicit Cells(Apply step) : step(step) {}

    void primitive(uint32_t index, std::span<const vm::Value> operands, std::span<const vm::Value> results,
                   std::span<const vm::Vector>) override {
      step(index, operands, results.empty() ? nullptr : results[0].data);
    }
    void apply(uint32_t, std::span<const vm::Value>, std::span<const vm::Value>) override {
      throw std::logic_error("a trace has no kernels");
    }
    void receive(uint32_t, vm::Value) override { throw std::logic_error("a trace has no parties"); }
    void output(uint32_t, const void *) override { throw std::logic_error("a trace has no ports"); }
    void verdict(const void *) override { throw std::logic_error("a trace has no verdict"); }

    Apply step;
  } cells(apply);
  vm::PortValues none;
  vm::Machine(code, code.main, {0, 0, cellSize}).run({none, none, nullptr, &cells});
}

} // namespace quatrain
