// Runs a family's kernels on fixed inputs that hold the awkward cases, and gives the bytes of every result. Any two
// devices must give the same. The known-answer tests are the smallest of these.
#pragma once

#include "runtime/crypto/garbling/lane_kernels.h"
#include "runtime/crypto/lattice/ring_kernels.h"
#include "runtime/crypto/math/normalize.h"
#include "runtime/crypto/math/ntt.h"
#include "runtime/device/cuda/copier.h"
#include "runtime/device/entries.h"

#include <random>

namespace quatrain::cuda {

template <typename Items> std::string_view bytesOfAll(const Items &items) { return device::Mapped::of(items).bytes; }

/// Just below the modulus's length, so each is reduced whether it is taken as an integer or as a Montgomery form.
template <typename Fr> Fr wideElement(std::mt19937_64 &random) {
  Fr element;
  for (uint64_t &word : element.montgomery)
    word = random();
  element.montgomery.back() %= Fr::modulus.back();
  return element;
}

/// The extremes of every carry chain and of every digit, and then wide values.
template <typename Fr> std::vector<typename Fr::Integer> awkwardIntegers(size_t count, uint64_t seed) {
  std::mt19937_64 random(seed);
  typename Fr::Integer half = math::shiftedRight(Fr::modulus, 1), ones;
  ones.fill(UINT64_MAX);
  ones.back() = Fr::modulus.back() - 1;
  Fr unit{{1}};
  const Fr extremes[] = {-unit, unit, {}, {half}, Fr{half} + unit, {ones}, {{UINT32_MAX}}, -Fr{{1 << 15}}};
  std::vector<typename Fr::Integer> integers(count);
  for (size_t i = 0; i < count; ++i)
    integers[i] = (i % 2 && i < 64 ? extremes[i / 2 % std::size(extremes)] : wideElement<Fr>(random)).montgomery;
  return integers;
}

template <typename Fr> std::vector<Fr> awkwardElements(size_t count, uint64_t seed) {
  std::vector<Fr> elements;
  for (const auto &integer : awkwardIntegers<Fr>(count, seed))
    elements.push_back({integer});
  return elements;
}

/// With points at infinity, repeated points and opposite ones.
template <typename G> std::vector<math::Affine<G>> awkwardBases(size_t count) {
  std::vector<math::Point<G>> points;
  math::Point<G> point;
  for (size_t i = 0; i < count; ++i) {
    if (i % 7 != 1 && i % 7 != 2)
      point = point.doubled() += math::Affine<G>::generator();
    points.push_back(i % 7 == 2 ? -point : i % 7 == 4 ? math::Point<G>() : point);
  }
  return math::normalizeAll<G>(points);
}

/// A batch takes these kinds of scalars in turn: awkward ones, a witness of mostly 0 and 1, all equal, and all 0.
template <typename Fr> std::vector<typename Fr::Integer> scalarsOfKind(size_t kind, size_t count) {
  auto scalars = awkwardIntegers<Fr>(count, kind);
  for (size_t i = 0; i < count; ++i)
    if (kind % 4 == 1 && i % 16 != 15)
      scalars[i] = {i % 16 == 14 ? scalars[i][0] >> 32 : i % 3 != 0};
    else if (kind % 4 > 1)
      scalars[i] = kind % 4 == 2 ? scalars[0] : typename Fr::Integer{};
  return scalars;
}

/// With a table if there are `copies`. The batch is summed, and then its first item again, from `field`'s memory.
template <typename G>
std::string exerciseSums(const device::GroupKernels<G> &kernels, size_t count, size_t batch, size_t copies,
                         const ParallelFor &parallelFor,
                         const device::FieldKernels<typename G::Scalar> *field = nullptr) {
  using Fr = typename G::Scalar;
  math::TableShape shape = copies > 0 ? math::bestTableShape(count, Fr::bits, copies) : math::TableShape();
  std::vector<math::Affine<G>> points = awkwardBases<G>(count);
  // As in a key, the points are not aligned.
  std::string table(4, '\0');
  table += bytesOfAll(points);
  for (unsigned copy = 1; copy < shape.copies; ++copy) {
    kernels.advanceCopy(points, shape, parallelFor);
    table += bytesOfAll(points);
  }
  std::vector<std::vector<typename Fr::Integer>> scalars(batch);
  std::vector<device::Scalars<Fr>> views;
  for (size_t item = 0; item < batch; ++item)
    views.push_back(device::Scalars<Fr>::borrowing(scalars[item] = scalarsOfKind<Fr>(item, count)));
  auto bases = kernels.bases({std::string_view(table).substr(4)}, shape, parallelFor);
  std::vector<math::Point<G>> sums = bases->sums(views, parallelFor);
  if (field)
    sums.push_back(bases->sum(field->hold(scalars[0], parallelFor), parallelFor));
  return table.append(bytesOfAll(math::normalizeAll<G>(sums)));
}

template <typename G>
std::string exerciseFixedBase(const device::GroupKernels<G> &kernels, size_t count, const ParallelFor &parallelFor) {
  std::vector<typename G::Scalar> scalars;
  for (const auto &integer : awkwardIntegers<typename G::Scalar>(count, 1))
    scalars.push_back(G::Scalar::fromInteger(integer));
  std::vector<math::Affine<G>> points(count);
  kernels.fixedBase(math::Affine<G>::generator(), count, parallelFor)->multiply(points, scalars, parallelFor);
  return std::string(bytesOfAll(points));
}

template <typename Fr>
std::string exerciseTransforms(const device::FieldKernels<Fr> &kernels, unsigned logSize, size_t vectors,
                               const ParallelFor &parallelFor) {
  auto transform = kernels.transform(logSize, math::rootOfUnity<Fr>(logSize), parallelFor);
  std::vector<Fr> values = awkwardElements<Fr>(vectors << logSize, 2), copy = values;
  transform->toReversed(device::Array<Fr>::borrowing(values), parallelFor);
  transform->fromReversed(device::Array<Fr>::borrowing(copy), parallelFor);
  return std::string(bytesOfAll(values)).append(bytesOfAll(copy));
}

/// In no order, and with a quarter of them in one row.
template <typename Fr> std::string awkwardEntries(size_t count, uint32_t wires, uint32_t domain) {
  std::mt19937_64 random(3);
  std::string entries;
  for (const Fr &coefficient : awkwardElements<Fr>(count, 4)) {
    bool isCrowded = random() % 4 == 0;
    device::CoefficientPlace place{uint32_t(random() % 2), uint32_t(isCrowded ? domain - 1 : random() % domain),
                                   uint32_t(random() % wires)};
    entries.append(bytesOfAll(std::span(&place, 1))).append(bytesOfAll(coefficient.montgomery));
  }
  return entries;
}

/// For two witnesses, of which the second finds the matrices on the card.
template <typename Fr>
std::string exerciseQuotient(const device::FieldKernels<Fr> &kernels, unsigned logSize, uint32_t wires,
                             size_t entryCount, const ParallelFor &parallelFor) {
  std::string entries = awkwardEntries<Fr>(entryCount, wires, 1U << logSize), results;
  auto matrices = kernels.matrices({entries}, wires, 1U << logSize, parallelFor);
  for (size_t kind : {0, 1}) {
    auto witness = scalarsOfKind<Fr>(kind, wires);
    auto rows = matrices->evaluate(kernels.hold(witness, parallelFor), parallelFor);
    results += bytesOfAll(kernels.fetch(kernels.quotient(rows, parallelFor), parallelFor).onHost());
  }
  return results;
}

/// Every kind of operation, on primes of several sizes, with a sum of `terms` products.
std::string exerciseRing(const lattice::RingKernels &kernels, uint32_t degree, size_t terms,
                         const ParallelFor &parallelFor);

/// A random circuit with about so many AND gates, whose slots are reused.
vm::Kernel randomCircuit(uint32_t ands, uint32_t inputs);

/// Garbles, evaluates and audits several circuits in turn. The audit meets some wrong tables.
std::string exerciseLanes(const garbling::LaneKernels &kernels, size_t lanes, uint32_t ands);

template <typename G> std::string exerciseAtFirstUse(const device::GroupKernels<G> &kernels) {
  std::string sums = exerciseSums(kernels, 6, 1, 2, serially);
  return sums + exerciseFixedBase(kernels, 3, serially);
}
template <typename Fr> std::string exerciseAtFirstUse(const device::FieldKernels<Fr> &kernels) {
  return exerciseQuotient(kernels, 7, 70, 300, serially);
}
inline std::string exerciseAtFirstUse(const lattice::RingKernels &kernels) {
  return exerciseRing(kernels, 256, 3, serially);
}
inline std::string exerciseAtFirstUse(const garbling::LaneKernels &kernels) { return exerciseLanes(kernels, 4, 40); }

} // namespace quatrain::cuda
