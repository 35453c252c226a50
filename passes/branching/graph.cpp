#include "passes/branching/graph.h"

#include <llvm/ADT/Hashing.h>

namespace quatrain::branching {
size_t Graph::Hash::operator()(const Rule &rule) const {
  return llvm::hash_combine(rule.op, llvm::hash_combine_range(rule.operands), rule.x, rule.y);
}

NodeId Graph::append(const Rule &rule, Bounds bounds, Integer stride, bool isFed) {
  if (nodes.size() >= mostNodes || bounds.width() >= longestNumber)
    throw Unsupported{"this is too much work for a branching program, which has at most 1,048,576 rules", site};
  nodes.push_back({rule, std::move(bounds), std::move(stride), isFed, site});
  return nodes.size() - 1;
}

NodeId Graph::constant(const Integer &value) {
  auto [found, isNew] = constants.try_emplace(value, nodes.size());
  return isNew ? append({}, {value, value}, 0, false) : found->second;
}

NodeId Graph::hidden(int64_t port, int64_t element, const Bounds &bounds) {
  return bounds.least == bounds.greatest ? constant(bounds.least)
                                         : append({Op::Hidden, {}, port, element}, bounds, 1, false);
}

int64_t Graph::addTable(std::vector<NodeId> entries) {
  Bounds &bounds = tableBounds.emplace_back(nodes[entries[0]]);
  for (NodeId entry : entries)
    bounds = bounds.hull(nodes[entry]);
  tables.push_back(std::move(entries));
  return int64_t(tables.size()) - 1;
}

std::optional<NodeId> Graph::simplified(const Rule &rule) const {
  auto [a, b, c] = rule.operands;
  auto is = [&](NodeId id, int value) { return nodes[id].op == Op::Constant && nodes[id].least == value; };
  auto keepsLeft = [&](NodeId left, NodeId right, int64_t leftFactor, int64_t rightFactor) {
    switch (rule.op) {
    case Op::Add: return leftFactor == 1 && (rightFactor == 0 || is(right, 0));
    case Op::Mul: return is(right, 1);
    case Op::And: return left == right || (is(right, 1) && nodes[left].isBit());
    case Op::Equal: return is(right, 1) && nodes[left].isBit();
    case Op::Or:
    case Op::Xor: return is(right, 0);
    case Op::Min: return nodes[left].greatest <= nodes[right].least;
    case Op::Max: return nodes[left].least >= nodes[right].greatest;
    default: return false;
    }
  };
  if (keepsLeft(a, b, rule.x, rule.y) || ((rule.op == Op::Shl || rule.op == Op::Shr) && is(b, 0)))
    return a;
  if (keepsLeft(b, a, rule.y, rule.x))
    return b;
  if (rule.op == Op::Select && (b == c || nodes[a].op == Op::Constant))
    return is(a, 0) ? c : b;
  return std::nullopt;
}

Bounds Graph::boundsOf(const Rule &rule) const {
  if (rule.op == Op::Bit)
    return {0, 1};
  if (rule.op == Op::Lookup)
    return tableBounds[rule.x];
  auto [a, b, c] = rule.operands;
  return branching::boundsOf<Integer>(rule, nodes[a], nodes[b], nodes[c]);
}

NodeId Graph::make(const Rule &rule) {
  if (auto same = simplified(rule))
    return *same;
  if (auto found = known.find(rule); found != known.end())
    return found->second;
  Bounds bounds = boundsOf(rule);
  if (bounds.least == bounds.greatest)
    return known[rule] = constant(bounds.least);
  auto [a, b, c] = rule.operands;
  Integer stride = rule.op == Op::Add ? Integer(gcd(nodes[a].stride * rule.x, nodes[b].stride * rule.y)) : Integer(1);
  bool isFed = rule.op == Op::Bit || std::any_of(rule.operands, rule.operands + operandCount(rule.op),
                                                 [&](NodeId id) { return nodes[id].isFed; });
  return known[rule] = append(rule, std::move(bounds), std::move(stride), isFed);
}

std::vector<uint32_t> Graph::useCounts() const {
  std::vector<uint32_t> uses(nodes.size());
  std::vector<bool> isTableUsed(tables.size());
  for (Result result : results)
    ++uses[result.rule];
  for (NodeId id = nodes.size(); id-- > 0;) {
    if (uses[id] == 0)
      continue;
    for (NodeId input : nodes[id].inputs())
      ++uses[input];
    if (nodes[id].op == Op::Lookup && !isTableUsed[nodes[id].x]) {
      isTableUsed[nodes[id].x] = true;
      for (NodeId entry : tables[nodes[id].x])
        ++uses[entry];
    }
  }
  return uses;
}

std::vector<ResultSet> Graph::readers() const {
  std::vector<ResultSet> sets(nodes.size());
  for (size_t index = 0; index < results.size(); ++index)
    sets[results[index].rule] |= isSplit ? 1 << index : 1;
  for (NodeId id = nodes.size(); id-- > 0;)
    for (NodeId input : nodes[id].inputs())
      sets[input] |= sets[id];
  return sets;
}

} // namespace quatrain::branching
