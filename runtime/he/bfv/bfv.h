// The `bfv` protocol: one layer of a schedule, whose results the client decrypts.
#pragma once

#include "runtime/he/outsourced/scheme.h"

namespace quatrain::bfv {

const outsourced::Protocol &protocol();

} // namespace quatrain::bfv
