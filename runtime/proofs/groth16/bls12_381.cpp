#include "runtime/proofs/groth16/curve_definitions.h"

namespace quatrain::groth16 {

const Curve &bls12381() {
  static const CurveOf<math::Bls12381> curve;
  return curve;
}

} // namespace quatrain::groth16
