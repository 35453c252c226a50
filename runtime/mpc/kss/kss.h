// `kss`: garbled circuits against a cheating peer, by cut and choose. Party 0 generates. docs/internals/kss.md
// describes it.
#pragma once

#include "runtime/session/protocol.h"

namespace quatrain::kss {

const InteractiveProtocol &protocol();

} // namespace quatrain::kss
