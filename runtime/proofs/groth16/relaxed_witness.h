// A random stand-in for a witness, with which a key that carries no Lagrange basis is checked.
#pragma once

#include "runtime/proofs/groth16/batching.h"
#include "runtime/proofs/groth16/rows.h"
#include "runtime/proofs/groth16/sparse_system.h"

namespace quatrain::groth16 {

/// Vectors over the wires for which, in every row, the sum of (A x)(B y) over the products is C t. A witness z is the
/// case of one product with x = y = t = z. That is hard to find, but this is linear in each vector.
template <typename Fr> struct RelaxedWitness {
  struct Product {
    std::vector<Fr> x, y;
  };
  /// The first is wholly random.
  std::vector<Product> products;
  std::vector<Fr> t;
};

/// Draws the first product and t. Then `pairs` products with a random y, and as many with a random x, cancel the rows'
/// errors: their other halves, and a change to t, are the unknowns of a linear system. Nothing if it is not solved.
template <typename Fr> std::optional<RelaxedWitness<Fr>> drawRelaxedWitness(const Circuit &circuit, size_t pairs) {
  using System = SparseSystem<Fr>;
  size_t wires = circuit.shape().wires, slots = 2 * pairs + 1;
  auto random = [&] { return randomWeights<Fr>(wires); };
  RelaxedWitness<Fr> witness{{{random(), random()}}, random()};
  for (size_t pair = 0; pair < pairs; ++pair) {
    witness.products.push_back({std::vector<Fr>(wires), random()});
    witness.products.push_back({random(), std::vector<Fr>(wires)});
  }

  // A wire's unknowns are its place in t, and then in each later product.
  System system(wires * slots);
  forEachConstraint<Fr>(circuit, [&](const Constraint<Fr> &constraint) {
    const auto &[a, b, c] = constraint;
    std::vector<typename System::Entry> entries;
    auto addUnknowns = [&](size_t slot, const Combination<Fr> &side, const Fr &factor) {
      if (!factor.isZero())
        for (const auto &[wire, coefficient] : side)
          entries.push_back({wire * slots + slot, coefficient * factor});
    };
    addUnknowns(0, c, -Fr::one());
    for (size_t slot = 1; slot < slots; slot += 2) {
      addUnknowns(slot, a, valueOf(b, witness.products[slot].y));
      addUnknowns(slot + 1, b, valueOf(a, witness.products[slot + 1].x));
    }
    std::ranges::sort(entries, {}, &System::Entry::unknown);
    const auto &[x, y] = witness.products[0];
    system.add(std::move(entries), valueOf(c, witness.t) - valueOf(a, x) * valueOf(b, y));
  });

  std::optional<std::vector<Fr>> solution = std::move(system).solve();
  if (!solution)
    return std::nullopt;
  for (size_t wire = 0; wire < wires; ++wire) {
    const Fr *values = &(*solution)[wire * slots];
    witness.t[wire] += values[0];
    for (size_t slot = 1; slot < slots; slot += 2) {
      witness.products[slot].x[wire] = values[slot];
      witness.products[slot + 1].y[wire] = values[slot + 1];
    }
  }
  return witness;
}

} // namespace quatrain::groth16
