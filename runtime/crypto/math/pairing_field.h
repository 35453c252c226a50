// The field in which a curve's pairings lie.
#pragma once

#include "runtime/crypto/math/pairing_parameters.h"

namespace quatrain::math {

/// `even + odd * w`, where each half is a polynomial in w^2 over Fq2.
template <typename Curve> struct PairingField {
  using Parameters = PairingParameters<Curve>;
  using Fq2 = typename Curve::Fq2;
  static constexpr size_t degree = Parameters::degree, halfDegree = degree / 2;
  using Half = std::array<Fq2, halfDegree>;

  Half even{}, odd{};

  static PairingField one() { return {{Fq2::one()}, {}}; }
  bool operator==(const PairingField &) const = default;

  Fq2 &coefficient(size_t exponent) { return (exponent % 2 ? odd : even)[exponent / 2]; }

  /// Adds `value * w^exponent`, for an exponent below twice the degree.
  void addTerm(const Fq2 &value, size_t exponent) {
    coefficient(exponent % degree) += exponent < degree ? value : times(value, Parameters::xi);
  }

  PairingField operator*(const PairingField &other) const {
    Half low = times(even, other.even), high = times(odd, other.odd);
    return {plus(low, timesWSquared(high)),
            minus(times(plus(even, odd), plus(other.even, other.odd)), plus(low, high))};
  }

  PairingField squared() const {
    Half cross = times(even, odd), mixed = times(plus(even, odd), plus(even, timesWSquared(odd)));
    return {minus(mixed, plus(cross, timesWSquared(cross))), plus(cross, cross)};
  }

  /// The power q^degree, which inverts a pairing.
  PairingField conjugate() const { return {even, minus({}, odd)}; }

  /// w^(exponent * (q - 1)), which lies in Fq2.
  static const Fq2 &frobeniusFactor(size_t exponent) {
    static const std::array<Fq2, degree> factors = [] {
      // The degree divides q - 1, so rounding down takes off the 1.
      auto quotient = Curve::Fq::modulus;
      Wide rest = 0;
      for (size_t i = quotient.size(); i-- > 0; rest %= degree) {
        rest = rest << 64 | quotient[i];
        quotient[i] = uint64_t(rest / degree);
      }
      std::array<Fq2, degree> powers{Fq2::one(), power(Parameters::xi, quotient)};
      for (size_t i = 2; i < degree; ++i)
        powers[i] = times(powers[i - 1], powers[1]);
      return powers;
    }();
    return factors[exponent];
  }

  /// The power q.
  PairingField frobenius() const {
    PairingField image = *this;
    for (size_t i = 0; i < degree; ++i)
      image.coefficient(i) = times(image.coefficient(i).conjugate(), frobeniusFactor(i));
    return image;
  }

  /// The product of the other conjugates over Fq2, divided by the norm.
  PairingField inverse() const {
    PairingField others = one(), image = *this;
    for (size_t i = 1; i < degree; ++i) {
      image = image.frobenius().frobenius();
      others = others * image;
    }
    return others * PairingField{{(*this * others).even[0].inverse()}, {}};
  }

private:
  // Out of line, since inlined products of wide fields take long to compile.
  [[gnu::noinline]] static Fq2 times(const Fq2 &a, const Fq2 &b) { return a * b; }

  [[gnu::noinline]] static Half plus(Half a, const Half &b) {
    for (size_t i = 0; i < halfDegree; ++i)
      a[i] += b[i];
    return a;
  }

  [[gnu::noinline]] static Half minus(Half a, const Half &b) {
    for (size_t i = 0; i < halfDegree; ++i)
      a[i] -= b[i];
    return a;
  }

  static Half timesWSquared(Half a) {
    std::rotate(a.begin(), a.end() - 1, a.end());
    a[0] = times(a[0], Parameters::xi);
    return a;
  }

  /// By Karatsuba's method, with one product for each pair of places.
  [[gnu::noinline]] static Half times(const Half &a, const Half &b) {
    Half diagonal, product;
    std::array<Fq2, degree> wide{};
    for (size_t i = 0; i < halfDegree; ++i) {
      diagonal[i] = times(a[i], b[i]);
      wide[2 * i] += diagonal[i];
      for (size_t j = 0; j < i; ++j)
        wide[i + j] += times(a[i] + a[j], b[i] + b[j]) - diagonal[i] - diagonal[j];
    }
    for (size_t i = 0; i < halfDegree; ++i)
      product[i] = i + 1 < halfDegree ? wide[i] + times(wide[i + halfDegree], Parameters::xi) : wide[i];
    return product;
  }
};

} // namespace quatrain::math
