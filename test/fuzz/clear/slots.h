// A homomorphic schedule on plain slots.
#pragma once

#include "runtime/he/rlwe/roles.h"

namespace quatrain::clear {

/// Adds the layer's results to the client's values, for one plaintext modulus. `mask` gives what the server adds to
/// each slot of a result, and takes from its own share.
void evaluateLayer(const he::Plan &plan, const he::Layer &layer, he::Values &client, he::Values &server,
                   const std::function<uint64_t()> &mask);

} // namespace quatrain::clear
