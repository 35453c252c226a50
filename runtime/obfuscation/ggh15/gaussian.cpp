#include "runtime/obfuscation/ggh15/gaussian.h"

#include <cmath>

namespace quatrain::ggh15 {
namespace {

constexpr size_t bands = 10, wordsAtOnce = 2048;

/// The chance of a band past each, where band `k` has a chance in proportion to `exp(-k^2 / 2)`.
const auto tails = [] {
  std::array<double, bands> beyond;
  double total = 0;
  for (size_t band = bands; band-- > 0;) {
    beyond[band] = total;
    total += std::exp(-double(band * band) / 2);
  }
  for (double &chance : beyond)
    chance /= total;
  return beyond;
}();

} // namespace

uint64_t Random::word() {
  if (used == words.size()) {
    words = source.bits(wordsAtOnce, 64);
    used = 0;
  }
  return words[used++];
}

uint64_t Random::below(uint64_t bound) {
  for (;;)
    if (auto scaled = static_cast<unsigned __int128>(word()) * bound;
        uint64_t(scaled) >= bound || uint64_t(scaled) >= -bound % bound)
      return uint64_t(scaled >> 64);
}

// Karney's method (ACM TOMS 2016): a side, a band one deviation wide, an integer within it, and a rejection that makes
// up the difference from the true density.
int64_t Random::gaussian(double deviation, double centre) {
  const auto span = uint64_t(std::ceil(deviation));
  for (;;) {
    double band = 0, place = fraction();
    for (double tail : tails)
      band += place < tail;
    uint64_t choice = below(2 * span);
    int64_t sign = choice % 2 == 0 ? 1 : -1;
    double start = band * deviation + double(sign) * centre, number = std::ceil(start) + double(choice / 2);
    double within = (number - start) / deviation;
    if (within >= 1 || (band == 0 && within == 0 && sign < 0))
      continue;
    // The first test is a cheap lower bound on the second.
    double loss = within * (2 * band + within) / 2, luck = fraction();
    if (luck < 1 - loss || luck < std::exp(-loss))
      return sign * int64_t(number);
  }
}

void Random::addGaussians(View matrix, double deviation) {
  for (size_t row = 0; row < matrix.rows; ++row)
    for (double &entry : std::span(matrix[row], matrix.columns))
      entry += double(gaussian(deviation));
}

void Random::fillUniform(View matrix, uint32_t modulus) {
  for (size_t row = 0; row < matrix.rows; ++row)
    for (double &entry : std::span(matrix[row], matrix.columns))
      entry = centred(double(below(modulus)), modulus);
}

int64_t Stash::draw(int64_t residue, Random &random) {
  auto classOf = [modulus = int32_t(waiting.size())](int64_t number) {
    return (int32_t(number) % modulus + modulus) % modulus;
  };
  SecretVector<int32_t> &wanted = waiting[classOf(residue)];
  while (wanted.empty()) {
    int64_t number = random.gaussian(deviation);
    waiting[classOf(number)].push_back(int32_t(number));
  }
  int32_t number = wanted.back();
  wanted.pop_back();
  return number;
}

} // namespace quatrain::ggh15
