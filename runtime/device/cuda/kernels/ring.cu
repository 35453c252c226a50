// Transforms and sums of the rows of an RNS ring. No branch and no address depends on a row's words.
#include "runtime/device/cuda/kernels/grid.h"
#include "runtime/device/cuda/kernels/ring_launches.h"

#include <cmath>

namespace quatrain::cuda {
namespace {

using lattice::Modulus;

__device__ uint64_t timesRoot(uint64_t word, Root root, const Modulus &modulus) {
  return modulus.add(word * root.value - __umul64hi(word, root.quotient) * modulus.value, 0);
}

__device__ uint32_t reversed(uint32_t index, uint32_t bits) { return __brev(index) >> (32 - bits); }

} // namespace

QUATRAIN_KERNEL(TransformRows, 4) {
  uint64_t *tile = sharedMemory<uint64_t>();
  uint32_t logDegree = job.batch.logDegree, tilesLog = logDegree - job.tileLog, size = 1U << job.tileLog;
  const RowWork op = job.batch.ops[blockIdx.x >> tilesLog];
  const RowTerm term = job.batch.terms[op.firstTerm];
  const Modulus modulus = job.batch.moduli[op.prime];
  uint32_t columnsLog = job.tileLog - job.levels, stripsLog = job.low - columnsLog;
  uint32_t number = blockIdx.x % (1U << tilesLog);
  uint32_t corner = number >> stripsLog << (job.low + job.levels) | number % (1U << stripsLog) << columnsLog;
  auto placeOf = [&](uint32_t at) { return corner | at >> columnsLog << job.low | at % (1U << columnsLog); };

  uint64_t from = job.batch.moduli[op.from].value, excess = modulus.reduce(from);
  for (uint32_t at = threadIdx.x; at < size; at += TransformRows::threads) {
    uint64_t word = (job.isFirstPass ? term.row : op.out)[placeOf(at)];
    if (job.isFirstPass && job.isForward)
      word = modulus.subtract(modulus.reduce(word), excess & -uint64_t(word > from / 2));
    else if (job.isFirstPass)
      word = modulus.multiply(word, term.scalar);
    tile[at] = word;
  }
  __syncthreads();
  for (uint32_t step = 0; step < job.levels; ++step) {
    uint32_t level = job.isForward ? job.levels - 1 - step : step, half = 1U << (columnsLog + level);
    for (uint32_t pair = threadIdx.x; pair < size / 2; pair += TransformRows::threads) {
      uint32_t at = pair + (pair & -half);
      Root root = op.roots[((1U << logDegree) | placeOf(at)) >> (job.low + level + 1)];
      uint64_t low = tile[at], high = job.isForward ? timesRoot(tile[at + half], root, modulus) : tile[at + half];
      uint64_t difference = modulus.subtract(low, high);
      tile[at] = modulus.add(low, high);
      tile[at + half] = job.isForward ? difference : timesRoot(difference, root, modulus);
    }
    __syncthreads();
  }
  for (uint32_t at = threadIdx.x; at < size; at += TransformRows::threads)
    op.out[placeOf(at)] = tile[at];
}

QUATRAIN_KERNEL(SumRows, 4) {
  // So many products, and a residue, are within what `Modulus::reduce` takes.
  constexpr uint32_t termsAtOnce = 1U << (60 - lattice::maxPrimeBits);
  uint32_t logDegree = job.batch.logDegree, degree = 1U << logDegree, place = threadNumber() % degree;
  const RowWork op = job.batch.ops[threadNumber() >> logDegree];
  const Modulus modulus = job.batch.moduli[op.prime];
  // An automorphism permutes aligned runs of places, so a warp still reads neighbours.
  uint32_t exponent = (2 * reversed(place, logDegree) + 1) * op.galois % (2 * degree);
  uint32_t source = reversed(exponent / 2, logDegree);
  uint64_t total = 0, twinTotal = 0;
  for (uint32_t first = 0; first < op.termCount; first += termsAtOnce) {
    Modulus::Wide sum = total, twinSum = twinTotal;
    uint32_t end = op.termCount - first < termsAtOnce ? op.termCount : first + termsAtOnce;
#pragma unroll 4
    for (uint32_t index = first; index < end; ++index) {
      const RowTerm term = job.batch.terms[op.firstTerm + index];
      Modulus::Wide factor = term.factor ? term.factor[source] : term.scalar;
      sum += factor * (term.row ? term.row[source] : 0);
      twinSum += factor * (term.twin ? term.twin[source] : 0);
    }
    total = modulus.reduce(sum);
    twinTotal = modulus.reduce(twinSum);
  }
  op.out[place] = total;
  if (op.twin)
    op.twin[place] = twinTotal;
}

QUATRAIN_KERNEL(FindOverflows, 4) {
  uint32_t place = threadNumber() % (1U << job.batch.logDegree);
  const RowWork op = job.batch.ops[threadNumber() >> job.batch.logDegree];
  double total = 0;
  for (uint32_t index = 0; index < op.termCount; ++index) {
    const RowTerm term = job.batch.terms[op.firstTerm + index];
    total = fma(double(term.row[place]), 1.0 / double(job.batch.moduli[term.scalar].value), total);
  }
  op.out[place] = uint64_t(rint(total));
}

} // namespace quatrain::cuda
