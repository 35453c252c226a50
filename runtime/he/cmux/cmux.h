// A branching program over a client's encrypted bits.
#pragma once

#include "runtime/he/outsourced/scheme.h"

namespace quatrain::cmux {

const outsourced::Protocol &protocol();

} // namespace quatrain::cmux
