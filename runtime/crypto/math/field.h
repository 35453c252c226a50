// Prime fields and their quadratic extensions.
#pragma once

#include "runtime/crypto/math/montgomery.h"

#include <optional>

namespace quatrain::math {

template <typename F, size_t N> constexpr F power(const F &base, const Limbs<N> &exponent) {
  std::array<F, 16> small{F::one()};
  for (size_t i = 1; i < small.size(); ++i)
    small[i] = small[i - 1] * base;
  F result = F::one();
#ifdef __CUDACC__
  // nvcc silently compiles `std::bit_width` to 0.
  size_t digit = 16 * N;
#else
  size_t digit = (bitLength(exponent) + 3) / 4;
#endif
  while (digit-- > 0)
    result = result.squared().squared().squared().squared() * small[bitsAt(exponent, 4 * digit, 4)];
  return result;
}

/// An element in Montgomery form, always below the modulus: the layout of a `.zkey`. `Prime::modulus` is `Limbs` whose
/// top bit is clear. A GPU's primes bring an `Arithmetic` of their own, and its kernels may call what is `constexpr`
/// here and in point.h. They have no address for a constant, so each is copied first. On x86-64,
/// sums, products and inverses in four words have no branch on an element. Nothing else here is constant time.
template <typename Prime> struct Fp {
  static constexpr auto modulus = Prime::modulus;
  static constexpr size_t words = modulus.size();
  static constexpr unsigned bits = bitLength(modulus);
  static constexpr bool hasOwnArithmetic = requires { typename Prime::Arithmetic; };
  using Integer = Limbs<words>;

  Integer montgomery;

  static constexpr Fp zero() { return {}; }
  static constexpr Fp one() {
    constexpr Fp copy{radix};
    return copy;
  }
  /// Reduces any integer.
  static constexpr Fp fromInteger(const Integer &value) {
    constexpr Fp copy{radixSquared};
    return copy * Fp{value};
  }
  static constexpr Fp fromSmall(uint64_t value) { return fromInteger({value}); }
  static constexpr Fp fromHex(std::string_view digits) { return fromInteger(math::fromHex<words>(digits)); }
  /// Nothing if the integer is not below the modulus.
  static std::optional<Fp> fromCanonical(const Integer &value) {
    return isLess(value, modulus) ? std::optional(fromInteger(value)) : std::nullopt;
  }
  constexpr Integer toInteger() const { return (*this * Fp{{1}}).montgomery; }

  /// For one read from a file.
  constexpr bool isReduced() const { return isLess(montgomery, modulus); }
  constexpr bool isZero() const { return math::isZero(montgomery); }
  constexpr bool operator==(const Fp &) const = default;

  friend constexpr Fp operator+(Fp a, const Fp &b) {
    if constexpr (hasOwnArithmetic) {
      return {Prime::Arithmetic::add(a.montgomery, b.montgomery)};
    } else {
      addTo(a.montgomery, b.montgomery);
      return {belowModulus(a.montgomery)};
    }
  }
  friend constexpr Fp operator-(Fp a, const Fp &b) {
    if constexpr (hasOwnArithmetic) {
      return {Prime::Arithmetic::subtract(a.montgomery, b.montgomery)};
    } else {
      uint64_t mask = -uint64_t{subtractFrom(a.montgomery, b.montgomery)};
      Integer correction = modulus;
      for (uint64_t &word : correction)
        word &= mask;
      addTo(a.montgomery, correction);
      return a;
    }
  }
  friend constexpr Fp operator*(const Fp &a, const Fp &b) {
    if constexpr (hasOwnArithmetic) {
      return {Prime::Arithmetic::multiply(a.montgomery, b.montgomery)};
    } else {
#ifdef QUATRAIN_ADX
      if (!std::is_constant_evaluated() && instructions != Instructions::Portable)
        return multiplyOutOfLine<addRowAdx<words>>(a, b);
#endif
      return multiplyOutOfLine<addRow<words>>(a, b);
    }
  }
  constexpr Fp operator-() const { return zero() - *this; }
  constexpr Fp &operator+=(const Fp &other) { return *this = *this + other; }
  constexpr Fp &operator-=(const Fp &other) { return *this = *this - other; }
  constexpr Fp &operator*=(const Fp &other) { return *this = *this * other; }
  constexpr Fp doubled() const { return *this + *this; }
  constexpr Fp squared() const { return *this * *this; }

  /// With no branch, for a condition that cannot be predicted.
  [[gnu::always_inline]] constexpr Fp negatedIf(bool condition) const {
    return {choose(condition, (-*this).montgomery, montgomery)};
  }

  /// The product, inlined, for a loop that has chosen its instructions.
  template <auto AddRow> [[gnu::always_inline]] static constexpr Fp multiply(const Fp &a, const Fp &b) {
    return {belowModulus(montgomeryRows<words, AddRow>(a.montgomery, b.montgomery, modulus, negatedInverse))};
  }

  /// That of 0 is 0.
  constexpr Fp inverse() const {
    constexpr Integer exponent = [] {
      Integer lessTwo = modulus;
      subtractFrom(lessTwo, Integer{2});
      return lessTwo;
    }();
    return power(*this, exponent);
  }

  static constexpr uint64_t negatedInverse = [] {
    uint64_t inverse = 1;
    for (int step = 0; step < 6; ++step)
      inverse *= 2 - modulus[0] * inverse;
    return -inverse;
  }();

private:
  [[gnu::always_inline]] static constexpr Integer choose(bool condition, const Integer &ifTrue, Integer ifFalse) {
#if defined(__x86_64__) && !defined(__CUDACC__)
    // Whatever hint it gets, a compiler turns some choices into branches, and Ginger's verifier must have none.
    if constexpr (words == 4) {
      if (!std::is_constant_evaluated()) {
        asm("test %8, %8; cmovnz %4, %0; cmovnz %5, %1; cmovnz %6, %2; cmovnz %7, %3"
            : "+&r"(ifFalse[0]), "+&r"(ifFalse[1]), "+&r"(ifFalse[2]), "+&r"(ifFalse[3])
            : "r"(ifTrue[0]), "r"(ifTrue[1]), "r"(ifTrue[2]), "r"(ifTrue[3]), "r"(condition)
            : "cc");
        return ifFalse;
      }
    }
#endif
    for (size_t i = 0; i < words; ++i) {
      uint64_t a = ifTrue[i], b = ifFalse[i];
      ifFalse[i] = __builtin_expect_with_probability(condition, true, 0.5) ? a : b;
    }
    return ifFalse;
  }

  [[gnu::always_inline]] static constexpr Integer belowModulus(const Integer &value) {
    Integer reduced = value;
    bool wasBelow = subtractFrom(reduced, modulus);
    return choose(wasBelow, value, reduced);
  }

  template <auto AddRow> [[gnu::noinline]] static constexpr Fp multiplyOutOfLine(const Fp &a, const Fp &b) {
    return multiply<AddRow>(a, b);
  }

  static constexpr Integer timesRadix(Integer value) {
    for (size_t bit = 0; bit < 64 * words; ++bit) {
      addTo(value, Integer(value));
      value = belowModulus(value);
    }
    return value;
  }
  static constexpr Integer radix = timesRadix({1}), radixSquared = timesRadix(radix);
};

/// `c0 + c1 * u`, where u^2 is `NonResidue`: -1, or a small positive number.
template <typename BaseField, int NonResidue> struct Fp2 {
  using Base = BaseField;
  Base c0, c1;

  static constexpr Fp2 zero() { return {}; }
  static constexpr Fp2 one() { return {Base::one(), {}}; }
  constexpr bool isReduced() const { return c0.isReduced() && c1.isReduced(); }
  constexpr bool isZero() const { return c0.isZero() && c1.isZero(); }
  constexpr bool operator==(const Fp2 &) const = default;

  /// `a + u^2 * b`.
  static constexpr Base addNonResidueTimes(Base a, Base b) {
    if constexpr (NonResidue == -1)
      a -= b;
    for (int rest = NonResidue; rest > 0; rest /= 2, b = b.doubled())
      if (rest % 2)
        a += b;
    return a;
  }

  friend constexpr Fp2 operator+(const Fp2 &a, const Fp2 &b) { return {a.c0 + b.c0, a.c1 + b.c1}; }
  friend constexpr Fp2 operator-(const Fp2 &a, const Fp2 &b) { return {a.c0 - b.c0, a.c1 - b.c1}; }
  friend constexpr Fp2 operator*(const Fp2 &a, const Base &b) { return {a.c0 * b, a.c1 * b}; }
  friend constexpr Fp2 operator*(const Fp2 &a, const Fp2 &b) {
    return fromKaratsuba(a.c0 * b.c0, a.c1 * b.c1, (a.c0 + a.c1) * (b.c0 + b.c1));
  }
  /// From the products of the low parts, of the high parts, and of their sums.
  static constexpr Fp2 fromKaratsuba(const Base &low, const Base &high, const Base &sums) {
    return {addNonResidueTimes(low, high), sums - low - high};
  }
  constexpr Fp2 operator-() const { return {-c0, -c1}; }
  constexpr Fp2 &operator+=(const Fp2 &other) { return *this = *this + other; }
  constexpr Fp2 &operator-=(const Fp2 &other) { return *this = *this - other; }
  constexpr Fp2 &operator*=(const Fp2 &other) { return *this = *this * other; }
  constexpr Fp2 doubled() const { return *this + *this; }
  constexpr Fp2 squared() const {
    if constexpr (NonResidue == -1)
      return {(c0 + c1) * (c0 - c1), (c0 * c1).doubled()};
    else
      return *this * *this;
  }
  [[gnu::always_inline]] constexpr Fp2 negatedIf(bool condition) const {
    return {c0.negatedIf(condition), c1.negatedIf(condition)};
  }
  constexpr Fp2 conjugate() const { return {c0, -c1}; }
  constexpr Fp2 inverse() const { return conjugate() * addNonResidueTimes(c0.squared(), -c1.squared()).inverse(); }
};

} // namespace quatrain::math
