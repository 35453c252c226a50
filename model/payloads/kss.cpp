#include "model/payloads/kss.h"

#include "model/fields.h"

namespace quatrain::kss {
namespace {

/// Far above what 128 bits need.
constexpr uint32_t mostCopies = 1024, mostMaskBits = 2048;

mpz_class choose(uint32_t from, uint32_t taken) {
  mpz_class count;
  mpz_bin_uiui(count.get_mpz_t(), from, taken);
  return count;
}

/// A cheat does best to spoil a bare majority of copies, and wins if every one of them is evaluated.
mpq_class chanceToCheat(uint32_t copies, uint32_t evaluated) {
  uint32_t spoiled = (evaluated + 1) / 2;
  return mpq_class(choose(copies - spoiled, evaluated - spoiled)) / choose(copies, evaluated);
}

uint32_t safestCut(uint32_t copies) {
  uint32_t evaluated = 1;
  while (evaluated + 2 < copies && chanceToCheat(copies, evaluated + 2) <= chanceToCheat(copies, evaluated))
    evaluated += 2;
  return evaluated;
}

/// Whether, but for a chance of 2^-bits over R, every sum of rows of [I | R] has more than `bits` ones. A sum of w rows
/// has w ones in I, and is uniform in R.
bool isEncodingSafe(uint32_t maskBits, uint32_t bits) {
  mpz_class lightTails = 0, bad = 0;
  for (uint32_t ones = 0; ones < bits; ++ones) {
    lightTails += choose(maskBits, ones);
    bad += choose(encodedBlockBits, bits - ones) * lightTails;
  }
  return (bad << bits) <= (mpz_class(1) << maskBits);
}

} // namespace

void listFields(auto &io, fields::Is<Parameters> auto &parameters) {
  io("priority", parameters.priority, fields::upTo(Priority::Traffic));
  io("copies", parameters.copies, fields::upTo(mostCopies));
  io("evaluated", parameters.evaluated, fields::upTo(mostCopies));
  io("mask_bits", parameters.maskBits, fields::upTo(mostMaskBits));
}

Parameters Parameters::forSecurity(uint32_t bits, Priority priority) {
  uint32_t maskBits = bits;
  while (!isEncodingSafe(maskBits, bits))
    ++maskBits;
  // No cut gets more than a third of a bit from each copy.
  uint32_t copies = 3 * bits;
  while ((chanceToCheat(copies, safestCut(copies)) << bits) > 1)
    ++copies;
  return {priority, copies, safestCut(copies), maskBits};
}

Parameters Parameters::decode(std::string_view payload) {
  auto read = fields::read<Parameters>(payload);
  if (read.evaluated % 2 == 0 || read.evaluated >= read.copies)
    refuseMalformed("the copies to evaluate are not an odd number, and fewer than all");
  return read;
}

std::string Parameters::encode() const { return fields::written(*this); }

} // namespace quatrain::kss
