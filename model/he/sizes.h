// The bytes of keys, queries and answers.
#pragma once

#include "model/he/parameters.h"

#include <map>

namespace quatrain::he {

/// Of `count` numbers of `bits` bits each, side by side in whole words.
constexpr uint64_t packedSize(uint64_t count, unsigned bits) { return (count * bits + 63) / 64 * 8; }

/// For each rotation, the most limbs at which it is made. Rotation 0 stands for relinearising.
using KeySet = std::map<uint32_t, uint32_t>;

uint64_t polyBytes(const Parameters &parameters, Base base);
uint64_t evaluationKeyBytes(const Parameters &parameters, const KeySet &keys);
uint64_t queryBytes(const Parameters &parameters);
/// With a `stride`, an answer gives only the last of every so many coefficients of its plaintext.
uint64_t answerBytes(const Parameters &parameters, uint32_t plain, uint32_t stride = 1);

} // namespace quatrain::he
