#include "passes/analysis/call_graph.h"
#include "passes/analysis/stage_analysis.h"
#include "passes/constraint/passes.h"
#include "passes/quat/builder.h"

#include <llvm/ADT/TypeSwitch.h>

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_LOWERTOTERMS
#include <passes/constraint/Passes.h.inc>

namespace {

using constraint::TermType;
using Values = QuatBuilder::Values;

bool isTerm(Value value) { return isa<TermType>(getElementTypeOrSelf(value.getType())); }

class Lowering {
public:
  explicit Lowering(Operation *op) : op(op), builder(op), term(TermType::get(op->getContext())) {}

  LogicalResult run() {
    return TypeSwitch<Operation *, LogicalResult>(op)
        .Case<InputOp, OutputOp, CheckOp>([&](auto port) { return lower(port); })
        .Case<LoadOp, TableOp, NarrowOp, WrapOp>([&](auto typed) { return isTerm(typed) ? lower(typed) : success(); })
        .Case([&](StoreOp store) { return isTerm(store.getBuffer()) ? lower(store) : success(); })
        .Default([&](Operation *) -> LogicalResult {
          if (!isa<QuatDialect>(op->getDialect()) || !isTerm(op->getResult(0)))
            return success();
          // Each operation on terms has the name of its counterpart.
          auto name =
              RegisteredOperationName::lookup(("constraint." + op->getName().stripDialect()).str(), op->getContext());
          if (!name)
            return op->emitOpError("has no constraints");
          return replaceWith(
              builder.create(op->getLoc(), name->getIdentifier(), lift(op->getOperands()), term)->getResults());
        });
  }

  Value lift(Value value) { return isTerm(value) ? value : make<constraint::LiftOp>(value); }

private:
  LogicalResult replaceWith(ValueRange results) {
    IRRewriter(op).replaceOp(op, results);
    return success();
  }

  Values lift(ValueRange values) {
    return llvm::map_to_vector(values, [&](Value value) { return lift(value); });
  }

  template <typename Op, typename... Arguments> Value make(Arguments... arguments) {
    return Op::create(builder, op->getLoc(), term, arguments...);
  }

  LogicalResult fill(Value buffer, function_ref<Value(ValueRange)> element) {
    Value filled = builder.alloc(bufferType(buffer));
    builder.forEachElement(bufferType(buffer).getShape(),
                           [&](ValueRange at) { builder.store(element(at), filled, at); });
    return replaceWith(filled);
  }

  LogicalResult lower(InputOp input) {
    return fill(input, [&](ValueRange) {
      return make<constraint::InputOp>(input.getPort(), input.getLeast(), input.getGreatest(),
                                       input.getParty() == everyone);
    });
  }

  LogicalResult lower(TableOp table) {
    Type type = bufferType(table).clone(IntType::get(op->getContext()));
    Value clear = TableOp::create(builder, op->getLoc(), type, table.getElements());
    return fill(table, [&](ValueRange at) { return lift(builder.load(clear, at)); });
  }

  LogicalResult lower(OutputOp output) {
    if (output.getParty() == everyone)
      builder.forEachElement(bufferType(output.getBuffer()).getShape(), [&](ValueRange at) {
        constraint::OutputOp::create(builder, op->getLoc(), output.getPort(),
                                     lift(builder.load(output.getBuffer(), at)));
      });
    return replaceWith({});
  }

  LogicalResult lower(CheckOp) {
    constraint::RequireOp::create(builder, op->getLoc(), lift(op->getOperand(0)));
    return replaceWith({});
  }

  LogicalResult lower(WrapOp wrap) {
    return replaceWith(make<constraint::WrapOp>(lift(op->getOperand(0)), wrap.getTarget()));
  }

  LogicalResult lower(NarrowOp narrow) {
    Values terms = lift(op->getOperands());
    return replaceWith(make<constraint::NarrowOp>(terms[0], narrow.getLeast(), narrow.getGreatest(),
                                                  terms.size() > 1 ? terms[1] : Value()));
  }

  /// Each secret index, from the first on, chooses among what the later ones give.
  Value pick(Value buffer, Values indices) {
    auto *secret = llvm::find_if(indices, isTerm);
    if (secret == indices.end())
      return lift(builder.load(buffer, indices));
    Value index = *secret;
    int64_t count = bufferType(buffer).getDimSize(secret - indices.begin());
    builder.forEachElement(count, [&](ValueRange at) {
      *secret = at[0];
      constraint::OfferOp::create(builder, op->getLoc(), pick(buffer, indices));
    });
    return make<constraint::ChooseOp>(index, count);
  }

  LogicalResult lower(LoadOp load) { return replaceWith(pick(load.getBuffer(), load.getIndices())); }

  void scatter(Value value, Value buffer, Values indices, Value guard) {
    auto *secret = llvm::find_if(indices, isTerm);
    if (secret == indices.end())
      return builder.store(guard ? make<constraint::SelectOp>(lift(guard), lift(value), builder.load(buffer, indices))
                                 : value,
                           buffer, indices);
    Value index = *secret;
    int64_t count = bufferType(buffer).getDimSize(secret - indices.begin());
    builder.forEachElement(count, [&](ValueRange at) {
      *secret = at[0];
      Value isHere = make<constraint::IsAtOp>(index, lift(at[0]), count);
      scatter(value, buffer, indices, guard ? make<constraint::AndOp>(lift(guard), isHere) : isHere);
    });
  }

  LogicalResult lower(StoreOp store) {
    Value guard = store.getGuardMutable().empty() ? Value() : op->getOperands().back();
    scatter(store.getValue(), store.getBuffer(), store.getIndices(), guard);
    return replaceWith({});
  }

  Operation *op;
  QuatBuilder builder;
  Type term;
};

/// Gives terms their type, and lifts each static value that is stored, carried, passed or returned as one.
void assignTypes(ModuleOp module) {
  DataFlow flow(module);
  StageAnalysis stages(flow);
  Type term = TermType::get(module.getContext());
  for (DataFlow::Node node = 0; node < flow.size(); ++node) {
    if (stages.of(node).isStatic())
      continue;
    for (Value value : flow.values(node))
      value.setType(isBuffer(value) ? Type(bufferType(value).clone(term)) : term);
    for (const DataFlow::Edge &edge : flow.incoming(node))
      if (edge.flow == DataFlow::Flow::Copy && stages.of(edge.from).isStatic() && !isBuffer(edge.use->get()))
        edge.use->set(Lowering(edge.use->getOwner()).lift(edge.use->get()));
  }
  updateSignatures(module);
}

struct LowerToTerms : impl::LowerToTermsBase<LowerToTerms> {
  void runOnOperation() override {
    assignTypes(getOperation());
    for (Operation *op : collect<Operation *>(getOperation()))
      if (failed(Lowering(op).run()))
        return signalPassFailure();
    // A static number needs no guard: the trace sees its value.
    getOperation().walk([](NarrowOp narrow) { narrow.getGuardMutable().clear(); });
  }
};

} // namespace
} // namespace quatrain
