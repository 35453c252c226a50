// Groups digits by bucket, on any curve: a counting sort.
#include "runtime/device/cuda/kernels/grid.h"
#include "runtime/device/cuda/kernels/proof_launches.h"

namespace quatrain::cuda {
namespace {

/// Adds 1 to the counter of the digit's bucket, and gives what it held. The lanes of a warp that share a bucket make
/// one addition between them, since most of a witness may fall in one. Every lane must call it.
__device__ uint32_t takePlace(uint32_t *counters, uint32_t digit) {
  uint32_t bucket = digit >> 1, lane = threadIdx.x % warpLanes, first = 0;
  uint32_t peers = __match_any_sync(wholeWarp, bucket), leader = __ffs(peers) - 1;
  if (lane == leader && digit != nothing)
    first = atomicAdd(&counters[bucket], uint32_t(__popc(peers)));
  return __shfl_sync(wholeWarp, first, leader) + __popc(peers & ((1U << lane) - 1));
}

} // namespace

QUATRAIN_KERNEL(CountDigits, 4) {
  size_t index = threadNumber();
  takePlace(job.sizes, index < job.count ? job.digits[index] : nothing);
}

QUATRAIN_KERNEL(PlaceBuckets, 4) {
  constexpr unsigned threads = PlaceBuckets::threads;
  uint32_t *sums = sharedMemory<uint32_t>();
  size_t index = threadNumber();
  uint32_t size = index < job.count ? job.sizes[index] : 0, upToHere = size;
  for (unsigned reach = 1; reach < threads; reach *= 2) {
    sums[threadIdx.x] = upToHere;
    __syncthreads();
    if (threadIdx.x >= reach)
      upToHere += sums[threadIdx.x - reach];
    __syncthreads();
  }
  if (threadIdx.x == threads - 1)
    sums[0] = atomicAdd(job.total, upToHere);
  __syncthreads();
  if (index < job.count)
    job.sizes[index] = sums[0] + upToHere - size;
}

// Blocks start in order, so those that run together share a window, whose counters and ranges stay in the cache.
QUATRAIN_KERNEL(SortDigits, 4) {
  size_t index = threadNumber();
  uint32_t digit = index < job.count ? job.digits[index] : nothing, place = takePlace(job.starts, digit);
  if (digit == nothing)
    return;
  uint32_t row = uint32_t(index) / job.rowLength, base = uint32_t(index) % job.rowLength;
  uint32_t copy = row % job.windows / job.windowsPerCopy;
  job.entries[place] = {digit >> 1, (copy * job.copyStride + base) << 1 | (digit & 1)};
}

} // namespace quatrain::cuda
