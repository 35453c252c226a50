#include "passes/boolean/netlist.h"

namespace quatrain::boolean {

Netlist::Netlist(Optimizations optimizations)
    : optimizations(optimizations), nodes(firstInputSlot), signatures(firstInputSlot) {
  nodes[zeroSlot].isKnown = nodes[knownOneSlot].isKnown = true;
  // Unforeseeable, so that no program can be written to make two signatures meet.
  static const std::array<uint32_t, 4> entropy = [] {
    std::random_device device;
    return std::array{device(), device(), device(), device()};
  }();
  std::seed_seq seed(entropy.begin(), entropy.end());
  random.seed(seed);
}

void Netlist::reserveLike(const Netlist &other) {
  xors.reserve(other.xors.size());
  products.reserve(other.products.size());
  sums.reserve(other.sums.size());
  spans.reserve(other.spans.size());
}

void Netlist::addNode(Node node, Signature signature) {
  // The complement of a node has its signature, and comes after it.
  sums.try_emplace(signature, nodes.size());
  signatures.push_back(signature);
  nodes.push_back(node);
}

Netlist::Signature Netlist::signatureOfXor(Bit a, Bit b) const {
  return {signatureOf(a).first ^ signatureOf(b).first, signatureOf(a).second ^ signatureOf(b).second};
}

Bit Netlist::addInput(bool isKnown) {
  ++inputCount;
  addNode({.isKnown = isKnown}, freshSignature());
  return Bit::of(nodes.size() - 1);
}

uint32_t Netlist::gate(GateKind kind, uint32_t left, uint32_t right) {
  auto [found, isNew] = (kind == GateKind::Xor ? xors : products).try_emplace(std::minmax(left, right), nodes.size());
  if (isNew)
    addNode({kind, nodes[left].isKnown && nodes[right].isKnown, left, right, origin},
            kind == GateKind::Xor ? signatureOfXor(Bit::of(left), Bit::of(right)) : freshSignature());
  return found->second;
}

Netlist::Signature Netlist::freshSignature() {
  // The generator is linear over GF(2), as signatures are, and a product of its words is not.
  auto word = [&] { return random() * (random() | 1); };
  return {word(), word()};
}

uint32_t Netlist::nodeOf(Bit bit) {
  return bit.isComplement() ? gate(GateKind::Xor, bit.node(), isKnown(bit) ? knownOneSlot : oneSlot) : bit.node();
}

uint32_t Netlist::wireOf(Bit bit) {
  if (bit.isConstant())
    return bit.isComplement() ? oneSlot : zeroSlot;
  return isKnown(bit) ? gate(GateKind::Mask, nodeOf(bit), oneSlot) : nodeOf(bit);
}

Bit Netlist::makeXor(Bit a, Bit b) {
  bool flip = a.isComplement() != b.isComplement();
  auto [older, newer] = std::pair<uint32_t, uint32_t>(std::minmax(a.node(), b.node()));
  if (older == newer)
    return Bit::constant(flip);
  if (older == zeroSlot)
    return Bit::of(newer).flippedIf(flip);
  if (nodes[older].isKnown != nodes[newer].isKnown)
    return makeXor(Bit::of(wireOf(Bit::of(older))), Bit::of(wireOf(Bit::of(newer)))).flippedIf(flip);
  if (optimizations.hashesModuloXor)
    if (auto found = sums.find(signatureOfXor(a, b)); found != sums.end())
      return Bit::of(found->second).flippedIf(flip);
  return Bit::of(gate(GateKind::Xor, older, newer)).flippedIf(flip);
}

Bit Netlist::makeAnd(Bit a, Bit b) {
  if (b < a)
    std::swap(a, b);
  if (a.isConstant())
    return a.isComplement() ? b : a;
  if (a.node() == b.node())
    return a == b ? a : Bit::constant(false);
  if (!optimizations.hashesModuloXor || isKnown(a) || isKnown(b))
    return plainAnd(a, b);
  std::array span = {signatureOf(a), signatureOf(b), signatureOfXor(a, b)};
  llvm::sort(span);
  auto [found, isNew] = spans.try_emplace({span[0], span[1]});
  if (!isNew)
    return fromProduct(found->second, a, b);
  found->second = {a, b, plainAnd(a, b)};
  return found->second.result;
}

Bit Netlist::fromProduct(const Product &product, Bit a, Bit b) {
  struct Terms {
    bool left, right, one;
  };
  auto termsOf = [&](Bit bit) {
    bool left = signatureOf(bit) != signatureOf(product.right), right = signatureOf(bit) != signatureOf(product.left);
    return Terms{
        left, right,
        bool(bit.isComplement() ^ (left && product.left.isComplement()) ^ (right && product.right.isComplement()))};
  };
  Terms x = termsOf(a), y = termsOf(b);
  Bit result = product.result.flippedIf(x.one && y.one);
  if ((x.left && y.left) ^ (x.left && y.one) ^ (x.one && y.left))
    result = makeXor(result, product.left);
  if ((x.right && y.right) ^ (x.right && y.one) ^ (x.one && y.right))
    result = makeXor(result, product.right);
  return result;
}

Bit Netlist::plainAnd(Bit a, Bit b) {
  GateKind kind = isKnown(a) || isKnown(b) ? GateKind::Mask : GateKind::And;
  uint32_t left = nodeOf(a), right = nodeOf(b);
  return Bit::of(gate(kind, left, right));
}

Bit Netlist::select(Bit condition, Bit ifTrue, Bit ifFalse) {
  if (condition.isComplement())
    return select(~condition, ifFalse, ifTrue);
  return makeXor(ifFalse, makeAnd(condition, makeXor(ifTrue, ifFalse)));
}

Bit Netlist::majority(Bit a, Bit b, Bit c) {
  // The third is the pivot. A constant there needs no XORs, and a known one beside another makes the product a mask.
  for (Bit *other : {&a, &b})
    if (other->isConstant() || (isKnown(*other) && !isKnown(c)))
      std::swap(*other, c);
  Bit left = makeXor(a, c), right = makeXor(b, c);
  return makeXor(c, makeAnd(left, right));
}

} // namespace quatrain::boolean
