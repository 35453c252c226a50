// Whether many points lie in their group of prime order.
#pragma once

#include "runtime/crypto/math/buckets.h"
#include "runtime/crypto/math/pairing_parameters.h"
#include "runtime/proofs/groth16/elements.h"

#include <atomic>

namespace quatrain::groth16 {

/// A batched check lets a bad point through with a chance of at most 2 to the minus this.
constexpr unsigned batchSecurityBits = 120;

template <typename G> bool isEachInGroup(std::span<const Affine<G>> points) {
  return std::ranges::all_of(points,
                             [](const Affine<G> &point) { return point.isInfinity() || Point<G>(point).isInGroup(); });
}

/// Throws each point into one of 2^bits buckets at random, and gives the buckets' sums.
template <typename G> std::vector<Affine<G>> sumInRandomBuckets(std::span<const Affine<G>> points, unsigned bits) {
  constexpr size_t piece = 1 << 16;
  std::vector<Affine<G>> buckets(size_t{1} << bits);
  for (size_t first = 0; first < points.size(); first += piece) {
    std::vector<uint16_t> choices(std::min(piece, points.size() - first));
    fillRandom(std::as_writable_bytes(std::span(choices)));
    std::vector<uint32_t> starts(buckets.size() + 1);
    for (uint16_t &choice : choices)
      ++starts[(choice &= buckets.size() - 1) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<math::BucketEntry> sorted(choices.size());
    for (uint32_t i = 0; i < choices.size(); ++i)
      sorted[starts[choices[i]]++] = {choices[i], i << 1};
    math::fillBuckets<G>(buckets, sorted, [&](size_t i) -> const Affine<G> & { return points[first + i]; });
  }
  return buckets;
}

/// For points on the curve. One random sum of them would not do: it misses a part of order 3 a third of the time.
/// But wherever the other points fall, at most one choice of bucket for a point outside the group leaves every
/// bucket's sum inside it. So a round with 2^bits buckets misses with a chance of at most 2^-bits.
template <typename G> bool areInGroup(std::span<const Affine<G>> points, const ParallelFor &parallelFor) {
  std::atomic<bool> holds = true;
  auto check = [&](std::span<const Affine<G>> some) {
    if (holds && !isEachInGroup(some))
      holds = false;
  };
  // Testing one point costs about as much as this many additions.
  constexpr size_t testCost = 3 * G::Scalar::bits;
  auto rounds = [](unsigned bits) { return (batchSecurityBits + bits - 1) / bits; };
  unsigned best = 0;
  size_t leastCost = points.size() * testCost;
  for (unsigned bits = 1; bits <= 12; ++bits)
    if (size_t cost = rounds(bits) * (points.size() + (testCost << bits)); cost < leastCost) {
      leastCost = cost;
      best = bits;
    }
  if (best == 0)
    inPieces(parallelFor, points.size(), 8, [&](size_t first, size_t count) { check(points.subspan(first, count)); });
  else
    parallelFor(rounds(best), [&](size_t) { check(sumInRandomBuckets(points, best)); });
  return holds;
}

/// Throws `Refused` unless each point of a file's section is on the curve and in the group.
template <typename C, typename G>
void requireInGroup(Format format, uint32_t section, std::span<const Affine<G>> points,
                    const ParallelFor &parallelFor) {
  auto refuse = [&](const std::string &fault) {
    format.refuse("a point of section " + std::to_string(section) + " is " + fault);
  };
  inPieces(parallelFor, points.size(), arrayPiece, [&](size_t first, size_t count) {
    if (!std::ranges::all_of(points.subspan(first, count), &Affine<G>::isOnCurve))
      refuse("not on the curve");
  });
  if constexpr (std::is_same_v<G, typename C::G2> || math::PairingParameters<C>::g1HasCofactor)
    if (!areInGroup(points, parallelFor))
      refuse("on the curve, but outside the subgroup");
}

} // namespace quatrain::groth16
