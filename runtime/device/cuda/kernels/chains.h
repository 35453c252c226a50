// Modular sums and Montgomery products of 32-bit words, by PTX's carry chains.
#pragma once

#include "runtime/device/cuda/kernels/grid.h"

#include <array>

namespace quatrain::cuda {

/// One list of instructions: nvcc assembles each opcode's text, and the emulation interprets it.
struct Chain : CarryFlag {
#define QUATRAIN_SUM(name, opcode)                                                                                     \
  __device__ __forceinline__ uint32_t name(uint32_t a, uint32_t b) {                                                   \
    uint32_t out;                                                                                                      \
    QUATRAIN_PTX_SUM(opcode, out, a, b);                                                                               \
    return out;                                                                                                        \
  }
#define QUATRAIN_PRODUCT(name, opcode)                                                                                 \
  __device__ __forceinline__ uint32_t name(uint32_t a, uint32_t b, uint32_t addend) {                                  \
    uint32_t out;                                                                                                      \
    QUATRAIN_PTX_PRODUCT(opcode, out, a, b, addend);                                                                   \
    return out;                                                                                                        \
  }
  QUATRAIN_SUM(addFirst, "add.cc.u32")
  QUATRAIN_SUM(addNext, "addc.cc.u32")
  QUATRAIN_SUM(addLast, "addc.u32")
  QUATRAIN_SUM(subtractFirst, "sub.cc.u32")
  QUATRAIN_SUM(subtractNext, "subc.cc.u32")
  QUATRAIN_SUM(subtractLast, "subc.u32")
  QUATRAIN_PRODUCT(lowFirst, "mad.lo.cc.u32")
  QUATRAIN_PRODUCT(lowNext, "madc.lo.cc.u32")
  QUATRAIN_PRODUCT(highNext, "madc.hi.cc.u32")
#undef QUATRAIN_SUM
#undef QUATRAIN_PRODUCT
};

template <size_t N> using Words = std::array<uint32_t, N>;

template <size_t N> __device__ __forceinline__ Words<N> sumOf(Words<N> a, const Words<N> &b) {
  Chain chain;
#pragma unroll
  for (size_t i = 0; i < N; ++i)
    a[i] = i == 0 ? chain.addFirst(a[i], b[i]) : chain.addNext(a[i], b[i]);
  return a;
}

/// Gives all ones if it borrows, and else 0.
template <size_t N> __device__ __forceinline__ uint32_t subtractFrom(Words<N> &a, const Words<N> &b) {
  Chain chain;
#pragma unroll
  for (size_t i = 0; i < N; ++i)
    a[i] = i == 0 ? chain.subtractFirst(a[i], b[i]) : chain.subtractNext(a[i], b[i]);
  return chain.subtractLast(0, 0);
}

/// For a value below twice the modulus.
template <size_t N> __device__ __forceinline__ Words<N> belowModulus(const Words<N> &value, const Words<N> &modulus) {
  Words<N> reduced = value;
  bool wasBelow = subtractFrom(reduced, modulus);
#pragma unroll
  for (size_t i = 0; i < N; ++i)
    reduced[i] = wasBelow ? value[i] : reduced[i];
  return reduced;
}

template <size_t N> __device__ __forceinline__ Words<N> differenceOf(Words<N> a, const Words<N> &b, Words<N> modulus) {
  uint32_t mask = subtractFrom(a, b);
#pragma unroll
  for (size_t i = 0; i < N; ++i)
    modulus[i] &= mask;
  return sumOf(a, modulus);
}

/// Adds `x` times every other word of `y`, from word `First`, and leaves the carry in the chain. Each product lands
/// on an aligned pair of registers, so that its two halves assemble into one instruction.
template <size_t First, bool TakesCarry = false, size_t N>
__device__ __forceinline__ void addHalfRow(Chain &chain, Words<N> &total, uint32_t x, const Words<N> &y) {
#pragma unroll
  for (size_t j = 0; j < N; j += 2) {
    total[j] = j == 0 && !TakesCarry ? chain.lowFirst(y[j + First], x, total[j]) //
                                     : chain.lowNext(y[j + First], x, total[j]);
    total[j + 1] = chain.highNext(y[j + First], x, total[j + 1]);
  }
}

/// The total, `even + 2^32 odd`, ends in a zero word. This drops that word, and adds `a * x` and the multiple of the
/// modulus that gives it a new one. The two arrays change roles. The total stays below 2^33 times the modulus, whose
/// top bit is clear, so the upper array never overflows.
template <size_t N>
__device__ __forceinline__ void addRow(Words<N> &even, Words<N> &odd, const Words<N> &a, uint32_t x,
                                       const Words<N> &modulus, uint32_t negatedInverse) {
  Words<N> &lower = odd, &upper = even;
  Chain chain;
  lower[0] = chain.addFirst(odd[0], even[1]);
#pragma unroll
  for (size_t j = 0; j < N; ++j)
    upper[j] = j + 2 < N ? even[j + 2] : 0;
  addHalfRow<1, true>(chain, upper, x, a);
  addHalfRow<0>(chain, lower, x, a);
  upper[N - 1] = chain.addLast(upper[N - 1], 0);
  uint32_t multiple = lower[0] * negatedInverse;
  addHalfRow<1>(chain, upper, multiple, modulus);
  addHalfRow<0>(chain, lower, multiple, modulus);
  upper[N - 1] = chain.addLast(upper[N - 1], 0);
}

/// As `math::montgomeryRows`, but reduced. Past twelve words the loop stays rolled, and reads `b` from memory.
template <size_t N>
__device__ __forceinline__ Words<N> montgomeryProduct(const Words<N> &a, const std::array<uint64_t, N / 2> &b,
                                                      const Words<N> &modulus, uint32_t negatedInverse) {
  constexpr int unrolled = N <= 12 ? N / 2 : 1;
  Words<N> even{}, odd{}, shifted{};
#pragma unroll unrolled
  for (size_t i = 0; i < N / 2; ++i) {
    addRow(even, odd, a, uint32_t(b[i]), modulus, negatedInverse);
    addRow(odd, even, a, uint32_t(b[i] >> 32), modulus, negatedInverse);
  }
#pragma unroll
  for (size_t j = 0; j + 1 < N; ++j)
    shifted[j] = even[j + 1];
  return belowModulus(sumOf(odd, shifted), modulus);
}

} // namespace quatrain::cuda
