// Many equations between points, checked as one random linear combination.
#pragma once

#include "runtime/crypto/math/ntt.h"
#include "runtime/crypto/math/pairing.h"
#include "runtime/proofs/groth16/elements.h"

namespace quatrain::groth16 {

/// Of 125 random bits each, which is short enough to halve an MSM.
template <typename Fr> std::vector<Fr> randomWeights(size_t count) {
  std::vector<std::array<uint64_t, 2>> words(count);
  fillRandom(std::as_writable_bytes(std::span(words)));
  std::vector<Fr> weights;
  weights.reserve(count);
  for (auto [low, high] : words)
    weights.push_back(Fr::fromInteger({low, high >> 3}));
  return weights;
}

/// The values of a polynomial at `shift` times each power of the root of unity of order `size`.
template <typename Fr>
std::vector<Fr> evaluate(std::span<const Fr> coefficients, size_t size, const ParallelFor &parallelFor,
                         const Fr &shift = Fr::one()) {
  unsigned logSize = std::countr_zero(size);
  std::vector<Fr> values(size);
  Fr factor = Fr::one();
  for (size_t i = 0; i < coefficients.size(); ++i, factor *= shift)
    values[math::reverseBits(i, logSize)] = coefficients[i] * factor;
  math::Ntt<Fr>(logSize, math::rootOfUnity<Fr>(logSize), parallelFor).fromReversed(values.data(), parallelFor);
  return values;
}

/// The sum of each weight times its point. The points are in the group.
template <typename G>
Point<G> weighedSum(device::Mapped points, std::span<const typename G::Scalar> weights,
                    const ParallelFor &parallelFor) {
  using Fr = typename G::Scalar;
  std::vector<typename Fr::Integer> integers(weights.size());
  std::ranges::transform(weights, integers.begin(), &Fr::toInteger);
  return device::GroupKernels<G>::onCpu()
      .bases(std::move(points), {}, parallelFor)
      ->sum(device::Scalars<Fr>::borrowing(integers), parallelFor);
}

template <typename C> using Pairings = std::vector<std::pair<Point<typename C::G1>, Point<typename C::G2>>>;

/// Whether two products of pairings are equal.
template <typename C> bool areEqual(const Pairings<C> &left, const Pairings<C> &right) {
  using Pairing = math::Pairing<C>;
  std::vector<typename Pairing::Pair> pairs;
  for (const auto &[p, q] : left)
    pairs.emplace_back(p.toAffine(), q.toAffine());
  for (const auto &[p, q] : right)
    pairs.emplace_back(-p.toAffine(), q.toAffine());
  return Pairing::product(pairs) == Pairing::Value::one();
}

/// Whether the two points are the same multiple of their generators.
template <typename C> bool areTwins(const Point<typename C::G1> &p, const Point<typename C::G2> &q) {
  return areEqual<C>({{p, Affine<typename C::G2>::generator()}}, {{Affine<typename C::G1>::generator(), q}});
}

} // namespace quatrain::groth16
