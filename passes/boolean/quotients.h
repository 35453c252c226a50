// Division of unsigned words, at one AND for each bit of each partial remainder.
#pragma once

#include "passes/boolean/gadgets.h"

namespace quatrain::boolean {

struct Division {
  Word quotient, remainder;
};

/// What a divisor of 0 gives, or a quotient of more than `quotientBits`, is not defined.
Division divide(Netlist &netlist, const Word &a, const Word &b, unsigned quotientBits);

} // namespace quatrain::boolean
