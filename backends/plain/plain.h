// No privacy: bytecode that the JIT turns into native code.
#pragma once

#include "backends/backend.h"

namespace quatrain {

const Backend &plainBackend();

} // namespace quatrain
