// What each instruction set gives the CPU's ring.
#pragma once

#include "runtime/crypto/lattice/ring.h"
#include "runtime/crypto/lattice/transform.h"

namespace quatrain::lattice {

/// The most places of one call of `sum`.
constexpr size_t sumChunk = 2048;

struct PrimeTables {
  uint32_t degree;
  Modulus modulus;
  /// Laid out as `Roots`, each in the form that the kernels' `rootForm` gives.
  const uint64_t *forward, *inverse;
};

/// As `RowOp` describes them. Only pointers cross this interface, so that no library code is compiled for an
/// instruction set that the CPU may lack.
struct Kernels {
  uint64_t (*rootForm)(int64_t centred);
  void (*forward)(const PrimeTables &tables, uint64_t *out, const uint64_t *row, uint64_t from);
  /// `scalar` includes the inverse of the degree.
  void (*inverse)(const PrimeTables &tables, uint64_t *out, const uint64_t *row, uint64_t scalar);
  /// Writes the places from `first` on to the start of `out`, and of `twin` if there is one.
  void (*sum)(const Modulus &modulus, const Term *terms, size_t termCount, size_t first, size_t count, uint64_t *out,
              uint64_t *twin);
  void (*overflow)(const Modulus *moduli, const Term *terms, size_t termCount, size_t count, uint64_t *out);
};

extern const Kernels portableKernels, avx2Kernels, avx512Kernels;

} // namespace quatrain::lattice
