#include "passes/analysis/call_graph.h"

using namespace mlir;

namespace quatrain {

CallGraph::CallGraph(ModuleOp module) : symbols(module) {
  DenseMap<Operation *, unsigned> unorderedCallees;
  for (auto function : module.getOps<func::FuncOp>()) {
    function.walk([&](func::CallOp call) {
      calls[callee(call)].push_back(call);
      ++unorderedCallees[function];
    });
    if (!unorderedCallees.contains(function))
      order.push_back(function);
  }
  for (size_t next = 0; next < order.size(); ++next)
    for (func::CallOp call : callsOf(order[next]))
      if (auto caller = call->getParentOfType<func::FuncOp>(); --unorderedCallees[caller] == 0)
        order.push_back(caller);
}

func::FuncOp CallGraph::callee(func::CallOp call) const {
  return symbols.lookup<func::FuncOp>(call.getCalleeAttr().getAttr());
}

ArrayRef<func::CallOp> CallGraph::callsOf(func::FuncOp function) const {
  auto found = calls.find(function);
  return found == calls.end() ? ArrayRef<func::CallOp>() : found->second;
}

DenseSet<Operation *> CallGraph::functionsWith(function_ref<bool(Operation *)> isWanted) const {
  DenseSet<Operation *> holding;
  for (func::FuncOp function : order)
    function.walk([&](Operation *op) {
      auto call = dyn_cast<func::CallOp>(op);
      if (isWanted(op) || (call && holding.contains(callee(call))))
        holding.insert(function);
    });
  return holding;
}

Value appendParameter(func::FuncOp function, Type type) {
  Value parameter = function.front().addArgument(type, function.getLoc());
  function.setType(
      FunctionType::get(type.getContext(), function.front().getArgumentTypes(), function.getResultTypes()));
  return parameter;
}

void updateSignatures(ModuleOp module) {
  for (auto function : module.getOps<func::FuncOp>())
    function.setType(FunctionType::get(module.getContext(), function.front().getArgumentTypes(),
                                       function.front().getTerminator()->getOperandTypes()));
}

} // namespace quatrain
