#include "runtime/math/curves.h"
#include "runtime/math/msm_definitions.h"

namespace quatrain::math {

template struct Multiples<Bls12381::G1>;
template struct Multiples<Bls12381::G2>;

} // namespace quatrain::math
