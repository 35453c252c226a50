#include "model/he/slots.h"

namespace quatrain::he {

uint32_t Slots::galois(uint32_t rotation) const {
  uint32_t power = 1;
  for (uint32_t steps = rotation & (columns - 1), square = 3; steps > 0; steps /= 2, square *= square)
    power *= steps % 2 ? square : 1;
  return (rotation & columns ? -power : power) & (4 * columns - 1);
}

} // namespace quatrain::he
