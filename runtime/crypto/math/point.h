// Points of a short Weierstrass curve y^2 = x^3 + a x + b. A group `G` gives `Field`, `Scalar`, `a` and the
// generator's `x` and `y`; curves.h has them.
#pragma once

#include "runtime/crypto/math/arrays.h"

// On a GPU a call would move the sum out of its registers.
#ifdef __CUDACC__
#define QUATRAIN_ADDITION [[gnu::always_inline]] constexpr
#else
#define QUATRAIN_ADDITION [[gnu::noinline]] constexpr
#endif

namespace quatrain::math {

/// The layout of a `.zkey`: the point at infinity is all zeros.
template <typename G> struct Affine {
  using F = typename G::Field;
  F x, y;

  static constexpr Affine generator() { return {G::x, G::y}; }
  constexpr bool isInfinity() const { return x.isZero() && y.isZero(); }
  constexpr bool operator==(const Affine &) const = default;
  constexpr Affine operator-() const { return {x, -y}; }

  /// Whether the coordinates are reduced and name a point, perhaps outside the group.
  bool isOnCurve() const {
    static const F b = generator().excess();
    return x.isReduced() && y.isReduced() && (isInfinity() || excess() == b);
  }

private:
  F excess() const { return y.squared() - (x.squared() + G::a) * x; }
};

/// The point (x / zz, y / zzz), where zz^3 = zzz^2. The default is the point at infinity.
template <typename G> struct Point {
  using F = typename G::Field;
  F x{}, y{}, zz{}, zzz{};

  Point() = default;
  constexpr Point(const Affine<G> &point)
      : x(point.x), y(point.y), zz(point.isInfinity() ? F::zero() : F::one()), zzz(zz) {}

  constexpr bool isInfinity() const { return zz.isZero(); }

  Affine<G> toAffine() const {
    F inverse = (zz * zzz).inverse();
    return {x * zzz * inverse, y * zz * inverse};
  }

  /// For a point that is not at infinity, given the inverse of its `zzz`.
  constexpr Affine<G> toAffine(const F &inverse) const { return {x * (zz * inverse).squared(), y * inverse}; }

  Point operator-() const {
    Point negated = *this;
    negated.y = -y;
    return negated;
  }

  [[gnu::noinline]] constexpr Point doubled() const {
    F twiceY = y.doubled(), square = twiceY.squared(), cube = twiceY * square, scaledX = x * square;
    F slope = x.squared();
    slope += slope.doubled();
    if constexpr (constexpr F a = G::a; !a.isZero())
      slope += a * zz.squared();
    Point result;
    result.x = slope.squared() - scaledX.doubled();
    result.y = slope * (scaledX - result.x) - cube * y;
    result.zz = square * zz;
    result.zzz = cube * zzz;
    return result;
  }

  QUATRAIN_ADDITION Point &operator+=(const Affine<G> &other) {
    if (isInfinity() || other.isInfinity())
      return other.isInfinity() ? *this : *this = other;
    return addScaled(other.x * zz, other.y * zzz);
  }

  QUATRAIN_ADDITION Point &operator+=(Point other) {
    if (isInfinity() || other.isInfinity())
      return other.isInfinity() ? *this : *this = other;
    F otherX = other.x * zz, otherY = other.y * zzz;
    x *= other.zz;
    zz *= other.zz;
    y *= other.zzz;
    zzz *= other.zzz;
    return addScaled(otherX, otherY);
  }

  friend Point operator+(Point a, const Point &b) { return a += b; }
  friend Point operator-(Point a, const Point &b) { return a += -b; }

  template <size_t N> Point operator*(const Limbs<N> &scalar) const {
    std::array<Point, 16> multiples;
    for (size_t i = 1; i < multiples.size(); ++i)
      multiples[i] = multiples[i - 1] + *this;
    Point result;
    for (size_t digit = (bitLength(scalar) + 3) / 4; digit-- > 0;)
      result = result.doubled().doubled().doubled().doubled() + multiples[bitsAt(scalar, 4 * digit, 4)];
    return result;
  }
  Point operator*(const typename G::Scalar &scalar) const { return *this * scalar.toInteger(); }

  /// For a point on the curve.
  bool isInGroup() const { return (*this * G::Scalar::modulus).isInfinity(); }

private:
  /// Adds a point given over this one's denominators.
  QUATRAIN_ADDITION Point &addScaled(const F &otherX, const F &otherY) {
    F run = otherX - x, rise = otherY - y;
    // The call gets a copy, so that this point needs no address.
    if (run.isZero())
      return *this = rise.isZero() ? Point(*this).doubled() : Point();
    F square = run.squared(), cube = run * square, scaledX = x * square;
    x = rise.squared() - cube - scaledX.doubled();
    y = rise * (scaledX - x) - y * cube;
    zz *= square;
    zzz *= cube;
    return *this;
  }
};

/// Affine additions that share one inversion, at six products each.
template <typename G> class AdditionBatch {
public:
  using F = typename G::Field;

  explicit AdditionBatch(size_t capacity)
      : targets(capacity), rises(capacity), runs(capacity), xSums(capacity), scratch(capacity) {}

  /// `target += addend`, or `-=`, by the next `flush`. No target is used twice in a batch, nor read before it ends.
  [[gnu::always_inline]] void add(Affine<G> &target, const Affine<G> &addend, bool subtract = false) {
    if (addend.isInfinity())
      return;
    F y = addend.y.negatedIf(subtract);
    if (target.isInfinity()) {
      target = {addend.x, y};
      return;
    }
    F run = addend.x - target.x, rise = y - target.y;
    if (run.isZero()) [[unlikely]] {
      if (!rise.isZero() || y.isZero()) {
        target = {};
        return;
      }
      run = y.doubled();
      rise = target.x.squared();
      rise += rise.doubled() + G::a;
    }
    runs[size] = run;
    rises[size] = rise;
    xSums[size] = addend.x + target.x;
    targets[size++] = &target;
  }

  void flush() {
    invertAll(runs.data(), scratch.data(), size);
    F *slopes = rises.data(), *drops = runs.data();
    multiplyAll(slopes, slopes, runs.data(), size);
    squareAll(scratch.data(), slopes, size);
    for (size_t i = 0; i < size; ++i) {
      F x = scratch[i] - xSums[i];
      drops[i] = std::exchange(targets[i]->x, x) - x;
    }
    multiplyAll(drops, drops, slopes, size);
    for (size_t i = 0; i < size; ++i)
      targets[i]->y = drops[i] - targets[i]->y;
    size = 0;
  }

private:
  std::vector<Affine<G> *> targets;
  std::vector<F> rises, runs, xSums, scratch;
  size_t size = 0;
};

/// Enough additions to pay for an inversion, in about half a megabyte.
template <typename G> constexpr size_t batchSize = std::max<size_t>(512, (1 << 16) / sizeof(typename G::Field));

} // namespace quatrain::math
