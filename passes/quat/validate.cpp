#include "passes/analysis/call_graph.h"
#include "passes/quat/passes.h"

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_VALIDATE
#include <passes/quat/Passes.h.inc>

namespace {

bool carriesOnlyIntegers(TypeRange types) { return llvm::all_of(types, llvm::IsaPred<IntType>); }

bool isQuatBuffer(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  return buffer && buffer.hasStaticShape() && buffer.getLayout().isIdentity() && isa<IntType>(buffer.getElementType());
}

/// Only what upstream loops and conditionals take as their controls has another type than ours.
bool hasValidType(Value value) {
  Type type = value.getType();
  bool isControl = type.isIndex() || type.isSignlessInteger(1);
  if (isa_and_present<arith::ConstantOp>(value.getDefiningOp()))
    return isControl;
  return isa<IntType>(type) || isQuatBuffer(type) || (isControl && value.getDefiningOp<CastOp>());
}

LogicalResult validateFunction(func::FuncOp function) {
  if (!function.getBody().hasOneBlock())
    return function.emitOpError("must have a body of one block");
  if (function.isPublic() != (function.getName() == "main"))
    return function.emitOpError("must be private unless it is `@main`");
  if (function.isPublic() && function.getNumArguments() + function.getNumResults() > 0)
    return function.emitOpError("is the entry, and takes and gives its values through ports");
  if (!llvm::all_of(function.getArguments(), hasValidType) || !carriesOnlyIntegers(function.getResultTypes()))
    return function.emitOpError("must take `!quat.int`s and buffers, and give `!quat.int`s");
  return success();
}

LogicalResult validateOp(Operation *op) {
  if (auto function = dyn_cast<func::FuncOp>(op))
    return isa<ModuleOp>(op->getParentOp()) ? validateFunction(function) : op->emitOpError("must not be nested");
  bool isUpstream =
      isa<func::CallOp, func::ReturnOp, scf::ForOp, scf::IfOp, scf::YieldOp, memref::AllocOp, arith::ConstantOp>(op);
  if (!isUpstream && !isa_and_present<QuatDialect>(op->getDialect()))
    return op->emitOpError("is not part of the quat dialect's input");
  if (isa<ModuleOp>(op->getParentOp()))
    return op->emitOpError("must stand in a function");
  if (op->getNumRegions() > 0 && !carriesOnlyIntegers(op->getResultTypes()))
    return op->emitOpError("must carry only `!quat.int`s");
  if (!llvm::all_of(op->getResults(), hasValidType))
    return op->emitOpError("must give a `!quat.int` or a static buffer of them");
  if (auto loop = dyn_cast<scf::ForOp>(op))
    if (constantOf(loop.getLowerBound()) != 0 || constantOf(loop.getStep()) != 1)
      return op->emitOpError("must count from 0 by 1");
  return success();
}

LogicalResult validatePorts(func::FuncOp entry, const CallGraph &calls) {
  auto checking = calls.functionsThatCheck();
  unsigned inputs = 0, outputs = 0;
  auto walked = entry.walk<WalkOrder::PreOrder>([&](Operation *op) -> WalkResult {
    if (auto input = dyn_cast<InputOp>(op); input && input.getPort() != inputs++)
      return op->emitOpError("is out of order");
    if (auto output = dyn_cast<OutputOp>(op); output && output.getPort() != outputs++)
      return op->emitOpError("is out of order");
    auto call = dyn_cast<func::CallOp>(op);
    if (outputs > 0 && (isa<CheckOp>(op) || (call && checking.contains(calls.callee(call)))))
      return op->emitOpError("may fail the run after an output");
    return WalkResult::advance();
  });
  return failure(walked.wasInterrupted());
}

/// Flattening leaves a callee's stores unguarded, which is right only for a buffer that lives in the call's own block.
LogicalResult validateResultBuffers(const CallGraph &calls) {
  DenseSet<Value> written;
  for (func::FuncOp function : calls.calleesFirst()) {
    auto walked = function.walk([&](Operation *op) -> WalkResult {
      if (auto store = dyn_cast<StoreOp>(op))
        written.insert(store.getBuffer());
      auto call = dyn_cast<func::CallOp>(op);
      if (!call)
        return WalkResult::advance();
      for (auto [argument, parameter] : llvm::zip_equal(call.getOperands(), calls.callee(call).getArguments())) {
        if (!written.contains(parameter))
          continue;
        if (argument.getParentBlock() != op->getBlock() || argument.getDefiningOp<TableOp>() ||
            llvm::count(call.getOperands(), argument) > 1)
          return op->emitOpError("must receive each result in a buffer of its own, from the same block");
        written.insert(argument);
      }
      return WalkResult::advance();
    });
    if (walked.wasInterrupted())
      return failure();
  }
  return success();
}

LogicalResult validateModule(ModuleOp module) {
  auto validateNested = [&](Operation *op) -> WalkResult { return op == module ? success() : validateOp(op); };
  if (module.walk<WalkOrder::PreOrder>(validateNested).wasInterrupted())
    return failure();
  auto entry = module.lookupSymbol<func::FuncOp>("main");
  if (!entry)
    return emitError(module.getLoc(), "the module has no `@main`");
  CallGraph calls(module);
  if (calls.calleesFirst().size() != llvm::range_size(module.getOps<func::FuncOp>()) || !calls.callsOf(entry).empty())
    return emitError(module.getLoc(), "the module has a recursive call, or one of `@main`");
  return success(succeeded(validatePorts(entry, calls)) && succeeded(validateResultBuffers(calls)));
}

struct Validate : impl::ValidateBase<Validate> {
  void runOnOperation() override {
    if (failed(validateModule(getOperation())))
      signalPassFailure();
  }
};

} // namespace
} // namespace quatrain
