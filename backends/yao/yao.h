// Garbled circuits between two curious parties.
#pragma once

#include "backends/backend.h"

namespace quatrain {

const Backend &yaoBackend();

} // namespace quatrain
