// Groth16 for its callers. Each function throws `Refused` for what is malformed or does not belong together, and
// `Unavailable`, before it starts, if memory or disk would not do. `threads` of 0 means all cores.
#pragma once

#include "runtime/groth16/circuit.h"
#include "runtime/groth16/tables.h"

namespace quatrain::groth16 {

/// Upper estimates, in bytes.
struct Estimate {
  uint64_t setupMemory, proveMemory, keyBytes;
};

Estimate estimate(const Circuit &circuit, unsigned threads = 0);

/// Writes a `.zkey`, from a fresh trapdoor or from a `.ptau` that is prepared for phase 2.
void setup(const Circuit &circuit, const std::string &path, const std::optional<std::string> &ptauPath = std::nullopt,
           unsigned threads = 0);

/// Writes `Tables` of at most `budget` bytes.
void preprocess(const ProvingKey &key, const std::string &path, uint64_t budget, unsigned threads = 0);

/// The proof has been verified. Throws `BadProof` if the witness does not satisfy the constraints.
ProvingResult prove(const ProvingJob &job);

/// Throws `BadProof` at the first constraint that does not hold.
void checkWitness(const Circuit &circuit, const Witness &witness);

/// Compares the curve, the sizes, and the two matrices that a key holds.
void checkKey(const ProvingKey &key, const Circuit &circuit);

/// Points that are fit to verify with. Immutable.
class VerifyingKey {
public:
  VerifyingKey(const Curve &curve, VerifyingPoints given) : curve(curve), points(std::move(given)) {
    curve.checkPoints(points);
  }
  explicit VerifyingKey(const ProvingKey &key) : VerifyingKey(key.curve(), key.curve().verifyingPoints(key)) {}

  /// Throws `BadProof` if a well-formed proof does not verify.
  void verify(const Proof &proof, const std::vector<mpz_class> &statement) const;

  const Curve &curve;
  const VerifyingPoints points;
};

} // namespace quatrain::groth16
