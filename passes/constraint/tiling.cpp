#include "passes/constraint/tiling.h"

#include "model/watch.h"

#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace quatrain::ginger {
namespace {

/// A block of public factors with fewer of its entries in use than one in so many is cut into its rows.
constexpr uint64_t mostWaste = 4;

template <typename Key, typename Visit> void forEachRun(llvm::ArrayRef<uint32_t> items, Key key, Visit visit) {
  while (!items.empty()) {
    auto run = items.take_while([&](uint32_t item) { return key(item) == key(items.front()); });
    visit(run);
    items = items.drop_front(run.size());
  }
}

} // namespace

Tiling::Tiling(std::vector<Product> given, const llvm::BitVector &isPublic)
    : products(std::move(given)), isPublic(isPublic), order(products.size()), isListed(isPublic.size()) {
  for (auto &[left, right] : products) {
    if (isPublic[right] && !isPublic[left])
      std::swap(left, right);
    isListed.set(left).set(right);
  }
  privateFactors = isListed.reset(isPublic).count();
  isListed.reset();

  std::vector<uint32_t> component = components();
  auto privateCount = [&](uint32_t at) { return !isPublic[products[at].left] + !isPublic[products[at].right]; };
  auto key = [&](uint32_t at) { return std::tuple(privateCount(at), component[at], products[at].left, at); };
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, key);
  Group open = Group(order).take_while([&](uint32_t at) { return privateCount(at) == 0; });
  forEachRun(open, [&](uint32_t at) { return component[at]; }, [&](Group group) { tilePublic(group); });
  tilePrivate(Group(order).drop_front(open.size()));
}

/// Products are joined by a factor that they have on the same side, which keeps apart the blocks of a matrix's square.
/// Those of two public factors are joined only to each other.
std::vector<uint32_t> Tiling::components() const {
  constexpr uint32_t none = UINT32_MAX;
  llvm::IntEqClasses classes(products.size());
  std::vector<std::array<uint32_t, 3>> firstUsers(isPublic.size(), {none, none, none});
  for (auto [index, product] : llvm::enumerate(products))
    for (uint32_t *first : {&firstUsers[product.left][isPublic[product.right]], &firstUsers[product.right][2]}) {
      *first = std::min<uint32_t>(*first, index);
      classes.join(*first, index);
    }
  classes.compress();
  std::vector<uint32_t> component(products.size());
  for (size_t index = 0; index < products.size(); ++index)
    component[index] = classes[index];
  return component;
}

Block Tiling::smallestBlock(Group group) {
  auto distinct = [&](std::initializer_list<uint32_t Product::*> sides) {
    std::vector<uint32_t> factors;
    for (auto side : sides)
      for (uint32_t at : group)
        if (uint32_t factor = products[at].*side; !isListed[factor])
          isListed.set(factors.emplace_back(factor));
    for (uint32_t factor : factors)
      isListed.reset(factor);
    return factors;
  };
  Block rectangle{distinct({&Product::left}), distinct({&Product::right})};
  Block square{distinct({&Product::left, &Product::right}), {}};
  return square.size() <= rectangle.size() ? square : rectangle;
}

void Tiling::add(Size &total, Group group) {
  Block block = smallestBlock(group);
  total.entries += block.size();
  for (const std::vector<uint32_t> *side : {&block.left, &block.right}) {
    size_t open = llvm::count_if(*side, [&](uint32_t factor) { return isPublic[factor]; });
    total.sideWires += open;
    total.privateSides += open < side->size();
  }
  Watch::checkpoint();
}

/// The verifier sums public factors itself, so there may be any number of their blocks.
void Tiling::tilePublic(Group component) {
  auto keep = [&](Group group) { add(size, groups.emplace_back(group)); };
  if (smallestBlock(component).size() <= mostWaste * component.size())
    return keep(component);
  forEachRun(component, [&](uint32_t at) { return products[at].left; }, keep);
}

/// More blocks waste fewer entries, but each private side takes a query, and more linearity tests with it.
void Tiling::tilePrivate(Group all) {
  std::optional<Size> best;
  std::vector<Group> bestGroups;
  for (size_t count = 1; count <= std::min<size_t>(all.size(), mostPrivateSides / 2); count *= 2) {
    Size total = size;
    std::vector<Group> slices;
    for (size_t slice = 0; slice < count; ++slice) {
      size_t first = all.size() * slice / count;
      add(total, slices.emplace_back(all.slice(first, all.size() * (slice + 1) / count - first)));
    }
    if (!best || costOf(total) < costOf(*best)) {
      best = total;
      bestGroups = std::move(slices);
    }
  }
  size = best.value_or(size);
  llvm::append_range(groups, bestGroups);
}

uint64_t Tiling::costOf(const Size &total) const {
  auto [first, second] = linearityTests(Encoding::Quadratic, total.privateSides);
  uint64_t answers = 3 * uint64_t{second} + (privateFactors > 0 ? 3 * uint64_t{first} + total.privateSides : 0);
  return total.entries * (entryWeight + 2 * uint64_t{second}) +
         privateFactors * (entryWeight + 2 * uint64_t{first} + total.privateSides) +
         (answers + total.sideWires / 4) * answerWeight;
}

std::vector<Block> Tiling::blocks(std::vector<uint32_t> &positions) {
  std::vector<Block> all;
  std::vector<uint32_t> rows(isPublic.size()), columns(isPublic.size());
  positions.resize(products.size());
  uint64_t first = 0;
  for (Group group : groups) {
    const Block &block = all.emplace_back(smallestBlock(group));
    for (auto [row, factor] : llvm::enumerate(block.left))
      rows[factor] = row;
    for (auto [column, factor] : llvm::enumerate(block.right))
      columns[factor] = column;
    for (uint32_t at : group) {
      auto [left, right] = products[at];
      uint64_t low = std::min(rows[left], rows[right]), high = std::max(rows[left], rows[right]);
      positions[at] = first + (block.right.empty() ? high * (high + 1) / 2 + low
                                                   : rows[left] * block.right.size() + columns[right]);
    }
    first += block.size();
  }
  return all;
}

} // namespace quatrain::ginger
