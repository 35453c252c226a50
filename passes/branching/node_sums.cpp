#include "passes/branching/node_sums.h"

#include "model/watch.h"

#include <algorithm>

namespace quatrain::branching {
namespace {

constexpr size_t mostWork = 1 << 23, longestCount = 256;
constexpr unsigned smallBits = 60;

bool isPowerOfTwo(const Integer &number) { return number > 0 && mpz_popcount(number.get_mpz_t()) == 1; }
/// Of its size, and 1 for 0.
unsigned digitsOf(const Integer &number) { return mpz_sizeinbase(number.get_mpz_t(), 2); }

} // namespace

void NodeSums::spend(size_t work) {
  if ((spent += work) > mostWork)
    throw Unsupported{"this is too much work for a branching program, which is traced for at most 8,388,608 steps",
                      graph.site};
  if (spent % 1024 < work)
    Watch::checkpoint();
}

NodeSum NodeSums::of(NodeId node) const {
  return graph[node].op == Op::Constant ? NodeSum{graph[node].least} : NodeSum{0, {{node, 1}}};
}

Bounds NodeSums::boundsOf(const NodeSum &number) {
  spend(number.terms.size() / 8);
  Bounds bounds{number.constant, number.constant};
  for (const auto &[node, factor] : number.terms) {
    mpz_addmul((factor > 0 ? bounds.least : bounds.greatest).get_mpz_t(), factor.get_mpz_t(),
               graph[node].least.get_mpz_t());
    mpz_addmul((factor > 0 ? bounds.greatest : bounds.least).get_mpz_t(), factor.get_mpz_t(),
               graph[node].greatest.get_mpz_t());
  }
  return bounds;
}

bool NodeSums::isFed(const NodeSum &number) const {
  return std::ranges::any_of(number.terms, [&](const Term &term) { return graph[term.node].isFed; });
}

bool NodeSums::isSmall(const NodeSum &number) const {
  Integer size = abs(number.constant);
  for (const auto &[node, factor] : number.terms)
    size += abs(factor) * graph[node].magnitude();
  return digitsOf(size) <= smallBits;
}

NodeSum NodeSums::part(const NodeSum &number, bool fed) const {
  NodeSum kept{fed ? Integer(0) : number.constant};
  std::ranges::copy_if(number.terms, std::back_inserter(kept.terms),
                       [&](const Term &term) { return graph[term.node].isFed == fed; });
  return kept;
}

NodeSum NodeSums::gathered(std::vector<Term> terms) const {
  std::ranges::sort(terms, {}, &Term::node);
  NodeSum number;
  for (Term &term : terms)
    if (graph[term.node].op == Op::Constant)
      number.constant += term.factor * graph[term.node].least;
    else if (!number.terms.empty() && number.terms.back().node == term.node)
      number.terms.back().factor += term.factor;
    else
      number.terms.push_back(std::move(term));
  std::erase_if(number.terms, [](const Term &term) { return term.factor == 0; });
  return number;
}

/// Whether it is better taken bit by bit than as one value.
bool NodeSums::isWord(const NodeSum &number) {
  NodeSum fed = part(number, true);
  if (!isSmall(number) || fed.terms.size() < 2)
    return !isSmall(number);
  Bounds bounds = boundsOf(fed);
  auto isLikeFirst = [&](const Term &term) { return abs(term.factor) == abs(fed.terms[0].factor); };
  if (std::ranges::all_of(fed.terms, isLikeFirst))
    return false;
  return bounds.greatest - bounds.least >= widest ||
         std::ranges::all_of(fed.terms, [](const Term &term) { return isPowerOfTwo(abs(term.factor)); });
}

NodeId NodeSums::collapse(const NodeSum &number) {
  if (isFed(number) && !isSmall(number))
    throw Unsupported{"a branching program cannot do this to so wide a number that depends on what it reads",
                      graph.site};
  NodeId sums[2] = {graph.constant(number.constant), graph.constant(0)};
  for (const auto &[node, factor] : number.terms) {
    NodeId &sum = sums[graph[node].isFed];
    sum = digitsOf(factor) <= smallBits
              ? graph.make({Op::Add, {sum, node}, 1, factor.get_si()})
              : graph.make({Op::Add, {sum, graph.make(Op::Mul, node, graph.constant(factor))}, 1, 1});
  }
  return graph.make({Op::Add, {sums[1], sums[0]}, 1, 1});
}

NodeSum NodeSums::add(const NodeSum &a, const NodeSum &b, const Integer &factor) {
  spend((a.terms.size() + b.terms.size()) / 4);
  std::vector<Term> terms = a.terms;
  for (const Term &term : b.terms)
    terms.push_back({term.node, term.factor * factor});
  NodeSum sum = gathered(std::move(terms));
  sum.constant = a.constant + factor * b.constant;
  // A long count would otherwise be copied once for each of its terms.
  return sum.terms.size() % longestCount == 0 && !sum.isStatic() && (!isFed(sum) || !isWord(sum)) ? of(collapse(sum))
                                                                                                  : sum;
}

NodeSums::Bits NodeSums::bitsOf(const NodeSum &number) {
  Bounds bounds = boundsOf(number);
  Bits bits{{}, bounds.least < 0};
  std::vector<std::vector<std::pair<NodeId, int>>> columns(bounds.width());
  for (const auto &[node, factor] : part(number, true).terms) {
    Integer size = abs(factor);
    for (size_t place = 0; (place = mpz_scan1(size.get_mpz_t(), place)) < columns.size(); ++place)
      columns[place].emplace_back(node, sgn(factor));
  }
  NodeId hidden = collapse(part(number, false)), one = graph.constant(1), carry = graph.constant(0);
  for (size_t place = 0; place < columns.size(); ++place) {
    spend(1 + columns[place].size());
    columns[place].emplace_back(graph.make(Op::And, graph.make(Op::Shr, hidden, graph.constant(place)), one), 1);
    for (auto [node, sign] : columns[place])
      if (carry = graph.make({Op::Add, {carry, node}, 1, sign}); graph[carry].width() > smallBits + 1)
        throw Unsupported{"this sum is too wide for a branching program", graph.site};
    bits.nodes.push_back(graph.make(Op::And, carry, one));
    carry = graph.make(Op::Shr, carry, one);
  }
  return bits;
}

NodeId NodeSums::bitAt(const Bits &bits, size_t place) {
  return place < bits.nodes.size() ? bits.nodes[place] : bits.isSigned ? bits.nodes.back() : graph.constant(0);
}

NodeSum NodeSums::join(const Bits &bits) const {
  std::vector<Term> terms;
  terms.reserve(bits.nodes.size());
  for (NodeId node : bits.nodes)
    terms.push_back({node, Integer(1) << terms.size()});
  if (bits.isSigned)
    terms.back().factor *= -1;
  return gathered(std::move(terms));
}

template <typename Combine> NodeSums::Bits NodeSums::zip(const NodeSum &a, const NodeSum &b, Combine combine) {
  Bits left = bitsOf(a), right = bitsOf(b), both{{}, left.isSigned || right.isSigned};
  size_t count = std::max(left.nodes.size() + (both.isSigned && !left.isSigned),
                          right.nodes.size() + (both.isSigned && !right.isSigned));
  for (size_t place = 0; place < count; ++place)
    both.nodes.push_back(combine(bitAt(left, place), bitAt(right, place)));
  return both;
}

NodeSum NodeSums::direct(Op op, const NodeSum &a, const NodeSum &b) {
  if ((isFed(a) || isFed(b)) && !(isSmall(a) && isSmall(b)))
    throw Unsupported{"a branching program cannot do this to so wide a number that depends on what it reads",
                      graph.site};
  NodeId left = collapse(a);
  return of(graph.make(op, left, operandCount(op) > 1 ? collapse(b) : 0));
}

NodeSum NodeSums::multiply(const NodeSum &a, const NodeSum &b) {
  if (a.isStatic() || b.isStatic())
    return a.isStatic() ? add({}, b, a.constant) : add({}, a, b.constant);
  auto pieces = [&](const NodeSum &number) {
    if (!isWord(number) && boundsOf(number).width() < smallBits / 2)
      return std::vector<Term>{{collapse(number), 1}};
    NodeSum word = join(bitsOf(number));
    word.terms.push_back({graph.constant(1), word.constant});
    return word.terms;
  };
  std::vector<Term> left = pieces(a), right = pieces(b), terms;
  spend(left.size() * right.size());
  for (const Term &x : left)
    for (const Term &y : right)
      terms.push_back({graph.make(Op::Mul, x.node, y.node), x.factor * y.factor});
  return gathered(std::move(terms));
}

NodeSum NodeSums::remainder(const NodeSum &a, const NodeSum &b) {
  Bounds dividend = boundsOf(a), divisor = boundsOf(b);
  if (dividend.least >= 0 && dividend.greatest < divisor.least)
    return a;
  bool isFew = !isFed(b) && divisor.least >= 0 && divisor.greatest <= widest;
  if (b.isStatic() && isPowerOfTwo(b.constant)) {
    size_t places = digitsOf(b.constant) - 1;
    // With many terms in each place, the carries would hold more than the remainder does.
    if (!isFew || (isWord(a) && a.terms.size() <= 4 * size_t{dividend.width()})) {
      Bits bits = bitsOf(a), low{{}, false};
      for (size_t place = 0; place < places; ++place)
        low.nodes.push_back(bitAt(bits, place));
      return join(low);
    }
  }
  if (!isFew)
    return direct(Op::Mod, a, b);
  NodeId modulus = collapse(b), sum = graph.constant(0);
  for (const auto &[node, factor] : part(a, true).terms) {
    Integer weight = b.isStatic() ? compute({Op::Mod}, factor, b.constant, 0) : factor;
    if (digitsOf(weight) <= smallBits)
      sum = graph.make({Op::AddMod, {sum, node, modulus}, 1, weight.get_si()});
    else
      sum = graph.make(
          {Op::AddMod,
           {sum, collapse(direct(Op::Mul, of(graph.make(Op::Mod, node, modulus)), direct(Op::Mod, {weight}, b))),
            modulus},
           1,
           1});
  }
  return of(graph.make({Op::AddMod, {sum, graph.make(Op::Mod, collapse(part(a, false)), modulus), modulus}, 1, 1}));
}

NodeSum NodeSums::shift(Op op, const NodeSum &a, const NodeSum &b) {
  Bounds amounts = boundsOf(b);
  size_t least = exact::shiftAmount(amounts.least, longestShift),
         greatest = exact::shiftAmount(amounts.greatest, longestShift);
  if (op == Op::Shl && least == greatest)
    return add({}, a, Integer(1) << least);
  if (!isWord(a) && isSmall(b) && (op == Op::Shr || boundsOf(a).width() + greatest < smallBits))
    return direct(op, a, b);
  if (least == greatest) {
    Bits bits = bitsOf(a);
    bits.nodes.erase(bits.nodes.begin(),
                     bits.nodes.begin() + ptrdiff_t(std::min(least, bits.nodes.size() - bits.isSigned)));
    return join(bits);
  }
  NodeSum shifted = a;
  Bits amount = bitsOf(b);
  for (size_t place = 0; place < digitsOf(greatest); ++place)
    shifted = select(of(bitAt(amount, place)), apply(op, shifted, {1UL << place}), shifted);
  return shifted;
}

NodeSum NodeSums::compare(Op op, const NodeSum &a, const NodeSum &b) {
  NodeSum difference = add(a, b, -1);
  Bounds bounds = boundsOf(difference);
  if (bounds.least > 0 || bounds.greatest < 0 || (op == Op::Less && bounds.least == 0))
    return {int(op == Op::Less && bounds.greatest < 0)};
  if (!isFed(difference) || !isWord(difference))
    return direct(op, part(difference, true), add({}, part(difference, false), -1));
  if (op == Op::Less)
    return of(bitsOf(difference).nodes.back());
  NodeId all = graph.constant(1);
  zip(a, b, [&](NodeId x, NodeId y) { return all = graph.make(Op::And, all, graph.make(Op::Equal, x, y)); });
  return of(all);
}

NodeSum NodeSums::apply(Op op, const NodeSum &a, const NodeSum &b) {
  if (a.isStatic() && b.isStatic())
    return {compute({op}, a.constant, b.constant, 0)};
  if (!isFed(a) && !isFed(b))
    return direct(op, a, b);
  switch (op) {
  case Op::Popcount: {
    std::vector<Term> terms;
    for (NodeId bit : bitsOf(a).nodes)
      terms.push_back({bit, 1});
    return gathered(std::move(terms));
  }
  case Op::Mul: return multiply(a, b);
  case Op::Div:
    return b.isStatic() && isPowerOfTwo(b.constant) ? shift(Op::Shr, a, {digitsOf(b.constant) - 1}) : direct(op, a, b);
  case Op::Mod: return remainder(a, b);
  case Op::Shl:
  case Op::Shr: return shift(op, a, b);
  case Op::Min:
  case Op::Max:
    if (!isWord(a) && !isWord(b))
      return direct(op, a, b);
    return select(op == Op::Min ? compare(Op::Less, a, b) : compare(Op::Less, b, a), a, b);
  case Op::Less:
  case Op::Equal: return compare(op, a, b);
  default:
    if (const NodeSum &mask = a.isStatic() ? a : b; op == Op::And && mask.isStatic() && isPowerOfTwo(mask.constant + 1))
      return remainder(a.isStatic() ? b : a, {mask.constant + 1});
    return join(zip(a, b, [&](NodeId x, NodeId y) { return graph.make(op, x, y); }));
  }
}

NodeSum NodeSums::select(const NodeSum &condition, const NodeSum &a, const NodeSum &b) {
  if (condition.isStatic())
    return condition.constant != 0 ? a : b;
  NodeId choice = collapse(narrow(condition, {0, 1}));
  bool isHidden = !graph[choice].isFed && !isFed(a) && !isFed(b);
  // Adding under a condition keeps a sum whole.
  if (NodeSum change = add(a, b, -1); graph[choice].isBit() && (change.isStatic() || (isFed(b) && !isFed(change))))
    return add(b, apply(Op::Mul, of(choice), change));
  if (isHidden || (!isWord(a) && !isWord(b))) {
    NodeId left = collapse(a);
    return of(graph.make(Op::Select, choice, left, collapse(b)));
  }
  return join(zip(a, b, [&](NodeId x, NodeId y) { return graph.make(Op::Select, choice, x, y); }));
}

NodeSum NodeSums::narrow(const NodeSum &number, const Bounds &bounds) {
  if (number.isStatic())
    return {std::clamp(number.constant, bounds.least, bounds.greatest)};
  Bounds own = boundsOf(number);
  if (own.least >= bounds.least && own.greatest <= bounds.greatest)
    return number;
  // The bits of an input may spell more than its type holds, and are better kept apart.
  auto isBit = [&](const Term &term) { return graph[term.node].op == Op::Bit; };
  Bounds both{std::max(own.least, bounds.least), std::min(own.greatest, bounds.greatest)};
  if (both.least >= both.greatest)
    return {both.least};
  if (isFed(number) &&
      (both.greatest - both.least >= widest || !isSmall(number) || std::ranges::all_of(number.terms, isBit)))
    return number;
  NodeId raised = graph.make(Op::Max, collapse(number), graph.constant(both.least));
  return of(graph.make(Op::Min, raised, graph.constant(both.greatest)));
}

} // namespace quatrain::branching
