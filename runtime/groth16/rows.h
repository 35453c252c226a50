// The values of a circuit's rows on a witness, and the quotient that a proof takes from them.
#pragma once

#include "runtime/groth16/elements.h"
#include "runtime/math/ntt.h"

#include <mutex>

namespace quatrain::groth16 {

/// A and B, with a value for each row of the domain.
template <typename Fr> using RowValues = std::array<SecretVector<Fr>, 2>;

template <typename Fr>
RowValues<Fr> evaluateRows(const ProvingKey &key, std::span<const typename Fr::Integer> wires,
                           const ParallelFor &parallelFor) {
  constexpr size_t entryBytes = sizeof(CoefficientPlace) + sizeof(Fr), batch = 256;
  Dimensions size = key.dimensions();
  RowValues<Fr> rows{SecretVector<Fr>(size.domain), SecretVector<Fr>(size.domain)};
  // Entries may come in any order, so tasks take turns to add their products in.
  std::mutex adding;
  auto addBatch = [&](std::string_view entries, Fr *values, Fr *coefficients) {
    Fr *targets[batch];
    size_t count = entries.size() / entryBytes;
    for (size_t i = 0; i < count; ++i) {
      auto place = load<CoefficientPlace>(&entries[i * entryBytes]);
      coefficients[i] = load<Fr>(&entries[i * entryBytes + sizeof(place)]);
      if (place.matrix >= rows.size() || place.row >= size.domain || place.wire >= size.wires)
        zkeyFormat.refuse("a coefficient is for a matrix, a row or a wire that does not exist");
      if (!coefficients[i].isReduced())
        zkeyFormat.refuse("a coefficient is not below the prime");
      targets[i] = &rows[place.matrix][place.row];
      // The coefficient's second Montgomery factor is the one that this integer lacks.
      values[i] = {wires[place.wire]};
    }
    multiplyAll(values, values, coefficients, count);
    std::lock_guard lock(adding);
    for (size_t i = 0; i < count; ++i)
      *targets[i] += values[i];
  };
  std::string_view all = key.coefficients();
  inPieces(parallelFor, all.size(), entryBytes << 15, [&](size_t first, size_t bytes) {
    std::string_view piece = all.substr(first, bytes);
    SecretVector<Fr> scratch(2 * batch);
    for (size_t done = 0; done < bytes; done += batch * entryBytes)
      addBatch(piece.substr(done, batch * entryBytes), scratch.data(), scratch.data() + batch);
    key.release(piece);
  });
  key.release(all);
  return rows;
}

/// The scalars of a key's H points: A B - C at the odd powers of the root of twice the domain's order, where C is A B
/// on the domain. Each is held as an integer, not in Montgomery form.
template <typename Fr> SecretVector<Fr> quotientScalars(RowValues<Fr> rows, const ParallelFor &parallelFor) {
  auto &[a, b] = rows;
  size_t size = a.size();
  unsigned logSize = std::countr_zero(size);
  auto overAll = [&](auto work) { inPieces(parallelFor, size, arrayPiece, work); };
  SecretVector<Fr> c(size);
  overAll([&](size_t first, size_t count) { multiplyAll(&c[first], &a[first], &b[first], count); });

  // Place `i` has shift^reverse(i) / size, for coefficients in bit-reversed order.
  std::vector<Fr> shifts{math::rootOfUnity<Fr>(logSize + 1)}, factors(size);
  while (shifts.size() <= std::max(logSize, 1U))
    shifts.push_back(shifts.back().squared());
  factors[0] = Fr::fromSmall(size).inverse();
  for (unsigned level = 0; level < logSize; ++level)
    inPieces(parallelFor, size_t{1} << level, arrayPiece, [&](size_t first, size_t count) {
      scaleAll(&factors[(size_t{1} << level) + first], &factors[first], shifts[logSize - 1 - level], count);
    });

  math::Ntt<Fr> backward(logSize, shifts[1].inverse(), parallelFor), forward(logSize, shifts[1], parallelFor);
  for (Fr *values : {a.data(), b.data(), c.data()}) {
    backward.toReversed(values, parallelFor);
    overAll([&](size_t first, size_t count) { multiplyAll(values + first, values + first, &factors[first], count); });
    forward.fromReversed(values, parallelFor);
  }
  overAll([&](size_t first, size_t count) {
    multiplyAll(&a[first], &a[first], &b[first], count);
    for (size_t i = first; i < first + count; ++i)
      a[i] -= c[i];
    scaleAll(&a[first], &a[first], Fr{{1}}, count);
  });
  return std::move(a);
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
  RowValues<Fr> rows = evaluateRows<Fr>(key, wires, parallelFor);
  forEachTerm<Fr>(circuit, [&](Matrix matrix, uint32_t row, uint32_t wire, const Fr &coefficient) {
    if (matrix != Matrix::C)
      rows[size_t(matrix)][row] -= coefficient * Fr::fromInteger(wires[wire]);
  });
  for (uint32_t row = 0; row < key.dimensions().domain; ++row)
    if (!rows[0][row].isZero() || !rows[1][row].isZero())
      return row;
  return std::nullopt;
}

} // namespace quatrain::groth16
