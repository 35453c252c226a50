// The `gazelle` protocol: homomorphic linear layers and garbled circuits, joined by additive shares.
#pragma once

#include "runtime/session/protocol.h"

namespace quatrain::gazelle {

const InteractiveProtocol &protocol();

} // namespace quatrain::gazelle
