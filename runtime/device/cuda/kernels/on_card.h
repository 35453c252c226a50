// The fields and groups of runtime/crypto/math, with the same layout and formulas, over carry chains.
#pragma once

#include "runtime/crypto/math/curves.h"
#include "runtime/device/cuda/kernels/chains.h"

namespace quatrain::cuda {

/// Products are inlined only where time is spent, since each is hundreds of instructions.
enum class Products { Inlined, Called };

template <typename Prime, Products products> struct CardPrime {
  static constexpr auto modulus = Prime::modulus;
  static constexpr size_t words = 2 * modulus.size();
  /// Several such elements do not fit in registers, so they stay in memory and every operation is a call.
  static constexpr bool isWide = words > 12;
  using Integer = math::Limbs<words / 2>;

  struct Arithmetic {
    __device__ __forceinline__ static Integer add(const Integer &a, const Integer &b) { return perform<sum>(a, b); }
    __device__ __forceinline__ static Integer subtract(const Integer &a, const Integer &b) {
      return perform<difference>(a, b);
    }
    __device__ __forceinline__ static Integer multiply(const Integer &a, const Integer &b) {
      if constexpr (isWide || products == Products::Inlined)
        return perform<product>(a, b);
      else
        return productInRegisters(a, b);
    }
  };

private:
  /// By shifts, since `sameBits` would read a value in memory a byte at a time.
  __device__ __forceinline__ static Words<words> split(const Integer &value) {
    Words<words> halves;
#pragma unroll
    for (size_t i = 0; i < words; ++i)
      halves[i] = uint32_t(value[i / 2] >> 32 * (i % 2));
    return halves;
  }
  __device__ __forceinline__ static Integer join(const Words<words> &value) { return sameBits<Integer>(value); }
  __device__ __forceinline__ static Words<words> modulusWords() {
    constexpr Integer copy = modulus;
    return split(copy);
  }

  __device__ __forceinline__ static Integer sum(const Integer &a, const Integer &b) {
    return join(belowModulus(sumOf(split(a), split(b)), modulusWords()));
  }
  __device__ __forceinline__ static Integer difference(const Integer &a, const Integer &b) {
    return join(differenceOf(split(a), split(b), modulusWords()));
  }
  __device__ __forceinline__ static Integer product(const Integer &a, const Integer &b) {
    return join(montgomeryProduct(split(a), b, modulusWords(), uint32_t(math::Fp<Prime>::negatedInverse)));
  }

  [[gnu::noinline]] __device__ static Integer productInRegisters(Integer a, Integer b) { return product(a, b); }
  template <auto Operation> [[gnu::noinline]] __device__ static Integer inMemory(const Integer &a, const Integer &b) {
    return Operation(a, b);
  }
  template <auto Operation> __device__ __forceinline__ static Integer perform(const Integer &a, const Integer &b) {
    if constexpr (isWide)
      return inMemory<Operation>(a, b);
    else
      return Operation(a, b);
  }
};

template <typename F, Products products> struct Moved;
template <typename Prime, Products products> struct Moved<math::Fp<Prime>, products> {
  using Type = math::Fp<CardPrime<Prime, products>>;
  static constexpr Type from(const math::Fp<Prime> &value) { return {value.montgomery}; }
};
template <typename Base, int NonResidue, Products products> struct Moved<math::Fp2<Base, NonResidue>, products> {
  using Part = Moved<Base, products>;
  using Type = math::Fp2<typename Part::Type, NonResidue>;
  static constexpr Type from(const math::Fp2<Base, NonResidue> &value) {
    return {Part::from(value.c0), Part::from(value.c1)};
  }
};

template <typename F, Products products = Products::Called> using CardField = typename Moved<F, products>::Type;

template <typename G, Products products = Products::Called> struct CardGroup {
  using Field = CardField<typename G::Field, products>;
  using Scalar = CardField<typename G::Scalar>;
  static constexpr Field a = Moved<typename G::Field, products>::from(G::a);
};

} // namespace quatrain::cuda
