// The semi-honest OT extension of Ishai, Kilian, Nissim and Petrank. Each row costs one block of traffic.
#pragma once

#include "runtime/crypto/ot/ot.h"

namespace quatrain::ot {

/// Transposes each square of 128 by 128 bits, and so turns rows into columns or back.
void transposeSquares(std::span<Block> rows);

std::unique_ptr<Sender> makeIknpSender(link::Link &link, const Digest &linkId, const Block &delta);
std::unique_ptr<Receiver> makeIknpReceiver(link::Link &link, const Digest &linkId);

} // namespace quatrain::ot
