// Multiples of the generator, with no branch or address that depends on a scalar.
#pragma once

#include "runtime/proofs/ginger/elements.h"

namespace quatrain::ginger {

/// The scalars are uniformly random. A handful, 0 among them, meet the one sum that the formula for a chord does not
/// cover, and then spoil their neighbours' results too.
void multiplyGenerator(std::span<Affine> out, std::span<const Fr> scalars, const ParallelFor &parallelFor);

} // namespace quatrain::ginger
