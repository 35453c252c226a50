#include "passes/analysis/data_flow.h"

#include "passes/analysis/call_graph.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/TypeSwitch.h>

using namespace mlir;

namespace quatrain {
namespace {

llvm::EquivalenceClasses<Value> sharedRepresentations(ModuleOp module, const CallGraph &calls) {
  llvm::EquivalenceClasses<Value> classes;
  module.walk([&](Operation *op) {
    if (auto loop = dyn_cast<scf::ForOp>(op))
      for (auto [carried, result] : llvm::zip_equal(loop.getRegionIterArgs(), loop.getResults()))
        classes.unionSets(carried, result);
    if (auto call = dyn_cast<func::CallOp>(op)) {
      func::FuncOp callee = calls.callee(call);
      func::CallOp first = calls.callsOf(callee).front();
      for (auto [mine, theirs] : llvm::zip_equal(call.getResults(), first.getResults()))
        classes.unionSets(theirs, mine);
      for (auto [argument, parameter] : llvm::zip_equal(call.getOperands(), callee.getArguments()))
        if (quat::isBuffer(argument))
          classes.unionSets(parameter, argument);
    }
  });
  return classes;
}

} // namespace

DataFlow::DataFlow(ModuleOp module) {
  CallGraph calls(module);
  auto classes = sharedRepresentations(module, calls);
  auto add = [&](Value value) {
    auto [leader, isNew] = nodeOf.try_emplace(classes.contains(value) ? classes.getLeaderValue(value) : value, size());
    Node node = leader->second;
    if (isNew)
      nodes.emplace_back();
    nodeOf[value] = node;
    nodes[node].values.push_back(value);
  };
  module.walk([&](Operation *op, const WalkStage &stage) {
    if (stage.isAfterAllRegions())
      llvm::for_each(op->getResults(), add);
    else if (Region &next = op->getRegion(stage.getNextRegion()); !next.empty())
      llvm::for_each(next.getArguments(), add);
  });

  module.walk([&](Operation *op) {
    TypeSwitch<Operation *>(op)
        .Case([&](quat::StoreOp store) { connectStore(store); })
        .Case([&](scf::ForOp loop) { connectLoop(loop); })
        .Case([&](scf::IfOp conditional) { connectConditional(conditional); })
        .Case([&](quat::LoadOp load) {
          connect(load.getBufferMutable(), load, Flow::Copy);
          for (OpOperand &index : load.getIndicesMutable())
            connect(index, load, Flow::Steer);
        })
        .Case([&](quat::NarrowOp narrow) {
          for (OpOperand &use : narrow->getOpOperands())
            connect(use, narrow, use.getOperandNumber() == 0 ? Flow::Operand : Flow::Guard);
        })
        .Case([&](func::CallOp call) {
          for (auto [use, parameter] : llvm::zip_equal(call->getOpOperands(), calls.callee(call).getArguments()))
            if (!quat::isBuffer(parameter))
              connect(use, parameter, Flow::Copy);
        })
        .Case([&](func::ReturnOp exit) {
          for (func::CallOp call : calls.callsOf(exit.getParentOp()).take_front())
            for (auto [use, result] : llvm::zip_equal(exit->getOpOperands(), call.getResults()))
              connect(use, result, Flow::Copy);
        })
        .Default([&](Operation *) {
          for (Value result : op->getResults())
            for (OpOperand &use : op->getOpOperands())
              connect(use, result, Flow::Operand);
        });
  });
}

void DataFlow::connect(OpOperand &use, Value target, Flow flow) {
  Edge edge{node(use.get()), node(target), flow, &use};
  nodes[edge.from].outgoing.push_back(edge);
  nodes[edge.to].incoming.push_back(edge);
}

void DataFlow::connectStore(quat::StoreOp store) {
  Value buffer = store.getBuffer();
  connect(store.getValueMutable(), buffer, Flow::Copy);
  for (OpOperand &use : store->getOpOperands().drop_front(2))
    connect(use, buffer, Flow::Steer);
  for (Operation *op = store; op->getBlock() != buffer.getParentBlock();) {
    op = op->getParentOp();
    if (auto conditional = dyn_cast<scf::IfOp>(op))
      connect(conditional.getConditionMutable(), buffer, Flow::Steer);
  }
}

void DataFlow::connectLoop(scf::ForOp loop) {
  connect(loop.getUpperBoundMutable(), loop.getInductionVar(), Flow::Operand);
  for (BlockArgument carried : loop.getRegionIterArgs()) {
    connect(*loop.getTiedLoopInit(carried), carried, Flow::Copy);
    connect(*loop.getTiedLoopYieldedValue(carried), carried, Flow::Copy);
    connect(loop.getUpperBoundMutable(), carried, Flow::Steer);
  }
}

void DataFlow::connectConditional(scf::IfOp conditional) {
  for (OpResult result : conditional.getResults()) {
    connect(conditional.thenYield()->getOpOperand(result.getResultNumber()), result, Flow::Copy);
    connect(conditional.elseYield()->getOpOperand(result.getResultNumber()), result, Flow::Copy);
    connect(conditional.getConditionMutable(), result, Flow::Steer);
  }
}

BitVector DataFlow::cyclicNodes() const {
  // Peel nodes that nothing feeds, then nodes that feed nothing. What stays lies on a cycle or between two.
  BitVector remaining(size(), true);
  auto carries = [](const Edge &edge) { return edge.flow == Flow::Copy || edge.flow == Flow::Operand; };
  for (bool forward : {true, false}) {
    std::vector<unsigned> degree(size());
    SmallVector<Node> peeled;
    for (Node node : remaining.set_bits()) {
      for (const Edge &edge : forward ? incoming(node) : outgoing(node))
        degree[node] += carries(edge) && remaining[edge.from] && remaining[edge.to];
      if (degree[node] == 0)
        peeled.push_back(node);
    }
    while (!peeled.empty()) {
      Node node = peeled.pop_back_val();
      remaining.reset(node);
      for (const Edge &edge : forward ? outgoing(node) : incoming(node))
        if (Node next = forward ? edge.to : edge.from; carries(edge) && remaining[next] && --degree[next] == 0)
          peeled.push_back(next);
    }
  }
  return remaining;
}

} // namespace quatrain
