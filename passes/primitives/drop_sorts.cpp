#include "passes/analysis/call_graph.h"
#include "passes/analysis/range_analysis.h"
#include "passes/analysis/stage_analysis.h"
#include "passes/primitives/moves.h"
#include "passes/primitives/passes.h"
#include "passes/quat/builder.h"

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_DROPSORTS
#include <passes/primitives/Passes.h.inc>

namespace {

using ValueSet = llvm::SetVector<Value>;

/// Whether `op` is the first to use a buffer of its own block, and so runs once for each life of the buffer.
bool isFirstUser(Operation *op, Value buffer) {
  Block *block = op->getBlock();
  bool isOwn = isa<BlockArgument>(buffer) || buffer.getDefiningOp<memref::AllocOp>();
  return isOwn && buffer.getParentBlock() == block && llvm::none_of(buffer.getUsers(), [&](Operation *user) {
           return block->findAncestorOpInBlock(*user)->isBeforeInBlock(op);
         });
}

/// Proves that a run is the same in any order of one sort's rows.
///
/// It follows the *permuted* buffers, whose rows all stand in that order, through the rest of the run.
class OrderProof {
public:
  OrderProof(const CallGraph &calls, const DenseSet<Operation *> &checking, const RangeAnalysis &ranges, int64_t rows)
      : calls(calls), checking(checking), ranges(ranges), rows(rows) {}

  /// `op` has just filled these buffers.
  bool holdsAfter(Operation *op, ValueRange filled) {
    ValueSet permuted(llvm::from_range, filled);
    if (!llvm::all_of(filled, [&](Value buffer) { return isFirstUser(op, buffer); }) ||
        !holdsIn({std::next(op->getIterator()), op->getBlock()->end()}, permuted))
      return false;
    auto function = dyn_cast<func::FuncOp>(op->getParentOp());
    return !function || llvm::all_of(calls.callsOf(function), [&](func::CallOp call) {
      return holdsAfter(call, passedBy(call, permuted).getArrayRef());
    });
  }

  /// The front end bounded partial results for the sorted order. This makes the bounds hold for any.
  void widenNarrowings() {
    for (auto &[narrow, range] : widenings) {
      Range wider = statedRange(narrow).hull(range);
      narrow.setLeastAttr(toAttribute(narrow.getContext(), wider.least));
      narrow.setGreatestAttr(toAttribute(narrow.getContext(), wider.greatest));
    }
  }

  /// Whether that would give a joint value more bits.
  bool widensJointValue(const StageAnalysis &stages) const {
    return llvm::any_of(widenings, [&](const std::pair<NarrowOp, Range> &widening) {
      auto [narrow, range] = widening;
      auto width = [&](const Range &of) { return of.type(widening.first->getContext()).getWidth(); };
      return stages.of(narrow.getResult()).isJoint() &&
             width(statedRange(narrow).hull(range)) > width(statedRange(narrow));
    });
  }

private:
  /// The callee's parameters that receive some of these values.
  ValueSet receivedBy(func::CallOp call, const ValueSet &values) const {
    ValueSet parameters;
    for (auto [operand, parameter] : llvm::zip_equal(call.getOperands(), calls.callee(call).getArguments()))
      if (values.contains(operand))
        parameters.insert(parameter);
    return parameters;
  }

  /// The call's operands for those of these values that are parameters.
  ValueSet passedBy(func::CallOp call, const ValueSet &values) const {
    ValueSet operands;
    for (auto [operand, parameter] : llvm::zip_equal(call.getOperands(), calls.callee(call).getArguments()))
      if (values.contains(parameter))
        operands.insert(operand);
    return operands;
  }

  bool holdsIn(iterator_range<Block::iterator> ops, ValueSet &permuted) {
    auto isPermuted = [&](Value value) { return permuted.contains(value); };
    auto stopAtUse = [&](Operation *nested) {
      return ++steps > mostSteps || llvm::any_of(nested->getOperands(), isPermuted) ? WalkResult::interrupt()
                                                                                    : WalkResult::advance();
    };
    return llvm::all_of(ops, [&](Operation &op) {
      return extremes.contains(&op) || !op.walk(stopAtUse).wasInterrupted() ||
             (steps <= mostSteps && holdsOfUser(&op, permuted));
    });
  }

  bool holdsOfUser(Operation *op, ValueSet &permuted) {
    if (auto sort = dyn_cast<PrimitiveOp>(op)) {
      auto [sources, results] = movesOf(sort);
      auto isPermuted = [&](Value buffer) { return permuted.contains(buffer); };
      size_t buffers = llvm::count_if(sort.getInputs(), [](Value value) { return isBuffer(value); });
      return sort.getKind() == "sort_rows" && sources.size() * 2 == buffers && llvm::all_of(sources, isPermuted) &&
             llvm::none_of(results, isPermuted);
    }
    if (auto call = dyn_cast<func::CallOp>(op)) {
      ValueSet inside = receivedBy(call, permuted);
      return holdsIn(calls.callee(call).front(), inside) && addFilled(call, passedBy(call, inside), permuted);
    }
    if (auto load = dyn_cast<LoadOp>(op))
      return startsExtreme(load);
    if (auto loop = dyn_cast<scf::ForOp>(op); loop && goesByRow(loop, permuted))
      return true;
    return isa<scf::ForOp, scf::IfOp>(op) && llvm::all_of(op->getRegions(), [&](Region &region) {
             return region.empty() || holdsIn(region.front(), permuted);
           });
  }

  /// `op` writes these buffers row by row.
  bool addFilled(Operation *op, const ValueSet &filled, ValueSet &permuted) const {
    return llvm::all_of(filled, [&](Value buffer) {
      MemRefType type = bufferType(buffer);
      return !permuted.insert(buffer) || (type.getRank() > 0 && type.getDimSize(0) == rows && isFirstUser(op, buffer));
    });
  }

  /// Whether the loop has one trip for each row, and the trips commute.
  bool goesByRow(scf::ForOp loop, ValueSet &permuted) {
    ValueSet filled, after = permuted;
    auto note = [&](Operation *op) {
      if (auto store = dyn_cast<StoreOp>(op); store && loop.isDefinedOutsideOfLoop(store.getBuffer()))
        filled.insert(store.getBuffer());
      // Another order could fail at another check.
      auto call = dyn_cast<func::CallOp>(op);
      return isa<CheckOp>(op) || (call && checking.contains(calls.callee(call))) ? WalkResult::interrupt()
                                                                                 : WalkResult::advance();
    };
    ValueSet counters;
    counters.insert(loop.getInductionVar());
    if (getConstantIntValue(loop.getUpperBound()) != rows || loop.walk(note).wasInterrupted() ||
        !addFilled(loop, filled, after) || !seesOneRow(loop, after, counters) ||
        !llvm::all_of(loop.getRegionIterArgs(), [&](BlockArgument total) { return accumulates(loop, total); }))
      return false;
    permuted = after;
    return true;
  }

  /// Whether under `root` the counter does nothing but pick the row of permuted buffers, and nothing else picks one.
  bool seesOneRow(Operation *root, const ValueSet &permuted, ValueSet counters) {
    auto visit = [&](Operation *op) {
      if (++steps > mostSteps)
        return false;
      auto counted = llvm::count_if(op->getOperands(), [&](Value value) { return counters.contains(value); });
      bool usesRows = llvm::any_of(op->getOperands(), [&](Value value) { return permuted.contains(value); });
      if (counted == 0 && !usesRows)
        return true;
      if (auto call = dyn_cast<func::CallOp>(op))
        return seesOneRow(calls.callee(call), receivedBy(call, permuted), receivedBy(call, counters));
      if (isa<LoadOp, StoreOp>(op))
        return usesRows && counted == 1 && counters.contains(op->getOperand(isa<LoadOp>(op) ? 1 : 2));
      auto narrow = dyn_cast<NarrowOp>(op);
      if (narrow ? statedRange(narrow).least > 0 || statedRange(narrow).greatest < rows - 1
                 : !isa<CastOp>(op) || !isa<IntType>(op->getResult(0).getType()))
        return false;
      counters.insert(op->getResult(0));
      return true;
    };
    auto stop = [&](Operation *op) { return visit(op) ? WalkResult::advance() : WalkResult::interrupt(); };
    return !root->walk(stop).wasInterrupted();
  }

  /// The values that `total` flows into within a trip, or nothing if anything but an accumulation uses one.
  static ValueSet partialResults(scf::ForOp loop, BlockArgument total) {
    ValueSet partial;
    partial.insert(total);
    for (size_t next = 0; next < partial.size(); ++next)
      for (OpOperand &use : partial[next].getUses()) {
        Operation *user = use.getOwner();
        if (isa<NarrowOp, AddOp, SubOp, MinOp, MaxOp, AndOp, OrOp, XorOp, FieldAddOp>(user) ||
            (isa<SelectOp>(user) && use.getOperandNumber() > 0))
          partial.insert(user->getResult(0));
        else if (isa<scf::YieldOp>(user) && isa<scf::IfOp>(user->getParentOp()))
          partial.insert(user->getParentOp()->getResult(use.getOperandNumber()));
        else if (&use != loop.getTiedLoopYieldedValue(total))
          return {};
      }
    return partial;
  }

  /// Whether each trip only combines a carried value with others, by one commutative and associative operation.
  bool accumulates(scf::ForOp loop, BlockArgument total) {
    ValueSet partial = partialResults(loop, total);
    if (!partial.contains(loop.getTiedLoopYieldedValue(total)->get()))
      return false;
    const Range &start = ranges.of(loop.getTiedLoopInit(total)->get());
    Range added(0, 0), hull = start;
    Operation *first = nullptr;
    auto isSum = llvm::IsaPred<AddOp, SubOp>;
    for (Value value : llvm::drop_begin(partial)) {
      Operation *op = value.getDefiningOp();
      auto isPartial = [&](Operation *user, unsigned operand) { return partial.contains(user->getOperand(operand)); };
      if (auto conditional = dyn_cast<scf::IfOp>(op)) {
        unsigned result = cast<OpResult>(value).getResultNumber();
        if (!isPartial(conditional.thenYield(), result) || !isPartial(conditional.elseYield(), result))
          return false;
      } else if (isa<SelectOp>(op)) {
        if (!isPartial(op, 1) || !isPartial(op, 2))
          return false;
      } else if (!isa<NarrowOp>(op)) {
        first = first ? first : op;
        if (isPartial(op, 0) == isPartial(op, 1) || (isa<SubOp>(op) && isPartial(op, 1)) ||
            (op->getName() != first->getName() && !(isSum(op) && isSum(first))))
          return false;
        Range term = ranges.of(op->getOperand(isPartial(op, 0) ? 1 : 0));
        hull = hull.hull(isa<FieldAddOp>(op) ? ranges.of(value) : term);
        term = (isa<SubOp>(op) ? Range(-term.greatest, -term.least) : term).hull({0, 0});
        added = {added.least + term.least, added.greatest + term.greatest};
      }
    }
    if (isa_and_present<AndOp, OrOp, XorOp>(first))
      hull = Range::of(hull.type(loop.getContext()));
    for (Value value : partial)
      if (auto narrow = value.getDefiningOp<NarrowOp>()) {
        long trips = narrow->getOperand(0) == total ? rows - 1 : rows;
        Range sums(start.least + added.least * trips, start.greatest + added.greatest * trips);
        widenings.emplace_back(narrow, first && isSum(first) ? sums : hull);
      }
    return true;
  }

  /// Whether the load starts a `min` or `max` of a whole array: row 0, and then a loop over the others.
  bool startsExtreme(LoadOp seed) {
    SmallVector<NarrowOp> narrowings;
    // The one user of a value, past its narrowings.
    auto userOf = [&](Value value) -> Operation * {
      for (; value.hasOneUse(); value = narrowings.back()) {
        if (!isa<NarrowOp>(*value.user_begin()))
          return *value.user_begin();
        narrowings.push_back(cast<NarrowOp>(*value.user_begin()));
      }
      return nullptr;
    };
    auto loop = dyn_cast_if_present<scf::ForOp>(userOf(seed));
    if (!loop || loop->getBlock() != seed->getBlock() || loop.getNumResults() != 1 || seed.getIndices().size() != 1 ||
        constantOf(seed.getIndices()[0]) != 0 || getConstantIntValue(loop.getUpperBound()) != rows - 1)
      return false;
    auto counter = dyn_cast_if_present<CastOp>(userOf(loop.getInductionVar()));
    size_t ofValues = narrowings.size();
    auto row = dyn_cast_if_present<AddOp>(counter ? userOf(counter) : nullptr);
    auto load = dyn_cast_if_present<LoadOp>(row && constantOf(row.getLhs()) == 1 ? userOf(row) : nullptr);
    narrowings.truncate(ofValues);
    Operation *extreme = load && load.getBuffer() == seed.getBuffer() ? userOf(load) : nullptr;
    if (!isa_and_present<MinOp, MaxOp>(extreme) || userOf(loop.getRegionIterArg(0)) != extreme ||
        userOf(extreme->getResult(0)) != loop.getBody()->getTerminator() ||
        !llvm::all_of(*loop.getBody(), [&](Operation &op) {
          return &op == load.getOperation() || (isPure(&op) && op.getNumRegions() == 0);
        }))
      return false;
    for (NarrowOp narrow : narrowings)
      widenings.emplace_back(narrow, ranges.of(seed.getBuffer()));
    extremes.insert(loop);
    // Nothing may change the rows between the two.
    return llvm::all_of(llvm::make_range(std::next(seed->getIterator()), loop->getIterator()),
                        [](Operation &op) { return isPure(&op); });
  }

  /// Calls are followed one by one, which could take exponential time.
  static constexpr size_t mostSteps = 1 << 20;

  const CallGraph &calls;
  const DenseSet<Operation *> &checking;
  const RangeAnalysis &ranges;
  long rows;
  size_t steps = 0;
  DenseSet<Operation *> extremes;
  SmallVector<std::pair<NarrowOp, Range>> widenings;
};

/// Weighs a sort against its absence, in the bits of a row that a circuit moves or compares.
class CircuitCost {
public:
  CircuitCost(ModuleOp module, const DataFlow &flow, const RangeAnalysis &ranges, const CallGraph &calls,
              const DenseSet<Operation *> &checking)
      : flow(flow), ranges(ranges), stages(flow), live(flow.size()) {
    module.walk([&](Operation *op) {
      auto call = dyn_cast<func::CallOp>(op);
      if (isa<CheckOp, OutputOp>(op))
        llvm::for_each(op->getOperands(), [&](Value operand) { markLive(operand); });
      if (isa<CheckOp>(op) || (call && checking.contains(calls.callee(call))))
        for (auto around = op->getParentOfType<scf::IfOp>(); around; around = around->getParentOfType<scf::IfOp>())
          markLive(around.getCondition());
    });
  }

  bool isLessWithout(PrimitiveOp sort, const OrderProof &proof) const {
    auto [sources, results] = movesOf(sort);
    int64_t saved = 0, added = 0, rows = bufferType(results.front()).getDimSize(0);
    // Its positions are compared as well as moved. The network's first and last layers fold away about a bit of each.
    if (sort.getKind() == "restore_order" && rows > 1 && stages.of(sort.getOperand(0)).isJoint())
      saved = 2 * (int64_t{llvm::Log2_64_Ceil(rows)} - 1);
    for (auto [source, result] : llvm::zip_equal(sources, results)) {
      if (!live[flow.node(result)])
        continue;
      if (live[flow.node(source)])
        saved += jointBits(result);
      else if (stages.of(source) == stages.of(result) || isOnlyCopiedAlone(result))
        added += jointBits(source);
      else
        return false;
    }
    return added < saved || (added == 0 && !proof.widensJointValue(stages));
  }

private:
  void markLive(Value value) {
    for (SmallVector pending = {flow.node(value)}; !pending.empty();)
      if (DataFlow::Node node = pending.pop_back_val(); !live[node]) {
        live.set(node);
        for (const DataFlow::Edge &edge : flow.incoming(node))
          pending.push_back(edge.from);
      }
  }

  /// Whether the column is one party's, who computes nothing from it alone. Then no work joins the circuit when it
  /// does.
  bool isOnlyCopiedAlone(Value column) const {
    llvm::SetVector<DataFlow::Node> own;
    own.insert(flow.node(column));
    for (size_t next = 0; next < own.size(); ++next)
      for (const DataFlow::Edge &edge : flow.outgoing(own[next])) {
        if (!live[edge.to] || stages.of(edge.to).isJoint())
          continue;
        Operation *user = edge.use->getOwner();
        bool isCopy = isa<LoadOp, NarrowOp, CastOp, func::CallOp, func::ReturnOp>(user) ||
                      (isa<StoreOp>(user) && !isa<scf::IfOp>(user->getParentOp()));
        if (!isCopy || edge.flow == DataFlow::Flow::Steer)
          return false;
        own.insert(edge.to);
      }
    return stages.of(column).isLocal();
  }

  int64_t jointBits(Value column) const {
    if (!stages.of(column).isJoint())
      return 0;
    int64_t perRow = ShapedType::getNumElements(bufferType(column).getShape().drop_front());
    return perRow * ranges.of(column).type(column.getContext()).getWidth();
  }

  const DataFlow &flow;
  const RangeAnalysis &ranges;
  StageAnalysis stages;
  /// The nodes that an output or a check depends on.
  BitVector live;
};

void replaceByCopy(PrimitiveOp sort) {
  QuatBuilder builder(sort);
  auto [sources, results] = movesOf(sort);
  for (auto [source, result] : llvm::zip_equal(sources, results))
    builder.forEachElement(bufferType(source).getShape(),
                           [&](ValueRange at) { builder.store(builder.load(source, at), result, at); });
  sort.erase();
}

struct DropSorts : impl::DropSortsBase<DropSorts> {
  using DropSortsBase::DropSortsBase;

  void runOnOperation() override {
    auto sorts = collect<PrimitiveOp>(getOperation());
    llvm::erase_if(sorts, [](PrimitiveOp sort) { return movesOf(sort).first.empty(); });
    for (auto *next = sorts.begin(); next != sorts.end();) {
      DataFlow flow(getOperation());
      auto ranges = RangeAnalysis::compute(flow);
      if (!ranges)
        return signalPassFailure();
      CallGraph calls(getOperation());
      DenseSet<Operation *> checking = calls.functionsThatCheck();
      CircuitCost cost(getOperation(), flow, *ranges, calls, checking);
      // The analyses hold until a sort is dropped.
      for (bool isDropped = false; !isDropped && next != sorts.end(); ++next) {
        OperandRange results = movesOf(*next).second;
        OrderProof proof(calls, checking, *ranges, bufferType(results.front()).getDimSize(0));
        isDropped = proof.holdsAfter(*next, results) && (inTheClear || cost.isLessWithout(*next, proof));
        if (isDropped) {
          proof.widenNarrowings();
          replaceByCopy(*next);
        }
      }
    }
  }
};

} // namespace
} // namespace quatrain
