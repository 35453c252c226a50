#include "passes/packing/expression.h"

#include "model/memory.h"

namespace quatrain::he {

Expression Graph::append(Kind kind, Expression left, Expression right, unsigned depth) {
  if (size() % chunkSize == 0) {
    requireMemory(size() * bytesPerNode);
    chunks.emplace_back().reserve(chunkSize);
  }
  depth += kind == Kind::One ? 0 : std::max(depths[left.node], depths[right.node]);
  if (depth > mostDepth && mostDepth < UINT8_MAX)
    throw Unpackable{site, "this takes over " + std::to_string(mostDepth) + " products in a row"};
  depths.push_back(std::min<unsigned>(depth, UINT8_MAX));
  chunks.back().push_back({left, right});
  kinds.push_back(kind);
  sites.push_back(site);
  return {size() - 1, Scalars::one};
}

void Graph::clear() {
  chunks.clear();
  kinds = std::vector<Kind>();
  depths = std::vector<uint8_t>();
  sites = std::vector<uint32_t>();
}

Expression Graph::scaled(Expression a, Scalar scale) {
  scale = scalars.multiply(a.scale, scale);
  return {scale == Scalars::zero ? 0 : a.node, scale};
}

Expression Graph::add(Expression a, Expression b) {
  if (a.scale == Scalars::zero || b.scale == Scalars::zero)
    return a.scale == Scalars::zero ? b : a;
  if (a.node == b.node)
    return scaled({a.node, Scalars::one}, scalars.add(a.scale, b.scale));
  return append(Kind::Sum, a, b);
}

// A selection between a running total and that total plus something takes their difference, trip after trip.
Expression Graph::subtract(Expression a, Expression b) {
  if (a == b)
    return {};
  for (auto [sum, part, sign] : {std::tuple(a, b, Scalars::one), std::tuple(b, a, Scalars::minusOne)})
    if (const Node &node = (*this)[sum.node];
        kindOf(sum.node) == Kind::Sum && sum.scale == Scalars::one && (node.left == part || node.right == part))
      return scaled(node.left == part ? node.right : node.left, sign);
  return add(a, scaled(b, Scalars::minusOne));
}

Expression Graph::multiply(Expression a, Expression b) {
  if (a.node == 0 || b.node == 0)
    return a.node == 0 ? scaled(b, a.scale) : scaled(a, b.scale);
  return scaled(append(Kind::Product, {a.node, Scalars::one}, {b.node, Scalars::one}, depths[a.node] == depths[b.node]),
                scalars.multiply(a.scale, b.scale));
}

Expression Graph::lookup(Expression index, uint32_t table) {
  const std::vector<Scalar> &entries = scalars.entriesOf(table);
  if (std::ranges::count(entries, entries[0]) == std::ssize(entries))
    return known(entries[0]);
  if (entries.size() == 2)
    return add(known(entries[0]), multiply(index, subtract(known(entries[1]), known(entries[0]))));
  return append(Kind::Lookup, index, known(table), std::bit_width(entries.size() - 1) - 1);
}

Expression Graph::summand(Dot product, uint32_t element) const {
  const auto &byNode = inputVectors[product.inputs].byNode;
  uint32_t position = std::ranges::lower_bound(byNode, std::pair(element, 0U))->second;
  return {element, product.weights.shift + weightPatterns[product.weights.pattern][position]};
}

Expression Graph::dot(Expression start, Dot product) {
  const Inputs &inputs = inputVectors[product.inputs];
  uint32_t top = inputs.sum.node;
  if (top < inputs.firstNode)
    return top == 0 ? start : summand(product, top);
  site = sites[top];
  dots.push_back(product);
  return append(Kind::Dot, start, known(dots.size() - 1), depths[top]);
}

} // namespace quatrain::he
