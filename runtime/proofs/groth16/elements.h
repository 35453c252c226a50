// Scalars and points as the stages handle them, on any curve.
#pragma once

#include "runtime/core/parallel.h"
#include "runtime/crypto/math/msm.h"
#include "runtime/proofs/groth16/circuit.h"
#include "runtime/proofs/groth16/proving_key.h"

namespace quatrain::groth16 {

using math::Affine;
using math::arrayPiece;
using math::inPieces;
using math::Multiples;
using math::Point;
using math::sumOfMultiples;

template <size_t N> mpz_class toNumber(const math::Limbs<N> &integer) { return fromLittleEndian(bytesOf(integer)); }

/// Nothing unless the number lies in 0..modulus.
template <typename F> std::optional<F> toElement(const mpz_class &number) {
  size_t words = mpz_size(number.get_mpz_t());
  if (number < 0 || words > F::words)
    return std::nullopt;
  typename F::Integer integer{};
  std::copy_n(mpz_limbs_read(number.get_mpz_t()), words, integer.begin());
  return F::fromCanonical(integer);
}

/// Uniform, but never 0.
template <typename Fr> Fr randomScalar() {
  for (Secret<Fr> drawn;;) {
    drawn.value = randomValue<Fr>();
    drawn.value.montgomery.back() >>= 64 * Fr::words - Fr::bits;
    if (drawn.value.isReduced() && !drawn.value.isZero())
      return drawn.value;
  }
}

/// A circuit's coefficient, in any of the forms of `Circuit::forEachTerm`, as an element.
template <typename Fr> struct ToCoefficient {
  Fr operator()(long value) {
    if (value == 1)
      return Fr::one();
    Fr magnitude = Fr::fromSmall(std::abs(value));
    return value < 0 ? -magnitude : magnitude;
  }
  Fr operator()(const mpz_class &value) {
    mpz_mod(reduced.get_mpz_t(), value.get_mpz_t(), prime.get_mpz_t());
    return *toElement<Fr>(reduced);
  }
  Fr operator()(std::string_view bytes) {
    std::optional<Fr> value = Fr::fromCanonical(load<typename Fr::Integer>(bytes.data()));
    if (!value)
      r1csFormat.refuse("a coefficient is not below the prime");
    return *value;
  }

  mpz_class prime = toNumber(Fr::modulus), reduced = 0;
};

/// `Circuit::forEachTerm`, with coefficients in the field.
template <typename Fr>
void forEachTerm(const Circuit &circuit, const std::function<void(Matrix, uint32_t, uint32_t, const Fr &)> &visit) {
  ToCoefficient<Fr> convert;
  circuit.forEachTerm(
      [&](Matrix matrix, uint32_t row, uint32_t wire, const auto &value) { visit(matrix, row, wire, convert(value)); });
}

/// As a key's header holds them.
template <typename C> struct HeaderPoints {
  Affine<typename C::G1> alpha, beta1;
  Affine<typename C::G2> beta2, gamma;
  Affine<typename C::G1> delta1;
  Affine<typename C::G2> delta2;
};

template <typename G> std::vector<Affine<G>> copyPoints(std::string_view bytes) {
  std::vector<Affine<G>> points(bytes.size() / sizeof(Affine<G>));
  bytes.copy(reinterpret_cast<char *>(points.data()), bytes.size());
  return points;
}

template <typename G> bool areOnCurve(std::string_view bytes) {
  for (size_t index = 0; index < bytes.size() / sizeof(Affine<G>); ++index) {
    if (!load<Affine<G>>(&bytes[index * sizeof(Affine<G>)]).isOnCurve())
      return false;
    if (index % arrayPiece == 0)
      Watch::checkpoint();
  }
  return true;
}

} // namespace quatrain::groth16
