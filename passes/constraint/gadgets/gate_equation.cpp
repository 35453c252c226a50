#include "passes/constraint/gadgets/gate_equation.h"

namespace quatrain::constraints {
namespace {

/// A function on the cube: its values, or the coefficients of its monomials, by the set of inputs.
using Cube = std::array<long, 8>;
constexpr unsigned xy = 3, xz = 5, yz = 6, xyz = 7;

template <typename Function> Cube monomials(Function valueAt) {
  Cube cube;
  for (unsigned point = 0; point < 8; ++point)
    cube[point] = valueAt(point);
  for (unsigned input : {1, 2, 4})
    for (unsigned point = 0; point < 8; ++point)
      if (point & input)
        cube[point] -= cube[point ^ input];
  return cube;
}

long valueAt(const Linear &linear, unsigned point, long output) {
  return linear[0] + linear[1] * (point & 1) + linear[2] * (point >> 1 & 1) + linear[3] * (point >> 2) +
         linear[4] * output;
}

/// The output is a product of two sums, and a sum more. Squares are linear on bits.
GateEquation quadratic(const Cube &f) {
  if (f[yz] == 0)
    return {{0, 1}, {0, 0, f[xy], f[xz]}, {-f[0], -f[1], -f[2], -f[4], 1}};
  long scale = f[yz];
  return {{0, f[xz], scale},
          {0, f[xy], 0, scale},
          {-scale * f[0], f[xy] * f[xz] - scale * f[1], -scale * f[2], -scale * f[4], scale}};
}

/// A sum that is nowhere 0, and whose product with the function has no cubic monomial.
std::optional<Linear> cubicMultiplier(const Cube &f) {
  for (long x : {1, 2, 3, 4})
    for (long y : {1, -1, 2, -2, 3, -3, 4, -4})
      for (long z : {1, -1, 2, -2, 3, -3, 4, -4}) {
        long excess = f[yz] * x + f[xz] * y + f[xy] * z;
        Linear multiplier = {-excess / f[xyz] - x - y - z, x, y, z};
        bool vanishes = false;
        for (unsigned point = 0; point < 8; ++point)
          vanishes |= valueAt(multiplier, point, 0) == 0;
        if (excess % f[xyz] == 0 && !vanishes)
          return multiplier;
      }
  return std::nullopt;
}

/// (scale * output + sum) * multiplier is linear once the sum cancels the three quadratic monomials.
std::optional<GateEquation> cubic(uint8_t table, const Cube &f) {
  auto multiplier = cubicMultiplier(f);
  if (!multiplier)
    return std::nullopt;
  const Linear &b = *multiplier;
  Cube g = monomials([&](unsigned point) { return (table >> point & 1) * valueAt(b, point, 0); });
  long x = b[1], y = b[2], z = b[3], ofXy = g[xy] * z, ofXz = g[xz] * y, ofYz = g[yz] * x;
  Linear a = {0, (ofYz - ofXy - ofXz) * x, (ofXz - ofXy - ofYz) * y, (ofXy - ofXz - ofYz) * z, 2 * x * y * z};
  Cube c = monomials([&](unsigned point) { return valueAt(a, point, table >> point & 1) * valueAt(b, point, 0); });
  return GateEquation{a, b, {c[0], c[1], c[2], c[4]}};
}

} // namespace

const std::optional<GateEquation> &gateEquation(uint8_t table) {
  static const auto equations = [] {
    std::array<std::optional<GateEquation>, 256> all;
    for (unsigned each = 0; each < all.size(); ++each) {
      Cube f = monomials([&](unsigned point) { return each >> point & 1; });
      all[each] = f[xyz] == 0 ? quadratic(f) : cubic(each, f);
    }
    return all;
  }();
  return equations[table];
}

} // namespace quatrain::constraints
