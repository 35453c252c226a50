#include "passes/constraint/gadgets/field_exprs.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Support/SaveAndRestore.h>

#include <map>
#include <queue>

namespace quatrain::constraints {
namespace {

/// A combination gets a variable of its own if it is used again and is this long, or else a running total would make
/// the system quadratic; or if it is used this often and is not short. Folding then drops whichever variable has fewest
/// uses.
constexpr size_t longestReused = 256, mostUses = 4;

} // namespace

FieldExprs::FieldExprs(const Integer &prime) : field(prime) {
  keep(addNode({.kind = Kind::Sum}), {});
  variable(0);
}

FieldExpr FieldExprs::addNode(const Node &node) {
  nodes.resize(nodes.size() + 1);
  nodes[nodes.size() - 1] = node;
  return nodes.size() - 1;
}

const Sum &FieldExprs::keep(FieldExpr expr, Sum flat) {
  nodes[expr].isFlat = true;
  return nodes[expr].flat = flat;
}

FieldExpr FieldExprs::add(FieldExpr a, FieldExpr b, Integer factor) {
  // A multiple of a multiple is one node, so that products see their true factors.
  if (const Node &node = nodes[b]; node.kind == Kind::Sum && node.a == zero && b != zero) {
    pool.multiply(factor, factor, node.detail);
    b = node.b;
  }
  field.reduce(factor);
  if (b == zero || factor == 0)
    return a;
  if (a == zero && factor == 1)
    return b;
  return addNode({.kind = Kind::Sum, .a = a, .b = b, .detail = pool.codeOf(factor)});
}

FieldExpr FieldExprs::multiply(FieldExpr a, FieldExpr b) {
  Integer factor = 1;
  for (FieldExpr *side : {&a, &b})
    if (const Node &node = nodes[*side]; node.kind == Kind::Sum && node.a == zero) {
      pool.multiply(factor, factor, node.detail);
      *side = node.b;
    }
  // Factors are flattened at once, so that no chain of products has to be followed later.
  if (auto constant = pool.constantOf(flatten(a)))
    return add(zero, b, factor * *constant);
  if (auto constant = pool.constantOf(flatten(b)))
    return add(zero, a, factor * *constant);
  auto [found, isNew] = products.try_emplace(std::minmax(a, b), nodes.size());
  if (isNew)
    addNode({.kind = Kind::Product, .a = a, .b = b, .detail = int32_t(table.site)});
  return add(zero, found->second, std::move(factor));
}

const Sum &FieldExprs::flatten(FieldExpr expr) {
  return nodes[expr].isFlat ? nodes[expr].flat : keep(expr, pool.pack(expand({{expr, 1}}, Purpose::Keep)));
}

Sum FieldExprs::reuse(FieldExpr expr) {
  Sum flat = flatten(expr);
  if (flat.size() <= shortLength || (++nodes[expr].uses <= mostUses && flat.size() <= longestReused))
    return flat;
  return keep(expr, pool.single(table.define({}, {}, flat)));
}

Combination FieldExprs::expand(const WeightedExprs &parts, Purpose purpose) {
  Combination total;
  WeightedExprs pendingProducts;
  // The latest node first, so that each is met once, with the weights of all its uses.
  std::map<FieldExpr, Integer, std::greater<>> pending;
  auto include = [&](FieldExpr expr, Integer weight) {
    if (nodes[expr].kind == Kind::Variable)
      total.push_back({nodes[expr].a, std::move(weight)});
    else if (auto found = pending.find(expr); found != pending.end())
      found->second += weight;
    else if (expr != zero)
      pending.emplace(expr, std::move(weight));
  };
  for (const auto &[expr, weight] : parts)
    include(expr, weight);
  while (!pending.empty()) {
    auto entry = pending.extract(pending.begin());
    FieldExpr expr = entry.key();
    Integer &weight = entry.mapped();
    Node &node = nodes[expr];
    field.reduce(weight);
    if (weight == 0)
      continue;
    // A sum that is met for a second time is worth keeping.
    bool isShared = node.kind == Kind::Sum && node.wasExpanded && purpose != Purpose::KeepInner;
    if (!node.isFlat && isShared)
      keep(expr, pool.pack(expand({{expr, 1}}, Purpose::KeepInner)));
    if (node.isFlat) {
      pool.addScaled(total, reuse(expr), weight);
    } else if (node.kind == Kind::Product) {
      pendingProducts.emplace_back(expr, std::move(weight));
    } else {
      node.wasExpanded = true;
      Integer scaled;
      pool.multiply(scaled, weight, node.detail);
      include(node.b, std::move(scaled));
      include(node.a, std::move(weight));
    }
  }
  addProducts(total, std::move(pendingProducts), purpose != Purpose::Once);
  field.normalize(total);
  return total;
}

/// For each product, the factor that more of them have.
std::vector<FieldExpr> FieldExprs::commonerFactors(const WeightedExprs &parts) const {
  llvm::DenseMap<FieldExpr, unsigned> uses;
  for (FieldExpr product : llvm::make_first_range(parts)) {
    ++uses[nodes[product].a];
    uses[nodes[product].b] += nodes[product].a != nodes[product].b;
  }
  std::vector<FieldExpr> chosen;
  for (FieldExpr product : llvm::make_first_range(parts)) {
    auto [early, late] = std::minmax(nodes[product].a, nodes[product].b);
    chosen.push_back(uses[late] > uses[early] ? late : early);
  }
  return chosen;
}

/// Again and again, the factor that most of the remaining products have takes them all.
std::vector<FieldExpr> FieldExprs::coveringFactors(const WeightedExprs &parts) const {
  llvm::DenseMap<FieldExpr, llvm::SmallVector<uint32_t, 2>> users;
  for (auto [index, part] : llvm::enumerate(parts)) {
    const Node &node = nodes[part.first];
    users[node.a].push_back(index);
    if (node.b != node.a)
      users[node.b].push_back(index);
  }
  // Of equals the earliest goes first, since it is the likeliest to be an input.
  std::priority_queue<std::pair<size_t, int64_t>> queue;
  for (const auto &[factor, products] : users)
    queue.emplace(products.size(), -int64_t{factor});
  std::vector<FieldExpr> chosen(parts.size(), zero);
  while (!queue.empty()) {
    auto [count, negated] = queue.top();
    queue.pop();
    auto &products = users[FieldExpr(-negated)];
    llvm::erase_if(products, [&](uint32_t index) { return chosen[index] != zero; });
    if (products.size() == count)
      llvm::for_each(products, [&](uint32_t index) { chosen[index] = FieldExpr(-negated); });
    else if (!products.empty())
      queue.emplace(products.size(), negated);
  }
  return chosen;
}

/// Each product joins those that share one of its factors. One that has joined a group before is wanted for itself.
void FieldExprs::addProducts(Combination &total, WeightedExprs parts, bool mayAbsorb) {
  if (parts.size() == 1)
    return addProduct(total, parts[0].first, parts[0].second, mayAbsorb);
  std::vector<FieldExpr> factors = wantsFewFactors ? coveringFactors(parts) : commonerFactors(parts);
  llvm::MapVector<FieldExpr, WeightedExprs> groups;
  for (size_t index = parts.size(); index-- > 0;) {
    auto &[product, weight] = parts[index];
    if (nodes[product].wasExpanded)
      addProduct(total, product, weight, false);
    else
      groups[factors[index]].emplace_back(product, std::move(weight));
  }
  for (auto &[factor, members] : groups) {
    if (members.size() == 1) {
      addProduct(total, members[0].first, members[0].second, mayAbsorb && factor == groups.back().first);
      continue;
    }
    llvm::SaveAndRestore atProduct(table.site, uint32_t(nodes[members.front().first].detail));
    for (auto &[member, weight] : members) {
      Node &node = nodes[member];
      node.wasExpanded = true;
      member = node.a == factor ? node.b : node.a;
    }
    Sum others = combine(members);
    // It would get a variable later, and the recipe would then sum it twice.
    if (wantsFewFactors && others.size() > shortLength)
      others = pool.single(table.define({}, {}, others));
    pool.addScaled(total, multiplyFlat(reuse(factor), others), 1);
  }
}

Sum FieldExprs::multiplyFlat(Sum a, Sum b) {
  auto constant = pool.constantOf(b);
  if (!constant)
    return pool.single(table.define(a, b, {}));
  Combination product;
  pool.addScaled(product, a, *constant);
  return pool.pack(product);
}

/// The last product of a sum can take the rest of it into its own constraint, which leaves the sum one variable.
void FieldExprs::addProduct(Combination &total, FieldExpr product, const Integer &weight, bool mayAbsorb) {
  Node &node = nodes[product];
  if (node.isFlat)
    return pool.addScaled(total, reuse(product), weight);
  llvm::SaveAndRestore atProduct(table.site, uint32_t(node.detail));
  Sum a = reuse(node.a), b = reuse(node.b);
  if (!mayAbsorb || abs(weight) != 1)
    return pool.addScaled(total, keep(product, multiplyFlat(a, b)), weight);
  for (Term &term : total)
    term.coefficient *= weight;
  field.normalize(total);
  total = {{table.define(a, b, pool.pack(total)), weight}};
  keep(product, table.rows.back().sums[2]);
}

} // namespace quatrain::constraints
