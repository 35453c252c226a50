#include "runtime/crypto/math/curves.h"
#include "runtime/device/cuda/card_field.h"
#include "runtime/device/cuda/card_group.h"

namespace quatrain::cuda {

std::vector<Family> mnt4753Families() {
  using C = math::Mnt4753;
  return {familyOf<device::FieldKernels<C::Fr>, CardFieldKernels<C::Fr>>("mnt4_753_fr", 0xf755c0c031014d0),
          familyOf<device::GroupKernels<C::G1>, CardGroupKernels<C::G1>>("mnt4_753_g1", 0x9ba3c6a0dfe689cd),
          familyOf<device::GroupKernels<C::G2>, CardGroupKernels<C::G2>>("mnt4_753_g2", 0xaae06a6703ca6962)};
}

} // namespace quatrain::cuda
