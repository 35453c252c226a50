#include "runtime/crypto/math/curves.h"
#include "runtime/device/cpu_field.h"
#include "runtime/device/cpu_group.h"

namespace quatrain::device {

template class FieldKernels<math::Bls12381::Fr>;
template class GroupKernels<math::Bls12381::G1>;
template class GroupKernels<math::Bls12381::G2>;

} // namespace quatrain::device
