// Many points made affine for one inversion.
#pragma once

#include "runtime/crypto/math/point.h"

namespace quatrain::math {

template <typename G> std::vector<Affine<G>> normalizeAll(std::span<const Point<G>> points) {
  using F = typename G::Field;
  std::vector<F> inverses(points.size()), scratch(points.size());
  for (size_t i = 0; i < points.size(); ++i)
    inverses[i] = points[i].isInfinity() ? F::one() : points[i].zzz;
  invertAll(inverses.data(), scratch.data(), inverses.size());
  std::vector<Affine<G>> result(points.size());
  for (size_t i = 0; i < points.size(); ++i)
    if (!points[i].isInfinity())
      result[i] = points[i].toAffine(inverses[i]);
  return result;
}

} // namespace quatrain::math
