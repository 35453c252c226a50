// The kernels of one scalar field, which QUATRAIN_SUBJECT names.
#include "runtime/device/cuda/kernels/on_card.h"
#include "runtime/device/cuda/kernels/proof_launches.h"

namespace quatrain::cuda {
namespace {

using Fr = CardField<math::QUATRAIN_SUBJECT, Products::Inlined>;
constexpr size_t halfWords = 2 * Fr::words;
constexpr int blocks = Fr::words == 4 ? 3 : 1;

__device__ __forceinline__ Fr toElement(const AnyElement &any) {
  Fr element;
#pragma unroll
  for (size_t i = 0; i < Fr::words; ++i)
    element.montgomery[i] = any.words[i];
  return element;
}

} // namespace

QUATRAIN_KERNEL(ExtendPowers, blocks) {
  if (size_t index = threadNumber(); index < job.count)
    store(job.table, job.count + index, load<Fr>(job.table, index) * toElement(job.factor));
}

QUATRAIN_KERNEL(TransformTile, blocks) {
  // A tile is 2^levels rows of neighbouring columns. Each quad of an element has a plane of shared memory to itself,
  // so that neighbouring threads use different banks.
  uint4 *tile = sharedMemory<uint4>();
  uint32_t size = 1U << job.tileLog, columnsLog = job.tileLog - job.levels, stripsLog = job.low - columnsLog;
  size_t strip = blockIdx.x & ((size_t{1} << stripsLog) - 1), inVector = (size_t{1} << job.logSize) - 1;
  size_t corner = size_t{blockIdx.x} >> stripsLog << (job.low + job.levels) | strip << columnsLog;
  auto placeOf = [&](uint32_t at) { return corner | size_t{at >> columnsLog} << job.low | at % (1U << columnsLog); };

  for (uint32_t at = threadIdx.x; at < size; at += TransformTile::threads) {
    Fr value = load<Fr>(job.values, placeOf(at));
    if (job.factors)
      value *= load<Fr>(job.factors, placeOf(at) & inVector);
    scatter(tile + at, size, value);
  }
  __syncthreads();
  for (uint32_t step = 0; step < job.levels; ++step) {
    uint32_t level = job.isToReversed ? job.levels - 1 - step : step, half = 1U << (columnsLog + level);
#pragma unroll 1
    for (uint32_t pair = threadIdx.x; pair < size / 2; pair += TransformTile::threads) {
      uint32_t at = pair + (pair & -half);
      Fr twiddle = load<Fr>(job.twiddles, (placeOf(at) & inVector) >> (job.low + level + 1));
      Fr low = gather<Fr>(tile + at, size), high = gather<Fr>(tile + at + half, size);
      if (job.isToReversed) {
        high *= twiddle;
        scatter(tile + at, size, low + high);
        scatter(tile + at + half, size, low - high);
      } else {
        scatter(tile + at, size, low + high);
        scatter(tile + at + half, size, (low - high) * twiddle);
      }
    }
    __syncthreads();
  }
  for (uint32_t at = threadIdx.x; at < size; at += TransformTile::threads)
    store(job.values, placeOf(at), gather<Fr>(tile + at, size));
}

QUATRAIN_KERNEL(AddTerms, blocks) {
  size_t index = threadNumber();
  if (index >= job.count)
    return;
  const uint32_t *entry = job.entries + index * (3 + halfWords);
  uint32_t matrix = entry[0], row = entry[1], wire = entry[2];
  Words<halfWords> words;
#pragma unroll
  for (size_t i = 0; i < halfWords; ++i)
    words[i] = entry[3 + i];
  Fr coefficient = sameBits<Fr>(words);
  constexpr Fr::Integer modulus = Fr::modulus;
  bool isReduced = subtractFrom(words, sameBits<Words<halfWords>>(modulus));
  if (matrix >= 2 || row >= job.domain || wire >= job.wireCount || !isReduced) {
    atomicOr(job.isMalformed, 1U);
    return;
  }
  // The coefficient's second Montgomery factor is the one that the wire's integer lacks.
  words = sameBits<Words<halfWords>>(coefficient * load<Fr>(job.wires, wire));
  unsigned long long *sums = job.sums + (size_t{matrix} * job.domain + row) * halfWords;
#pragma unroll
  for (size_t i = 0; i < halfWords; ++i)
    if (words[i] != 0)
      atomicAdd(sums + i, static_cast<unsigned long long>(words[i]));
}

QUATRAIN_KERNEL(ReduceSums, blocks) {
  size_t index = threadNumber();
  if (index >= job.count)
    return;
  auto sums = load<std::array<uint64_t, halfWords>>(job.sums, index);
  Words<halfWords> low;
  uint64_t carry = 0;
#pragma unroll
  for (size_t i = 0; i < halfWords; ++i) {
    // A key has fewer than 2^32 entries, so this does not overflow.
    carry += sums[i];
    low[i] = uint32_t(carry);
    carry >>= 32;
  }
  // A product's second factor may be any integer, and the carry's weight is the Montgomery radix.
  store(job.values, index, Fr::one() * sameBits<Fr>(low) + Fr::fromSmall(carry));
}

QUATRAIN_KERNEL(MultiplyRows, blocks) {
  if (size_t index = threadNumber(); index < job.count)
    store(job.c, index, load<Fr>(job.a, index) * load<Fr>(job.b, index));
}

QUATRAIN_KERNEL(FinishQuotient, blocks) {
  size_t index = threadNumber();
  if (index >= job.count)
    return;
  Fr product = load<Fr>(job.a, index) * load<Fr>(job.b, index) * toElement(job.scale);
  store(job.a, index, (product - load<Fr>(job.c, index)) * toElement(job.scaleAsInteger));
}

} // namespace quatrain::cuda
