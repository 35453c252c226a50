// The registry's entry for `groth16`. It runs a program in the clear: curve.h has the stages of a proof.
#pragma once

#include "runtime/session/protocol.h"

namespace quatrain::groth16 {

const Protocol &protocol();

} // namespace quatrain::groth16
