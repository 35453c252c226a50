// SoftSpokenOT's consistency check, which makes an OT extension secure against a malicious receiver.
#pragma once

#include "runtime/crypto/ot/ot.h"

namespace quatrain::ot {

/// What the check adds to an `extend`: a square of rows, the challenge, and the hashes of the choices and the columns.
constexpr uint64_t checkBlocks = baseCount + 1 + 1 + baseCount;

/// The product in GF(2^128), modulo x^128 + x^7 + x^2 + x + 1, with bit i for x^i. In constant time.
Block fieldProduct(Block a, Block b);

std::unique_ptr<Sender> checked(std::unique_ptr<Sender> unchecked, link::Link &link);
std::unique_ptr<Receiver> checked(std::unique_ptr<Receiver> unchecked, link::Link &link);

} // namespace quatrain::ot
