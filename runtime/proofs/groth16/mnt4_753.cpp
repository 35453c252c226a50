#include "runtime/proofs/groth16/curve_definitions.h"

namespace quatrain::groth16 {

const Curve &mnt4753() {
  static const CurveOf<math::Mnt4753> curve;
  return curve;
}

} // namespace quatrain::groth16
