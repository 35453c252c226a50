#include "passes/analysis/affine_index.h"
#include "passes/quat/builder.h"
#include "passes/quat/passes.h"

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_CONTRACTARRAYS
#include <passes/quat/Passes.h.inc>

namespace {

/// The search for each load's store is linear, so an array with more accesses is left.
constexpr size_t mostAccesses = 256;

/// A load or a store beside the allocation, or directly in a loop beside it whose trips go up the array one by one.
struct Access {
  Operation *op;
  /// The operation itself, or its loop.
  Operation *outer;
  /// The elements that it touches.
  int64_t first, last;

  scf::ForOp loop() const { return dyn_cast<scf::ForOp>(outer); }
  Value stored() const { return cast<StoreOp>(op).getValue(); }
  bool varies() const { return loop() && !loop().isDefinedOutsideOfLoop(stored()); }
};

/// What a store wrote so many trips ago. After its loop, 1 is the last trip.
struct Source {
  const Access *store;
  int64_t age;
};

class Contraction {
public:
  Contraction(memref::AllocOp array, int64_t distance) : array(array), distance(distance) {}

  void run() {
    if (!findAccesses() || !llvm::all_of(loads, [&](const Access &load) { return findSource(load); }))
      return;
    // Each loop gets its carried values first, since a stored value may be a load that is about to go.
    for (Access &store : stores)
      if (initial.contains(&store))
        carry(store);
    for (auto [load, source] : sources) {
      load->op->getResult(0).replaceAllUsesWith(valueOf(source, load->outer));
      load->op->erase();
    }
    for (const Access &store : stores)
      store.op->erase();
    array.erase();
  }

private:
  bool findAccesses() {
    if (array.getType().getRank() != 1 || llvm::hasNItemsOrMore(array->getUsers(), mostAccesses))
      return false;
    for (Operation *op : array->getUsers()) {
      Operation *outer = array->getBlock()->findAncestorOpInBlock(*op);
      auto loop = dyn_cast<scf::ForOp>(outer);
      auto store = dyn_cast<StoreOp>(op);
      if (!isa<LoadOp, StoreOp>(op) || (store && store.getGuard()) ||
          (op != outer && !(loop && op->getParentOp() == outer && constantTrips(loop))))
        return false;
      auto index = affineIndex(op->getOperands().back(), loop, array.getType().getDimSize(0));
      if (!index || index->stride != (loop ? 1 : 0))
        return false;
      (store ? stores : loads).push_back({op, outer, index->at(0), index->at(loop ? *constantTrips(loop) - 1 : 0)});
    }
    auto isEarlier = [](const Access &a, const Access &b) {
      return a.outer == b.outer ? a.op->isBeforeInBlock(b.op) : a.outer->isBeforeInBlock(b.outer);
    };
    llvm::sort(stores, isEarlier);
    llvm::sort(loads, isEarlier);
    return std::ranges::adjacent_find(stores, {}, &Access::outer) == stores.end();
  }

  /// The store that has last written all of some elements when `place` starts, if it gave them one value.
  std::optional<Source> sourceBefore(Operation *place, int64_t first, int64_t last) {
    for (const Access &store : llvm::reverse(stores)) {
      if (!store.outer->isBeforeInBlock(place) || store.last < first || last < store.first)
        continue;
      if (first < store.first || store.last < last || (store.varies() && first != last))
        return std::nullopt;
      int64_t age = store.varies() ? store.last - first + 1 : 0;
      return age <= distance && keep(store, age, false) ? std::optional(Source{&store, age}) : std::nullopt;
    }
    return std::nullopt;
  }

  /// Has the store's loop carry so many values. If the first trips read them, they start as the elements below.
  bool keep(const Access &store, int64_t age, bool isReadInLoop) {
    if (age == 0)
      return true;
    if (initial[&store].size() < size_t(age))
      initial[&store].resize(age);
    for (int64_t back = 1; isReadInLoop && back <= age; ++back) {
      std::optional<Source> source = sourceBefore(store.outer, store.first - back, store.first - back);
      if (!source)
        return false;
      initial[&store][back - 1] = source;
    }
    return true;
  }

  bool findSource(const Access &load) {
    auto store = std::ranges::find(stores, load.outer, &Access::outer);
    int64_t age = store == stores.end() ? -1 : store->first - load.first;
    std::optional<Source> source;
    if (age < 0 || (age == 0 && load.op->isBeforeInBlock(store->op)))
      source = sourceBefore(load.outer, load.first, load.last);
    else if (age <= distance && keep(*store, age, true))
      source = {&*store, age};
    if (source)
      sources.emplace_back(&load, *source);
    return source.has_value();
  }

  Value valueOf(Source source, Operation *place) {
    const Access &store = *source.store;
    if (source.age == 0)
      return store.stored();
    size_t position = firstCarried.at(&store) + source.age - 1;
    return place == store.outer ? Value(store.loop().getRegionIterArg(position)) : store.loop().getResult(position);
  }

  void carry(Access &store) {
    scf::ForOp old = store.loop();
    QuatBuilder builder(old);
    QuatBuilder::Values starts;
    for (std::optional<Source> source : initial.at(&store))
      starts.push_back(source ? valueOf(*source, nullptr) : builder.constant(0));
    firstCarried[&store] = old.getNumResults();
    IRRewriter rewriter(builder);
    auto shift = [&](OpBuilder &, Location, ArrayRef<BlockArgument> carried) {
      SmallVector<Value> next{store.stored()};
      llvm::append_range(next, carried.drop_back());
      return next;
    };
    Operation *loop = *old.replaceWithAdditionalYields(rewriter, starts, false, shift);
    for (auto *accesses : {&stores, &loads})
      for (Access &access : *accesses)
        if (access.outer == old.getOperation())
          access.outer = loop;
  }

  memref::AllocOp array;
  const int64_t distance;
  std::vector<Access> loads, stores;
  std::vector<std::pair<const Access *, Source>> sources;
  /// For each store whose loop is to carry its values: where they start, if that matters, and their position.
  DenseMap<const Access *, SmallVector<std::optional<Source>>> initial;
  DenseMap<const Access *, size_t> firstCarried;
};

struct ContractArrays : impl::ContractArraysBase<ContractArrays> {
  using ContractArraysBase::ContractArraysBase;

  void runOnOperation() override {
    for (memref::AllocOp array : collect<memref::AllocOp>(getOperation()))
      Contraction(array, distance).run();
  }
};

} // namespace
} // namespace quatrain
