#include "runtime/proofs/groth16/curve_definitions.h"

namespace quatrain::groth16 {

const Curve &bn254() {
  static const CurveOf<math::Bn254> curve;
  return curve;
}

} // namespace quatrain::groth16
