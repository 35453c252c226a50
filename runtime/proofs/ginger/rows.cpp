#include "runtime/proofs/ginger/rows.h"

#include "model/watch.h"
#include "runtime/proofs/ginger/lazy_sum.h"

namespace quatrain::ginger {

Rows::Rows(const constraints::System &system, uint64_t columns) : columns(columns) {
  for (mpz_class coefficient : system.table) {
    mpz_mod(coefficient.get_mpz_t(), coefficient.get_mpz_t(), system.header.prime.get_mpz_t());
    Fr::Integer words{};
    std::copy_n(mpz_limbs_read(coefficient.get_mpz_t()), mpz_size(coefficient.get_mpz_t()), words.begin());
    table.push_back(Fr::fromInteger(words));
  }
  // A term takes two bytes at least, and pages that are never written cost nothing.
  wires.reserve(system.rows.size() / 2);
  codes.reserve(system.rows.size() / 2);
  constraints::CombinationReader reader(system.rows, system.table);
  for (uint64_t side = 0; side < 3 * uint64_t{system.header.constraints}; ++side) {
    reader.read(columns, [&]<typename Coefficient>(uint32_t wire, const Coefficient &coefficient) {
      wires.push_back(wire);
      if constexpr (std::is_same_v<Coefficient, long>)
        codes.push_back(2 * coefficient);
      else
        codes.push_back(2 * (&coefficient - system.table.data()) + 1);
    });
    starts.push_back(wires.size());
    if (side % 4096 == 0)
      Watch::checkpoint();
  }
  reader.decoder.expectEnd();
}

Fr Rows::evaluate(size_t row, Side side, std::span<const Fr> values) const {
  LazySum sum;
  for (size_t term = starts[3 * row + side], end = starts[3 * row + side + 1]; term < end; ++term) {
    int64_t code = codes[term] >> 1;
    if (codes[term] & 1)
      sum.add(1, (table[code] * values[wires[term]]).montgomery);
    else
      sum.add(std::abs(code), values[wires[term]].negatedIf(code < 0).montgomery);
  }
  return sum.reduced() * LazySum::scale;
}

std::vector<Fr> Rows::weigh(Side side, std::span<const Fr> weights) const {
  std::vector<LazySum> sums(columns);
  for (size_t row = 0; row < size(); ++row) {
    const Fr weight = weights[row] * LazySum::scale, bySign[] = {weight, -weight};
    for (size_t term = starts[3 * row + side], end = starts[3 * row + side + 1]; term < end; ++term) {
      int64_t code = codes[term] >> 1;
      if (codes[term] & 1)
        sums[wires[term]].add(1, (table[code] * weight).montgomery);
      else
        sums[wires[term]].add(std::abs(code), bySign[code < 0].montgomery);
    }
  }
  Watch::checkpoint();
  std::vector<Fr> totals(columns);
  std::ranges::transform(sums, totals.begin(), &LazySum::reduced);
  return totals;
}

} // namespace quatrain::ginger
