// Micciancio and Peikert's trapdoors, with a gadget that works on CRT residues.
#pragma once

#include "model/ggh15/parameters.h"
#include "runtime/obfuscation/ggh15/matrix.h"

namespace quatrain::ggh15 {

/// A matrix modulo each factor.
using Residues = std::vector<Matrix>;

struct Trapdoor {
  static Trapdoor generate(const Parameters &parameters, const Workers &workers);

  /// A short `C` with `A * C = targets`. Each column is a spherical discrete Gaussian, whatever `R` is.
  Matrix preimages(const Residues &targets, const Workers &workers) const;

  Parameters parameters;
  /// `A = [U | G - U * R]`, for a uniform `U` and the gadget `G`.
  Residues a;
  Matrix r;
  /// The Cholesky factor of the covariance of a perturbation's upper part, given its lower part.
  Matrix spread;
};

} // namespace quatrain::ggh15
