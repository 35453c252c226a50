// Rank-1 constraints for a Groth16 proof.
#pragma once

#include "backends/backend.h"

namespace quatrain {

const Backend &groth16Backend();

} // namespace quatrain
