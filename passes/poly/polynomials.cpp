#include "passes/poly/polynomials.h"

#include "dialects/poly/poly.h"
#include "passes/analysis/work.h"
#include "passes/quat/builder.h"

#include <llvm/ADT/TypeSwitch.h>

using namespace mlir;

namespace quatrain {
using namespace quat;
namespace {

using Node = DataFlow::Node;

bool isDisjoint(Operation *op) { return isa<XorOp>(op) && op->hasAttr("disjoint"); }
bool isComplement(Operation *op) { return isa<XorOp>(op) && constantOf(op->getOperand(1)) == Integer(-1); }
bool hasTermType(Value value) { return isa<poly::TermType>(getElementTypeOrSelf(value.getType())); }

/// Whether a value that one party knows is only moved, shifted or scaled by static amounts to get here.
bool isMove(Node node, const DataFlow &flow, const StageAnalysis &stages) {
  unsigned operands = 0;
  for (const DataFlow::Edge &edge : flow.incoming(node)) {
    bool isStatic = stages.of(edge.from).isStatic();
    Operation *op = edge.use->getOwner();
    if (edge.flow == DataFlow::Flow::Steer && !isStatic)
      return false;
    if (edge.flow != DataFlow::Flow::Operand || isStatic)
      continue;
    if (++operands > 1 ||
        !(isa<AddOp, SubOp, MulOp, NarrowOp>(op) || (isa<ShlOp>(op) && !edge.use->getOperandNumber())))
      return false;
  }
  return true;
}

/// A weight must be held once, and not once for each use: that is what shows the trace that two uses are of one weight.
/// So terms reach back through moves, to the buffers that are read at least as often as they are written.
void reachBack(ModuleOp module, Analyses analyses, BitVector &isTerm) {
  auto [flow, ranges, stages] = analyses;
  Frequencies runs(module, ranges);
  auto isReadOften = [&](Node buffer) {
    double balance = 0;
    for (Value name : flow.values(buffer)) {
      if (isa_and_present<InputOp>(name.getDefiningOp()))
        balance -= double(bufferType(name).getNumElements());
      for (Operation *user : name.getUsers())
        balance += isa<LoadOp>(user) ? runs.of(user) : isa<StoreOp>(user) ? -runs.of(user) : 0;
    }
    return balance >= 0;
  };
  for (bool changed = true; std::exchange(changed, false);)
    for (Node node = flow.size(); node-- > 0;) {
      auto feedsTerm = [&](const DataFlow::Edge &edge) {
        Operation *user = edge.use->getOwner();
        // The amount of a shift, and a table, are used in the clear.
        bool isClearUse = isa<ShlOp>(user) ? edge.use->getOperandNumber() == 1
                                           : isa<LoadOp>(user) && llvm::any_of(user->getOperands(), [&](Value operand) {
                                               return stages.of(operand).isJoint();
                                             });
        return isTerm[edge.to] && edge.flow != DataFlow::Flow::Steer && !isClearUse;
      };
      auto isOutput = [](Value value) { return llvm::any_of(value.getUsers(), llvm::IsaPred<OutputOp, CheckOp>); };
      Stage stage = stages.of(node);
      if (isTerm[node] || stage.isStatic() || stage.isJoint() || flow.outgoing(node).empty() ||
          !llvm::all_of(flow.outgoing(node), feedsTerm) || llvm::any_of(flow.values(node), isOutput) ||
          !isMove(node, flow, stages) || (isBuffer(flow.values(node).front()) && !isReadOften(node)))
        continue;
      isTerm.set(node);
      changed = true;
    }
}

class Lowering : Analyses {
public:
  Lowering(ModuleOp module, Analyses analyses)
      : Analyses(analyses), module(module), term(poly::TermType::get(module.getContext())) {}

  void run(const BitVector &isTerm) {
    SmallVector<Operation *> ops;
    for (Node node = 0; node < flow.size(); ++node)
      for (Value value : flow.values(node)) {
        origins[value] = {stages.of(node), ranges.of(node)};
        if (!isTerm[node])
          continue;
        value.setType(isBuffer(value) ? Type(bufferType(value).clone(term)) : term);
        if (Operation *op = value.getDefiningOp(); op && isa<QuatDialect>(op->getDialect()))
          ops.push_back(op);
      }
    for (Node node = 0; node < flow.size(); ++node)
      for (const DataFlow::Edge &edge : flow.incoming(node)) {
        Value source = edge.use->get();
        if (isBuffer(source) || isTerm[node] == isTerm[edge.from] ||
            (isTerm[node] && edge.flow != DataFlow::Flow::Copy))
          continue;
        edge.use->set(isTerm[node] ? asTerm(source, edge.use->getOwner()) : onWires(source));
      }
    for (Operation *op : ops)
      lower(op);
    updateSignatures(module);
  }

private:
  struct Origin {
    Stage stage;
    Range range;
  };

  Value enter(QuatBuilder &builder, Value value, Stage stage) const {
    Location location = builder.getInsertionPoint() == builder.getBlock()->end()
                            ? value.getLoc()
                            : builder.getInsertionPoint()->getLoc();
    if (stage.isStatic())
      return poly::LiftOp::create(builder, location, term, value);
    if (stage.isJoint())
      return poly::FromWiresOp::create(builder, value.getLoc(), term, value);
    return poly::HoldOp::create(builder, location, term, stage.isLocal() && stage.party() == poly::clientOf(module),
                                value);
  }

  /// A value enters once, where it is made.
  Value asTerm(Value value, Operation *user) {
    if (hasTermType(value))
      return value;
    QuatBuilder builder(user);
    Stage stage = origins.lookup(value).stage;
    if (stage.isStatic())
      return enter(builder, value, stage);
    builder.setInsertionPointAfterValue(value);
    Value &entered = crossings[value];
    return entered ? entered : entered = enter(builder, value, stage);
  }

  Value onWires(Value value) {
    Value &wires = crossings[value];
    if (wires)
      return wires;
    QuatBuilder builder(value.getParentBlock()->getParentOp());
    builder.setInsertionPointAfterValue(value);
    // Where it takes no more bits, count from the least number of the value's type: adding that back takes no gate.
    Range range = origins.at(value).range;
    if (range.width() <= bitLength(range.greatest - range.least))
      range.least = Range::of(range.type(module.getContext())).least;
    Value least = builder.constant(range.least), lifted = poly::LiftOp::create(builder, value.getLoc(), term, least);
    Value above = poly::SubOp::create(builder, value.getLoc(), term, value, lifted);
    above = poly::ToWiresOp::create(builder, value.getLoc(), least.getType(), above,
                                    Integer(range.greatest - range.least).get_ui());
    wires = AddOp::create(builder, value.getLoc(), least.getType(), above, least);
    origins[wires] = {Stage::joint(), {}};
    return wires;
  }

  /// The table is made where its buffer is complete, so that one outside a loop is made once.
  Value tableOf(Value buffer) {
    Operation *last = buffer.getDefiningOp();
    for (Operation *user : buffer.getUsers())
      if (isa<StoreOp>(user))
        last = buffer.getParentBlock()->findAncestorOpInBlock(*user);
    QuatBuilder builder(last);
    builder.setInsertionPointAfter(last);
    builder.forEachElement(bufferType(buffer).getShape(), [&](ValueRange at) {
      poly::EntryOp::create(builder, last->getLoc(),
                            enter(builder, builder.load(buffer, at), origins.at(buffer).stage));
    });
    return poly::TableOp::create(builder, last->getLoc(), poly::TableType::get(module.getContext()));
  }

  void lowerInput(InputOp input) {
    MemRefType type = bufferType(input);
    SmallVector<OpOperand *> uses(llvm::make_pointer_range(input->getUses()));
    input.getResult().setType(MemRefType::get(type.getShape(), IntType::get(module.getContext())));
    QuatBuilder builder(input);
    builder.setInsertionPointAfter(input);
    Value copy = builder.alloc(type);
    builder.forEachElement(type.getShape(), [&](ValueRange at) {
      builder.store(enter(builder, builder.load(input, at), Stage::ofOwner(input.getParty())), copy, at);
    });
    for (OpOperand *use : uses)
      use->set(copy);
  }

  /// Null where the operation stays.
  Value polynomial(Operation *op) {
    QuatBuilder builder(op);
    Location location = op->getLoc();
    auto operand = [&](unsigned index) { return asTerm(op->getOperand(index), op); };
    auto number = [&](int value) { return enter(builder, builder.constant(value), Stage()); };
    auto add = [&](Value a, Value b) -> Value { return poly::AddOp::create(builder, location, term, a, b); };
    auto sub = [&](Value a, Value b) -> Value { return poly::SubOp::create(builder, location, term, a, b); };
    auto mul = [&](Value a, Value b) -> Value { return poly::MulOp::create(builder, location, term, a, b); };
    // Chains of `or` and of `xor` become plain products of these, which can be balanced.
    auto negated = [&](Value bit) { return sub(number(1), bit); };
    auto sign = [&](Value bit) { return sub(number(1), add(bit, bit)); };
    if (isa<NarrowOp, ShareOp, CastOp>(op))
      return operand(0);
    if (auto load = dyn_cast<LoadOp>(op)) {
      if (hasTermType(load.getBuffer()))
        return {};
      if (llvm::any_of(load.getIndices(), hasTermType))
        return poly::LookupOp::create(builder, location, term, tableOf(load.getBuffer()), load.getIndices()[0]);
      Stage stage = origins.at(load).stage;
      return enter(builder, builder.load(load.getBuffer(), load.getIndices()), stage);
    }
    Value a = operand(0);
    if (isa<ShlOp>(op)) {
      Value amount = op->getOperand(1);
      return mul(a, enter(builder, builder.make<ShlOp>(builder.constant(1), amount), origins.lookup(amount).stage));
    }
    Value b = operand(1);
    if (isa<AddOp>(op) || isDisjoint(op))
      return add(a, b);
    if (isa<SubOp>(op) || isComplement(op))
      return isa<SubOp>(op) ? sub(a, b) : sub(b, a);
    if (isa<MulOp, AndOp>(op))
      return mul(a, b);
    if (isa<SelectOp>(op)) {
      Value otherwise = operand(2);
      return add(otherwise, mul(a, sub(b, otherwise)));
    }
    Value left = isa<OrOp>(op) ? negated(a) : sign(a), right = isa<OrOp>(op) ? negated(b) : sign(b);
    Value result = negated(mul(left, right));
    return isa<OrOp>(op) ? result : poly::HalveOp::create(builder, location, term, result);
  }

  void lower(Operation *op) {
    if (auto input = dyn_cast<InputOp>(op))
      return lowerInput(input);
    if (Value result = polynomial(op)) {
      origins.erase(op->getResult(0));
      crossings.erase(op->getResult(0));
      IRRewriter(op).replaceOp(op, result);
    }
  }

  ModuleOp module;

  Type term;
  DenseMap<Value, Origin> origins;
  DenseMap<Value, Value> crossings;
};

} // namespace

std::optional<unsigned> polynomialDepth(Operation *op, const RangeAnalysis &ranges, const StageAnalysis &stages) {
  auto isJoint = [&](unsigned operand) { return stages.of(op->getOperand(operand)).isJoint(); };
  auto isBit = [&](Value value) { return Range{0, 1}.contains(ranges.of(value)); };
  if (isa<AddOp, SubOp, NarrowOp, ShareOp, CastOp>(op) || isDisjoint(op) || isComplement(op) ||
      (isa<ShlOp>(op) && !isJoint(1)))
    return 0;
  if (isa<MulOp>(op) || (isa<AndOp, OrOp, XorOp>(op) && llvm::all_of(op->getOperands(), isBit)))
    return isJoint(0) && isJoint(1);
  if (isa<SelectOp>(op))
    return isJoint(0) && (isJoint(1) || isJoint(2));
  return std::nullopt;
}

void lowerToTerms(ModuleOp module, Analyses analyses, BitVector isTerm) {
  reachBack(module, analyses, isTerm);
  Lowering(module, analyses).run(isTerm);
}

} // namespace quatrain
