#include "runtime/math/curves.h"
#include "runtime/math/msm_definitions.h"

namespace quatrain::math {

template struct Multiples<Mnt4753::G1>;
template struct Multiples<Mnt4753::G2>;

} // namespace quatrain::math
