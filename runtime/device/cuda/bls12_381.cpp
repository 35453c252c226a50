#include "runtime/crypto/math/curves.h"
#include "runtime/device/cuda/card_field.h"
#include "runtime/device/cuda/card_group.h"

namespace quatrain::cuda {

std::vector<Family> bls12381Families() {
  using C = math::Bls12381;
  return {familyOf<device::FieldKernels<C::Fr>, CardFieldKernels<C::Fr>>("bls12_381_fr", 0x20a2b7108dc9bdfc),
          familyOf<device::GroupKernels<C::G1>, CardGroupKernels<C::G1>>("bls12_381_g1", 0x8140a503184b22b3),
          familyOf<device::GroupKernels<C::G2>, CardGroupKernels<C::G2>>("bls12_381_g2", 0xc1d6e1e94e439e20)};
}

} // namespace quatrain::cuda
