// With w bits to a window and n in all, the digits m[i] of (k + 2^n - 1) / 2 give k as the sum of the odd numbers
// (2 m[i] - 2^w + 1) 2^(w i). So no term is 0, and below the last window each outweighs the sum of those before it.
#include "runtime/proofs/ginger/secret_multiples.h"

#include "runtime/core/block.h"
#include "runtime/core/secrets.h"
#include "runtime/crypto/math/normalize.h"

#include <cstring>

namespace quatrain::ginger {
namespace {

using Fq = G1::Field;

constexpr unsigned windowBits = 6, windows = (Fr::bits + windowBits - 1) / windowBits;
constexpr uint32_t rowSize = 1 << (windowBits - 1);

/// For each window, the odd multiples of its weight.
std::vector<Affine> makeTable() {
  std::vector<Point> multiples;
  for (Point weight = Affine::generator(); multiples.size() < size_t{windows} * rowSize; weight += multiples.back()) {
    Point twice = weight.doubled();
    multiples.push_back(weight);
    for (uint32_t index = 1; index < rowSize; ++index)
      multiples.push_back(multiples.back() + twice);
  }
  return math::normalizeAll<G1>(multiples);
}

/// Reads the whole row.
[[gnu::always_inline]] inline void scan(Affine &chosen, const Affine *row, uint32_t wanted) {
  using Lanes = uint32_t __attribute__((vector_size(sizeof(Fq))));
  Lanes x{}, y{}, distance = x + wanted;
  for (uint32_t index = 0; index < rowSize; ++index, distance -= 1) {
    Lanes isWanted = distance == 0, entryX, entryY;
    std::memcpy(&entryX, &row[index].x, sizeof(Fq));
    std::memcpy(&entryY, &row[index].y, sizeof(Fq));
    x |= entryX & isWanted;
    y |= entryY & isWanted;
  }
  std::memcpy(&chosen.x, &x, sizeof(Fq));
  std::memcpy(&chosen.y, &y, sizeof(Fq));
}

#ifdef __x86_64__
[[gnu::target("avx2")]] void scanByAvx2(Affine &chosen, const Affine *row, uint32_t wanted) {
  scan(chosen, row, wanted);
}
#endif

Affine termOf(const Affine *row, uint64_t digit) {
  uint64_t isNegative = ~spread(digit >> (windowBits - 1))[0];
  uint32_t index = (digit ^ isNegative) % rowSize;
  Affine term;
#ifdef __x86_64__
  if (math::instructions != math::Instructions::Portable && __builtin_cpu_supports("avx2"))
    scanByAvx2(term, row, index);
  else
#endif
    scan(term, row, index);
  Fq::Integer negated = Fq::modulus;
  math::subtractFrom(negated, term.y.montgomery);
  for (size_t word = 0; word < Fq::words; ++word)
    term.y.montgomery[word] ^= (term.y.montgomery[word] ^ negated[word]) & isNegative;
  return term;
}

} // namespace

void multiplyGenerator(std::span<Affine> out, std::span<const Fr> scalars, const ParallelFor &parallelFor) {
  static const std::vector<Affine> table = makeTable();
  static const Fr half = Fr::fromSmall(2).inverse(),
                  allOnes = math::power(Fr::fromSmall(2), math::Limbs<1>{uint64_t{windows} * windowBits}) - Fr::one();
  math::inPieces(parallelFor, out.size(), math::batchSize<G1>, [&](size_t first, size_t count) {
    std::span<Affine> sums = out.subspan(first, count);
    SecretVector<Fr::Integer> digits(count);
    for (size_t at = 0; at < count; ++at) {
      digits[at] = ((scalars[first + at] + allOnes) * half).toInteger();
      sums[at] = termOf(table.data(), math::bitsAt(digits[at], 0, windowBits));
    }
    SecretVector<Fq> runs(count), slopes(count), xSums(count), scratch(count);
    for (size_t window = 1; window < windows; ++window) {
      for (size_t at = 0; at < count; ++at) {
        Affine term = termOf(&table[window * rowSize], math::bitsAt(digits[at], window * windowBits, windowBits));
        runs[at] = term.x - sums[at].x;
        slopes[at] = term.y - sums[at].y;
        xSums[at] = term.x + sums[at].x;
      }
      math::invertAll(runs.data(), scratch.data(), count);
      math::multiplyAll(slopes.data(), slopes.data(), runs.data(), count);
      math::squareAll(scratch.data(), slopes.data(), count);
      for (size_t at = 0; at < count; ++at) {
        Fq x = scratch[at] - xSums[at];
        runs[at] = std::exchange(sums[at].x, x) - x;
      }
      math::multiplyAll(runs.data(), runs.data(), slopes.data(), count);
      for (size_t at = 0; at < count; ++at)
        sums[at].y = runs[at] - sums[at].y;
    }
  });
}

} // namespace quatrain::ginger
