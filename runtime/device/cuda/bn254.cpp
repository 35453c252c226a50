#include "runtime/crypto/math/curves.h"
#include "runtime/device/cuda/card_field.h"
#include "runtime/device/cuda/card_group.h"

namespace quatrain::cuda {

std::vector<Family> bn254Families() {
  using C = math::Bn254;
  return {familyOf<device::FieldKernels<C::Fr>, CardFieldKernels<C::Fr>>("bn254_fr", 0xbd0971a48cb4af49),
          familyOf<device::GroupKernels<C::G1>, CardGroupKernels<C::G1>>("bn254_g1", 0xf9a6bfa1944d93b4),
          familyOf<device::GroupKernels<C::G2>, CardGroupKernels<C::G2>>("bn254_g2", 0x8915bb75f3b3f9b9)};
}

} // namespace quatrain::cuda
