// Field elements beside GMP's integers, for the tests of runtime/crypto/math.
#pragma once

#include "runtime/core/parallel.h"
#include "runtime/crypto/math/curves.h"

#include <gmpxx.h>

#include <random>

namespace quatrain::test {

template <size_t N> mpz_class toGmp(const math::Limbs<N> &integer) {
  mpz_class value;
  mpz_import(value.get_mpz_t(), N, -1, 8, 0, 0, integer.data());
  return value;
}

template <typename Prime> mpz_class toGmp(const math::Fp<Prime> &element) { return toGmp(element.toInteger()); }

/// The integer, reduced by GMP.
template <typename F> typename F::Integer reduced(mpz_class value) {
  mpz_mod(value.get_mpz_t(), value.get_mpz_t(), toGmp(F::modulus).get_mpz_t());
  typename F::Integer integer{};
  mpz_export(integer.data(), nullptr, -1, 8, 0, 0, value.get_mpz_t());
  return integer;
}

template <typename F> F fromGmp(const mpz_class &value) { return F::fromInteger(reduced<F>(value)); }

template <typename F> std::vector<F> randomElements(size_t count, uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<F> elements(count);
  for (F &element : elements) {
    typename F::Integer integer;
    std::ranges::generate(integer, std::ref(random));
    element = F::fromInteger(integer);
  }
  return elements;
}

/// Runs `check` once with each set of instructions that this CPU has.
inline void onEachInstructionSet(const std::function<void(int)> &check) {
  math::Instructions chosen = math::instructions;
  for (int level = 0; level <= int(math::bestInstructions()); ++level) {
    math::instructions = math::Instructions(level);
    check(level);
  }
  math::instructions = chosen;
}

} // namespace quatrain::test
