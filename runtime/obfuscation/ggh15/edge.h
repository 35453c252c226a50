// Plaintexts, their encodings on the edges of the two chains, and the zero test.
#pragma once

#include "runtime/core/digest.h"
#include "runtime/obfuscation/ggh15/node.h"
#include "runtime/vm/branching/diagram.h"

namespace quatrain::ggh15 {

enum class Chain { Real, Dummy };

/// The matrices of a branching program, whose product along an input is zero if it accepts.
class Plaintexts {
public:
  /// The seed decides the random blocks, which the two chains share. The others outlive this.
  Plaintexts(const Parameters &parameters, const branching::LayeredProgram &layered, const branching::Diagram &diagram,
             const Digest &seed)
      : parameters(parameters), layered(layered), diagram(diagram), seed{seed} {}

  /// Those of `count` symbols, one under another.
  Matrix stacked(Chain chain, size_t layer, uint32_t first, uint32_t count) const;

private:
  void fill(View matrix, Chain chain, size_t layer, uint32_t symbol) const;

  const Parameters &parameters;
  const branching::LayeredProgram &layered;
  const branching::Diagram &diagram;
  Secret<Digest> seed;
};

/// The sink's column. Its first entry, which is all that a rejected input shows, is over a quarter of the modulus.
Residues drawSink(const Parameters &parameters);

class Edge {
public:
  /// Null stands for the source, or for the sink. All outlive this.
  Edge(const Parameters &parameters, const Node *from, const Node *to, const Residues &sink, const Workers &workers);

  /// For each factor, the encoding of each of the stacked plaintexts. An inner edge takes one at a time. `onFactor` is
  /// told the share that is done.
  Bytes encode(const Matrix &plaintexts, const std::function<void(double)> &onFactor);

private:
  /// `S * P * A + E`, with the inverse of the first node's `P` before `S`. Into the sink, a column for each `S`.
  Residues targets(const Matrix &plaintexts) const;

  const Parameters &parameters;
  const Node *from, *to;
  const Workers &workers;
  const Residues entrance;
  std::optional<Trapdoor> trapdoor;
  Matrix outer;
};

/// Takes a chain's product so far, a column for each factor, one layer nearer to the source. `encoding` has a pointer
/// for each factor.
void stepBack(const Parameters &parameters, size_t layer, std::span<const char *const> encoding, Residues &columns,
              const Workers &workers);

/// Whether the two products differ by noise alone. Throws `Refused` if they differ by what no input gives.
bool isZero(const Residues &real, const Residues &dummy);

} // namespace quatrain::ggh15
