#include "model/he/sizes.h"

#include <bit>

namespace quatrain::he {

uint64_t polyBytes(const Parameters &parameters, Base base) {
  unsigned bits = base.isExtended ? std::bit_width(parameters.special) : 0;
  for (uint32_t limb = 0; limb < base.limbs; ++limb)
    bits += std::bit_width(parameters.limbs[limb]);
  return packedSize(parameters.degree, bits);
}

uint64_t evaluationKeyBytes(const Parameters &parameters, const KeySet &keys) {
  uint64_t bytes = queryBytes(parameters);
  for (auto [rotation, limbs] : keys)
    bytes += limbs * polyBytes(parameters, {limbs, true});
  return bytes;
}

uint64_t queryBytes(const Parameters &parameters) { return seedBytes + polyBytes(parameters, parameters.freshBase()); }

uint64_t answerBytes(const Parameters &parameters, uint32_t plain, uint32_t stride) {
  unsigned bits = std::bit_width(parameters.plain[plain]);
  return packedSize(parameters.degree / stride, bits + answerHeadroom[0]) +
         packedSize(parameters.degree, bits + answerHeadroom[1]);
}

} // namespace quatrain::he
