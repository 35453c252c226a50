// A circuit under construction, which folds constants and builds no gate twice.
#pragma once

#include "dialects/boolean/boolean.h"
#include "passes/boolean/optimizations.h"

#include <random>

namespace quatrain::boolean {

/// A node of a netlist, or its complement. Node 0 is the constant 0.
struct Bit {
  uint32_t code = 0;

  static Bit constant(bool value) { return {value}; }
  static Bit of(uint32_t node) { return {node << 1}; }
  uint32_t node() const { return code >> 1; }
  bool isComplement() const { return code & 1; }
  bool isConstant() const { return node() == 0; }
  Bit operator~() const { return {code ^ 1}; }
  Bit flippedIf(bool flip) const { return {code ^ flip}; }
  auto operator<=>(const Bit &) const = default;
};

class Netlist {
public:
  /// Nodes come after their operands. The first ones are the kernel's constant and input slots, in their order.
  struct Node {
    GateKind kind = GateKind::Xor;
    /// Whether both parties know its value.
    bool isKnown = false;
    uint32_t left = 0, right = 0;
    /// What `origin` was when the gate was first needed.
    uint32_t origin = 0;
  };

  explicit Netlist(Optimizations optimizations);

  /// Makes room for as many gates as another has.
  void reserveLike(const Netlist &other);

  /// Inputs come before any gate.
  Bit addInput(bool isKnown);
  bool isKnown(Bit bit) const { return nodes[bit.node()].isKnown; }

  Bit makeXor(Bit a, Bit b);
  Bit makeAnd(Bit a, Bit b);
  Bit makeOr(Bit a, Bit b) { return makeXor(makeXor(a, b), makeAnd(a, b)); }
  Bit select(Bit condition, Bit ifTrue, Bit ifFalse);
  Bit majority(Bit a, Bit b, Bit c);

  /// A node that carries the bit on a wire.
  uint32_t wireOf(Bit bit);

  llvm::ArrayRef<Node> allNodes() const { return nodes; }
  uint32_t firstGate() const { return firstInputSlot + inputCount; }

  /// A tag for the gates made from now on.
  uint32_t origin = 0;
  Optimizations optimizations;

private:
  /// Each input and each product has 128 fresh random bits, and an XOR has the XOR of its operands'. So two sums of the
  /// same terms have one signature, and others share one with a chance of 2^-128. No order ever depends on them.
  using Signature = std::pair<uint64_t, uint64_t>;
  /// An AND gate with its operands. Any two of them and their XOR, complemented or not, give it again up to XORs.
  struct Product {
    Bit left, right, result;
  };

  Signature signatureOf(Bit bit) const { return signatures[bit.node()]; }
  Signature signatureOfXor(Bit a, Bit b) const;
  Signature freshSignature();
  void addNode(Node node, Signature signature);
  Bit plainAnd(Bit a, Bit b);
  /// `a & b`, where both are sums of the product's operands and 1.
  Bit fromProduct(const Product &product, Bit a, Bit b);
  uint32_t gate(GateKind kind, uint32_t left, uint32_t right);
  /// A node with the bit's value, known if the bit is.
  uint32_t nodeOf(Bit bit);

  std::vector<Node> nodes;
  uint32_t inputCount = 0;
  /// Gates by their operands: XORs, and the ANDs and masks, which their operands tell apart.
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, uint32_t> xors, products;
  std::mt19937_64 random;
  std::vector<Signature> signatures;
  llvm::DenseMap<Signature, uint32_t> sums;
  llvm::DenseMap<std::pair<Signature, Signature>, Product> spans;
};

/// Replaces the netlist, and the nodes in `outputs`, while that saves AND gates. It does not look inside the gates of
/// an origin that is marked in `isOpaque`.
void rewriteCuts(Netlist &netlist, std::vector<uint32_t> &outputs, const std::vector<bool> &isOpaque);

} // namespace quatrain::boolean
