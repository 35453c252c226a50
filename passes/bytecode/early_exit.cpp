#include "passes/bytecode/early_exit.h"

using namespace mlir;

namespace quatrain {
namespace {

/// The casts on these paths come from narrowings, which hold on every trip that matters.
Value withoutCasts(Value value) {
  while (auto cast = value.getDefiningOp<quat::CastOp>())
    value = cast.getValue();
  return value;
}

} // namespace

Value runningFlagOf(scf::ForOp loop) {
  auto hasEffects = [](Operation &op) { return op.getNumRegions() > 0 || !(isPure(&op) || isa<quat::LoadOp>(op)); };
  auto work = llvm::make_filter_range(loop.getBody()->without_terminator(), hasEffects);
  auto conditional = llvm::hasSingleElement(work) ? dyn_cast<scf::IfOp>(*work.begin()) : nullptr;
  if (!conditional || !conditional.elseBlock() || llvm::any_of(*conditional.elseBlock(), hasEffects))
    return {};
  Value flag = withoutCasts(conditional.getCondition());
  auto type = dyn_cast<IntegerType>(flag.getType());
  if (!llvm::is_contained(loop.getRegionIterArgs(), flag) || !type || type.getWidth() > 64)
    return {};
  for (auto [carried, yielded] : llvm::zip_equal(loop.getRegionIterArgs(), loop.getYieldedValues())) {
    Value idle = withoutCasts(yielded);
    if (idle.getDefiningOp() == conditional)
      idle = withoutCasts(conditional.elseYield().getOperand(cast<OpResult>(idle).getResultNumber()));
    if (idle != carried && !(carried == flag && quat::constantOf(idle) == 0))
      return {};
  }
  return flag;
}

} // namespace quatrain
