#include "passes/analysis/call_graph.h"
#include "passes/analysis/stage_analysis.h"
#include "passes/quat/builder.h"
#include "passes/quat/passes.h"

#include <map>

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_GATHERFAILURE
#include <passes/quat/Passes.h.inc>

namespace {

/// For each stage that has checks, a buffer of one element: 1 while they have all passed.
using Cells = std::map<Stage, Value>;

DenseMap<Operation *, Stage> stagesOfChecks(ModuleOp module) {
  DataFlow flow(module);
  StageAnalysis stages(flow);
  DenseMap<Operation *, Stage> found;
  module.walk([&](CheckOp check) { found[check] = stages.of(check.getCondition()); });
  return found;
}

/// Replaces every check by an update of its cell, and gives the entry's cells.
Cells gatherChecks(ModuleOp module, func::FuncOp entry) {
  auto stages = stagesOfChecks(module);
  Cells entryCells;
  for (Stage stage : llvm::make_second_range(stages))
    entryCells[stage] = {};
  QuatBuilder atStart(&entry.front().front());
  for (Value &cell : llvm::make_second_range(entryCells)) {
    cell = atStart.alloc(ArrayRef<int64_t>());
    atStart.store(atStart.constant(1), cell);
  }

  CallGraph calls(module);
  auto checking = calls.functionsThatCheck();
  for (func::FuncOp function : calls.calleesFirst()) {
    if (!checking.contains(function))
      continue;
    Cells cells = entryCells;
    if (function != entry)
      for (Value &cell : llvm::make_second_range(cells))
        cell = appendParameter(function, cell.getType());
    function.walk([&](Operation *op) {
      if (auto call = dyn_cast<func::CallOp>(op); call && checking.contains(calls.callee(call)))
        call.getOperandsMutable().append(llvm::to_vector(llvm::make_second_range(cells)));
      if (auto check = dyn_cast<CheckOp>(op)) {
        QuatBuilder builder(check);
        Value cell = cells[stages[check]];
        builder.store(builder.both(builder.narrow(builder.load(cell), {0, 1}), check.getCondition()), cell);
        check.erase();
      }
    });
  }
  return entryCells;
}

struct GatherFailure : impl::GatherFailureBase<GatherFailure> {
  void runOnOperation() override {
    auto entry = getOperation().lookupSymbol<func::FuncOp>("main");
    Cells cells = gatherChecks(getOperation(), entry);
    auto outputs = collect<OutputOp>(entry);
    QuatBuilder ahead(outputs.empty() ? entry.front().getTerminator() : outputs.front());
    Value valid;
    for (Value cell : llvm::make_second_range(cells))
      valid = ahead.both(valid, ahead.load(cell));
    if (valid)
      CheckOp::create(ahead, entry.getLoc(), ahead.share(valid), StringAttr());

    for (OutputOp output : outputs) {
      QuatBuilder builder(output);
      output.setOperand(builder.mapBuffer(output.getBuffer(), [&](Value element) {
        return builder.share(valid ? builder.make<SelectOp>(valid, element, builder.constant(0)) : element);
      }));
    }
  }
};

} // namespace
} // namespace quatrain
