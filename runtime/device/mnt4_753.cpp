#include "runtime/crypto/math/curves.h"
#include "runtime/device/cpu_field.h"
#include "runtime/device/cpu_group.h"

namespace quatrain::device {

template class FieldKernels<math::Mnt4753::Fr>;
template class GroupKernels<math::Mnt4753::G1>;
template class GroupKernels<math::Mnt4753::G2>;

} // namespace quatrain::device
