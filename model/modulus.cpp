#include "model/modulus.h"

namespace quatrain::lattice {

uint64_t Modulus::power(uint64_t base, uint64_t exponent) const {
  uint64_t result = 1;
  for (; exponent > 0; exponent >>= 1, base = multiply(base, base))
    if (exponent & 1)
      result = multiply(result, base);
  return result;
}

bool isPrime(uint64_t number) {
  // With these bases, Miller and Rabin's test is exact below 3.8e18.
  constexpr uint64_t bases[] = {2, 3, 5, 7, 11, 13, 17, 19, 23};
  for (uint64_t base : bases)
    if (number % base == 0)
      return number == base;
  if (number == 1)
    return false;
  Modulus modulus(number);
  int twos = std::countr_zero(number - 1);
  return std::ranges::all_of(bases, [&](uint64_t base) {
    uint64_t x = modulus.power(base, (number - 1) >> twos);
    bool passes = x == 1;
    for (int square = 0; square < twos; ++square, x = modulus.multiply(x, x))
      passes |= x == number - 1;
    return passes;
  });
}

uint64_t primeAbove(uint64_t bound, uint64_t step) {
  uint64_t candidate = (bound + step - 1) / step * step + 1;
  while (!isPrime(candidate))
    candidate += step;
  return candidate;
}

uint64_t primeBelow(uint64_t bound, uint64_t step) {
  uint64_t candidate = (bound - 2) / step * step + 1;
  while (!isPrime(candidate))
    candidate -= step;
  return candidate;
}

} // namespace quatrain::lattice
