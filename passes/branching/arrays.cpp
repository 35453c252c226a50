#include "passes/branching/arrays.h"

#include <algorithm>
#include <bit>

namespace quatrain::branching {

Array::Array(Graph &graph, NodeSums &sums, std::span<const int64_t> dimensions)
    : graph(graph), sums(sums), dimensions(dimensions.begin(), dimensions.end()) {
  size_t count = 1;
  for (int64_t dimension : dimensions)
    count *= dimension;
  sums.spend(4 * count);
  elements.resize(count);
}

std::vector<size_t> Array::Reach::places() const {
  std::vector<size_t> places{first};
  for (auto [size, stride] : open)
    for (size_t at = 0, count = places.size(); at < count * (size - 1); ++at)
      places.push_back(places[at] + stride);
  return places;
}

Array::Reach Array::reachOf(std::span<const NodeSum> indices) {
  Reach reach;
  size_t stride = 1, weight = 1;
  for (size_t axis = indices.size(); axis-- > 0; stride *= dimensions[axis]) {
    size_t size = dimensions[axis];
    NodeSum index = indices[axis];
    if (index.isStatic()) {
      reach.first += index.constant >= 0 && index.constant < size ? index.constant.get_ui() * stride : 0;
      continue;
    }
    if (!sums.isSmall(sums.add({}, index, 1 << 24)))
      index = sums.apply(Op::Mod, index, {std::bit_ceil(size)});
    reach.open.emplace_back(size, stride);
    reach.choice = sums.add(reach.choice, index, weight);
    weight *= size;
  }
  return reach;
}

std::optional<int64_t> Array::tableOf(const Reach &reach) {
  auto [found, isNew] = tables.try_emplace({reach.first, reach.open});
  if (isNew) {
    std::vector<size_t> places = reach.places();
    sums.spend(places.size());
    if (std::ranges::all_of(places,
                            [&](size_t at) { return !sums.isFed(elements[at]) && sums.isSmall(elements[at]); })) {
      std::vector<NodeId> entries(places.size());
      std::ranges::transform(places, entries.begin(), [&](size_t at) { return sums.collapse(elements[at]); });
      found->second = graph.addTable(std::move(entries));
    }
  }
  return found->second;
}

NodeSum Array::load(std::span<const NodeSum> indices) {
  if (elements.empty())
    return {};
  Reach reach = reachOf(indices);
  if (reach.open.empty())
    return elements[reach.first];
  if (std::optional<int64_t> table = reach.choice.isStatic() ? std::nullopt : tableOf(reach))
    return sums.of(graph.make({Op::Lookup, {sums.collapse(reach.choice)}, *table}));
  std::vector<size_t> places = reach.places();
  sums.spend(8 * places.size());
  NodeSum value = elements[places[0]];
  for (size_t at = 1; at < places.size(); ++at)
    value = sums.select(sums.apply(Op::Equal, reach.choice, {at}), elements[places[at]], value);
  return value;
}

void Array::store(const NodeSum &value, std::span<const NodeSum> indices, const NodeSum &guard) {
  if (elements.empty())
    return;
  tables.clear();
  Reach reach = reachOf(indices);
  std::vector<size_t> places = reach.places();
  sums.spend(8 * (places.size() - 1));
  for (size_t at = 0; at < places.size(); ++at) {
    NodeSum isWritten = sums.apply(Op::Mul, guard, sums.apply(Op::Equal, reach.choice, {at}));
    elements[places[at]] = sums.select(isWritten, value, elements[places[at]]);
  }
}

} // namespace quatrain::branching
