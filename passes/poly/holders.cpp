#include "passes/poly/holders.h"

#include "dialects/boolean/boolean.h"
#include "dialects/poly/poly.h"
#include "passes/bytecode/bytecode.h"
#include "passes/quat/builder.h"
#include "passes/quat/passes.h"
#include "passes/run.h"

using namespace mlir;

namespace quatrain::poly {
namespace {

void moveCalls(std::vector<vm::Instruction> &block, uint32_t distance) {
  for (vm::Instruction &instruction : block) {
    instruction.index += instruction.opcode == vm::Opcode::Call ? distance : 0;
    moveCalls(instruction.body, distance);
    moveCalls(instruction.otherwise, distance);
  }
}

} // namespace

void emitHolders(ModuleOp terms, vm::Program &program) {
  terms.getContext()->loadDialect<boolean::BooleanDialect>();
  program.functions.emplace_back();
  for (int32_t party = 0; party < 2; ++party) {
    OwningOpRef<ModuleOp> local = terms.clone();
    for (Operation *op : collect<Operation *>(*local)) {
      OpBuilder builder(op);
      if (auto hold = dyn_cast<HoldOp>(op); hold && hold.getByClient() == (party == clientOf(terms)))
        boolean::FeedOp::create(builder, op->getLoc(), hold.getValue());
      if (isa<TableOp, SharedOp>(op))
        op->replaceAllUsesWith(
            UnrealizedConversionCastOp::create(builder, op->getLoc(), op->getResultTypes(), ValueRange()));
      if (isa<TableOp, SharedOp, EntryOp, DemandOp>(op))
        op->erase();
    }
    (void)runPasses(*local, [](OpPassManager &passes) { passes.addPass(createRemoveDead()); });
    vm::Program part;
    emitBytecode(*local, part);
    program.parties = std::move(part.parties);
    program.inputs = std::move(part.inputs);
    auto first = uint32_t(program.functions.size());
    program.locals.push_back(first + part.main);
    for (vm::Function &function : part.functions)
      moveCalls(program.functions.emplace_back(std::move(function)).body, first);
  }
}

} // namespace quatrain::poly
