// The arguments of the kernels for `lattice::Ring`. Each takes a batch of operations of one kind.
#pragma once

#include "model/modulus.h"
#include "runtime/device/cuda/kernels/launch.h"

namespace quatrain::cuda {

/// A root, and 2^64 times it over the prime, for Shoup's product.
struct alignas(16) Root {
  uint64_t value, quotient;
};

/// As `lattice::Term`.
struct RowTerm {
  const uint64_t *row, *twin, *factor;
  uint64_t scalar;
};

/// As `lattice::RowOp`, with its terms in the batch's list. An inverse transform's scalar includes 1 / degree.
struct RowWork {
  uint64_t *out, *twin;
  const Root *roots;
  uint32_t firstTerm, termCount, prime, from, galois;
};

struct RowBatch {
  const RowWork *ops;
  const RowTerm *terms;
  const lattice::Modulus *moduli;
  uint32_t logDegree;
};

/// A block takes the levels from `low` to `low + levels` of a tile of 2^tileLog words. Only the first pass reads the
/// term's row.
struct TransformRows {
  QUATRAIN_LAUNCH(TransformRows, 256);
  RowBatch batch;
  uint32_t tileLog, low, levels;
  bool isForward, isFirstPass;
};

/// These have a thread for each word of each result. No degree is below a block's threads.
struct SumRows {
  QUATRAIN_LAUNCH(SumRows, 128);
  RowBatch batch;
};

struct FindOverflows {
  QUATRAIN_LAUNCH(FindOverflows, 128);
  RowBatch batch;
};

} // namespace quatrain::cuda
