// Packs the answers of a layer into fewer ciphertexts, where its results lie sparsely.
#pragma once

#include "passes/packing/writer.h"

namespace quatrain::he {

/// Masks each ciphertext down to its results, and adds it, rotated, to the first one that has room. It changes
/// `ciphertexts` and the results' `spots`, and returns true, only if that leaves fewer ciphertexts.
bool gather(ScheduleWriter &writer, std::vector<Value> &ciphertexts, std::vector<Spot> &spots);

} // namespace quatrain::he
