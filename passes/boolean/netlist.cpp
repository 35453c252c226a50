#include "passes/boolean/netlist.h"

namespace quatrain::boolean {

Netlist::Netlist() : nodes(firstInputSlot) { nodes[zeroSlot].isKnown = nodes[knownOneSlot].isKnown = true; }

Bit Netlist::addInput(bool isKnown) {
  ++inputCount;
  nodes.push_back({.isKnown = isKnown});
  return Bit::of(nodes.size() - 1);
}

uint32_t Netlist::gate(GateKind kind, uint32_t left, uint32_t right) {
  auto [found, isNew] = (kind == GateKind::Xor ? xors : products).try_emplace(std::minmax(left, right), nodes.size());
  if (isNew)
    nodes.push_back({kind, nodes[left].isKnown && nodes[right].isKnown, left, right, origin});
  return found->second;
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
  // (x ^ y) ^ x is y.
  if (isXor(newer) && (nodes[newer].left == older || nodes[newer].right == older))
    return Bit::of(nodes[newer].left ^ nodes[newer].right ^ older).flippedIf(flip);
  return Bit::of(gate(GateKind::Xor, older, newer)).flippedIf(flip);
}

Bit Netlist::makeAnd(Bit a, Bit b) {
  if (b < a)
    std::swap(a, b);
  if (a.isConstant())
    return a.isComplement() ? b : a;
  if (a.node() == b.node())
    return a == b ? a : Bit::constant(false);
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
