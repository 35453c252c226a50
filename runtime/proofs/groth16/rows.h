// A circuit's rows over the field: their normal form, and their values.
#pragma once

#include "runtime/core/hasher.h"
#include "runtime/proofs/groth16/elements.h"

namespace quatrain::groth16 {

/// Wires, each once and in order, with coefficients that are not zero.
template <typename Fr> using Combination = std::vector<std::pair<uint32_t, Fr>>;
/// A, B and C.
template <typename Fr> using Constraint = std::array<Combination<Fr>, 3>;

template <typename Fr> void normalize(Combination<Fr> &terms) {
  std::ranges::sort(terms, {}, [](const auto &term) { return term.first; });
  for (size_t i = 1; i < terms.size(); ++i)
    if (terms[i].first == terms[i - 1].first)
      terms[i].second += std::exchange(terms[i - 1].second, Fr::zero());
  std::erase_if(terms, [](const auto &term) { return term.second.isZero(); });
}

template <typename Fr>
void forEachConstraint(const Circuit &circuit, const std::function<void(const Constraint<Fr> &)> &visit) {
  Constraint<Fr> constraint;
  uint32_t current = 0;
  // The rows that bind public wires come last, so each constraint is followed by a term.
  forEachTerm<Fr>(circuit, [&](Matrix matrix, uint32_t row, uint32_t wire, const Fr &coefficient) {
    for (; current < std::min(row, circuit.shape().constraints); ++current) {
      std::ranges::for_each(constraint, normalize<Fr>);
      visit(constraint);
      std::ranges::for_each(constraint, [](Combination<Fr> &side) { side.clear(); });
    }
    constraint[size_t(matrix)].emplace_back(wire, coefficient);
  });
}

/// SHA-256 of the prime, the counts of wires, public values and constraints, and the constraints as a `.r1cs` has them.
template <typename Fr> Digest digestOf(const Circuit &circuit) {
  Hasher hasher;
  std::string pending(bytesOf(Fr::modulus));
  pending += bytesOf(std::array{circuit.shape().wires, circuit.dimensions().publics, circuit.shape().constraints});
  forEachConstraint<Fr>(circuit, [&](const Constraint<Fr> &constraint) {
    for (const Combination<Fr> &side : constraint) {
      pending += bytesOf(uint32_t(side.size()));
      for (const auto &[wire, coefficient] : side)
        pending.append(bytesOf(wire)).append(bytesOf(coefficient.toInteger()));
    }
    if (pending.size() >= 1 << 14) {
      hasher.update(pending);
      pending.clear();
    }
  });
  hasher.update(pending);
  return hasher.finish();
}

template <typename Fr> Fr valueOf(const Combination<Fr> &terms, const std::vector<Fr> &wires) {
  Fr sum = Fr::zero();
  for (const auto &[wire, coefficient] : terms)
    sum += coefficient * wires[wire];
  return sum;
}

/// The values of A, B and C in each row of the domain.
template <typename Fr> std::array<std::vector<Fr>, 3> rowValues(const Circuit &circuit, const std::vector<Fr> &wires) {
  std::array<std::vector<Fr>, 3> rows;
  rows.fill(std::vector<Fr>(circuit.dimensions().domain));
  forEachTerm<Fr>(circuit, [&](Matrix matrix, uint32_t row, uint32_t wire, const Fr &coefficient) {
    rows[size_t(matrix)][row] += coefficient * wires[wire];
  });
  return rows;
}

/// The key's A and B, which stay on the device for as long as the key lives.
template <typename Fr>
const device::Matrices<Fr> &matricesOn(device::Device device, const ProvingKey &key, const ParallelFor &parallelFor) {
  return key.residents().find({device.isCpu(), uint64_t(KeySection::Coefficients)}, [&] {
    return device.kernels<device::FieldKernels<Fr>>().matrices(key.mapped(key.coefficients()), key.dimensions().wires,
                                                               key.dimensions().domain, parallelFor);
  });
}

template <typename Fr> std::optional<uint32_t> firstBrokenConstraint(const Circuit &circuit, const Witness &witness) {
  auto wires = witness.integers<Fr>();
  Secret<std::array<Fr, 3>> sums;
  uint32_t current = 0;
  std::optional<uint32_t> broken;
  // The rows that bind public wires come last and always hold, so each constraint is followed by a term.
  forEachTerm<Fr>(circuit, [&](Matrix matrix, uint32_t row, uint32_t wire, const Fr &coefficient) {
    if (row != current) {
      if (!broken && sums.value[0] * sums.value[1] != sums.value[2])
        broken = current;
      sums.value = {};
      current = row;
    }
    sums.value[size_t(matrix)] += coefficient * Fr::fromInteger(wires[wire]);
  });
  return broken;
}

/// Compares the rows on the powers of a random scalar, so that the order of terms does not matter.
template <typename Fr> std::optional<uint32_t> firstDifferentRow(const ProvingKey &key, const Circuit &circuit) {
  ParallelFor parallelFor = parallelOn(1);
  std::vector<typename Fr::Integer> wires(key.dimensions().wires);
  Fr next = Fr::one(), ratio = randomScalar<Fr>();
  for (auto &wire : wires)
    wire = (next *= ratio).montgomery;
  auto rows = matricesOn<Fr>({}, key, parallelFor).evaluate(device::Scalars<Fr>::borrowing(wires), parallelFor);
  forEachTerm<Fr>(circuit, [&](Matrix matrix, uint32_t row, uint32_t wire, const Fr &coefficient) {
    if (matrix != Matrix::C)
      rows[size_t(matrix)].data[row] -= coefficient * Fr::fromInteger(wires[wire]);
  });
  for (uint32_t row = 0; row < key.dimensions().domain; ++row)
    if (!rows[0].data[row].isZero() || !rows[1].data[row].isZero())
      return row;
  return std::nullopt;
}

} // namespace quatrain::groth16
