// What a trace leaves: every protected number of a run, as a graph of sums, products and lookups.
#pragma once

#include "passes/packing/scalars.h"

namespace quatrain::he {

/// `scale` times a node. Scaling makes no node, and so a weight times an input costs no memory. All zeros are 0.
struct Expression {
  uint32_t node = 0;
  Scalar scale = Scalars::zero;
  bool operator==(const Expression &) const = default;
};

/// In a trace, and in its linear forms.
constexpr uint64_t mostTerms = uint64_t{1} << 28;

/// A program that cannot be packed.
struct Unpackable {
  uint32_t site;
  std::string reason;

  static Unpackable tooLarge(uint32_t site) {
    return {site, "the encrypted work has more than the limit of 2^28 terms"};
  }
};

class Graph {
public:
  enum class Kind : uint8_t {
    /// Node 0 alone. Its multiples are what the server knows.
    One,
    /// The recipe's value `left.scale`, which the client holds or has a share of.
    Input,
    Sum,
    Product,
    /// Entry `left` of the table `right.scale`.
    Lookup,
    /// `left`, which the server knows, plus the dot product `dots[right.scale]`.
    Dot,
  };
  struct Node {
    Expression left, right;
  };

  /// The encrypted factor of dot products, whose elements are distinct nodes, or 0.
  struct Inputs {
    /// Each node with its position, in the order of the positions, and in that of the nodes.
    std::vector<std::pair<uint32_t, uint32_t>> elements, byNode;
    /// The elements' sum, of the nodes from `firstNode` on. It shows how the products are grouped. A multiple of
    /// node 0 in it stands for the start.
    Expression sum;
    uint32_t firstNode;
  };
  /// The weight at each position is `shift` plus the pattern's entry. The filters of one layer have one pattern.
  struct Weights {
    uint32_t pattern;
    Scalar shift;
  };
  struct Dot {
    Weights weights;
    uint32_t inputs;
  };

  Graph() { append(Kind::One, {}, {}); }

  static Expression known(Scalar scalar) { return {0, scalar}; }
  Expression input(Scalar value) { return append(Kind::Input, known(value), {}); }
  Expression add(Expression a, Expression b);
  Expression subtract(Expression a, Expression b);
  Expression multiply(Expression a, Expression b);
  Expression lookup(Expression index, uint32_t table);
  Expression dot(Expression start, Dot product);
  /// The summand of a dot product that an element of its inputs stands for.
  Expression summand(Dot product, uint32_t element) const;

  uint32_t size() const { return kinds.size(); }
  const Node &operator[](uint32_t node) const { return chunks[node / chunkSize][node % chunkSize]; }
  Kind kindOf(uint32_t node) const { return kinds[node]; }
  uint32_t siteOf(uint32_t node) const { return sites[node]; }

  /// Frees the nodes, and keeps the scalars.
  void clear();

  Scalars scalars;
  std::vector<Inputs> inputVectors;
  std::vector<std::vector<Scalar>> weightPatterns;
  std::vector<Dot> dots;
  /// Where the nodes that are made from now on stand in the source.
  uint32_t site = 0;
  /// A node whose degree alone needs more products in a row than this throws `Unpackable`.
  uint8_t mostDepth = UINT8_MAX;

  static constexpr size_t bytesPerNode = sizeof(Node) + 12;

private:
  static constexpr uint32_t chunkSize = 1 << 16;

  Expression append(Kind kind, Expression left, Expression right, unsigned depth = 0);
  Expression scaled(Expression a, Scalar scale);

  std::vector<std::vector<Node>> chunks;
  std::vector<Kind> kinds;
  std::vector<uint32_t> sites;
  /// At most the logarithm of each node's degree.
  std::vector<uint8_t> depths;
};

/// A number that leaves the arithmetic, for an output or for a circuit.
struct Demand {
  Expression value;
  uint32_t site;
  /// For a circuit: its bits, and how many numbers the circuit has shared by then.
  uint32_t bits = 0, sharesBefore = 0;
};

struct Trace {
  Graph graph;
  std::vector<Demand> demands;
  /// How many numbers the client holds, an array at a time.
  std::vector<size_t> clientArrays;
  /// The recipe's values for what a circuit releases.
  std::vector<Scalar> shares;
};

} // namespace quatrain::he
