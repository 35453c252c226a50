// `yao`: garbled circuits between two curious parties, of whom party 0 garbles. docs/internals/yao.md describes it.
#pragma once

#include "runtime/session/protocol.h"

namespace quatrain::yao {

const InteractiveProtocol &protocol();

} // namespace quatrain::yao
