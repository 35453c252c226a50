#include "runtime/crypto/math/curves.h"
#include "runtime/crypto/math/msm_definitions.h"

namespace quatrain::math {

template struct Multiples<Bls12381::G1>;
template struct Multiples<Bls12381::G2>;

} // namespace quatrain::math
