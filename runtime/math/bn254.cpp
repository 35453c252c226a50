#include "runtime/math/curves.h"
#include "runtime/math/msm_definitions.h"

namespace quatrain::math {

template struct Multiples<Bn254::G1>;
template struct Multiples<Bn254::G2>;

} // namespace quatrain::math
