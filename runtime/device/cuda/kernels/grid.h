// What every kernel uses. The tests' emulation gives its own meaning to the part for nvcc, and to CUDA's own names.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
/// Starts the body of a kernel, which finds its arguments in `job`. The compiler keeps to the registers that let
/// `blocks` of them share a multiprocessor.
#define QUATRAIN_KERNEL(Launch, blocks)                                                                                \
  extern "C" __global__ void __launch_bounds__(Launch::threads, blocks) run##Launch(const __grid_constant__ Launch job)

#define QUATRAIN_PTX_SUM(opcode, out, a, b) asm volatile(opcode " %0, %1, %2;" : "=r"(out) : "r"(a), "r"(b))
#define QUATRAIN_PTX_PRODUCT(opcode, out, a, b, c)                                                                     \
  asm volatile(opcode " %0, %1, %2, %3;" : "=r"(out) : "r"(a), "r"(b), "r"(c))

namespace quatrain::cuda {

/// The card has it in a register that no operand names.
struct CarryFlag {};

/// As many bytes as the launch asked for.
template <typename T> __device__ T *sharedMemory() {
  extern __shared__ uint4 sharedQuads[];
  return reinterpret_cast<T *>(sharedQuads);
}

__device__ inline uint4 *quadsAt(const void *global) { return static_cast<uint4 *>(const_cast<void *>(global)); }

} // namespace quatrain::cuda
#endif

namespace quatrain::cuda {

constexpr unsigned warpLanes = 32, wholeWarp = 0xffffffff;

__device__ inline size_t threadNumber() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

/// `std::bit_cast`, which crashes nvcc on an aggregate.
template <typename To, typename From> __device__ __forceinline__ To sameBits(const From &from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(&to, &from, sizeof(To));
  return to;
}

/// Quad `q` of the item is `quads[q * stride]`.
template <typename T> __device__ __forceinline__ T gather(const uint4 *quads, size_t stride) {
  static_assert(sizeof(T) % sizeof(uint4) == 0);
  uint64_t words[sizeof(T) / 8];
#pragma unroll
  for (size_t q = 0; q < sizeof(T) / sizeof(uint4); ++q) {
    uint4 quad = quads[q * stride];
    words[2 * q] = quad.x | uint64_t{quad.y} << 32;
    words[2 * q + 1] = quad.z | uint64_t{quad.w} << 32;
  }
  return sameBits<T>(words);
}

template <typename T> __device__ __forceinline__ void scatter(uint4 *quads, size_t stride, const T &item) {
  struct Words {
    uint64_t at[sizeof(T) / 8];
  };
  Words words = sameBits<Words>(item);
#pragma unroll
  for (size_t q = 0; q < sizeof(T) / sizeof(uint4); ++q) {
    uint64_t low = words.at[2 * q], high = words.at[2 * q + 1];
    quads[q * stride] = uint4{uint32_t(low), uint32_t(low >> 32), uint32_t(high), uint32_t(high >> 32)};
  }
}

/// An item of an array in global memory, 16 bytes at a time.
template <typename T> __device__ __forceinline__ T load(const void *items, size_t index) {
  return gather<T>(quadsAt(items) + index * (sizeof(T) / sizeof(uint4)), 1);
}

template <typename T> __device__ __forceinline__ void store(void *items, size_t index, const T &item) {
  scatter(quadsAt(items) + index * (sizeof(T) / sizeof(uint4)), 1, item);
}

} // namespace quatrain::cuda
