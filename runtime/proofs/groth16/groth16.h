// Groth16 for its callers. Each function throws `Refused` for what is malformed or does not belong together, and
// `Unavailable`, before it starts, if memory or disk would not do. `threads` of 0 means all cores.
#pragma once

#include "runtime/proofs/groth16/circuit.h"
#include "runtime/proofs/groth16/tables.h"

namespace quatrain::groth16 {

/// Upper estimates, in bytes.
struct Estimate {
  uint64_t setupMemory, proveMemory, keyBytes;
};

Estimate estimate(const Circuit &circuit, unsigned threads = 0);

/// Writes a `.zkey`, from a fresh trapdoor or from a `.ptau` that is prepared for phase 2.
void setup(const Circuit &circuit, const std::string &path, const std::optional<std::string> &ptauPath = std::nullopt,
           unsigned threads = 0, KeyUse use = KeyUse::Shared);

/// Writes `Tables` of at most `budget` bytes, and gives their checksum.
Digest preprocess(const ProvingKey &key, const std::string &path, uint64_t budget, unsigned threads = 0);

/// The job has passed `admit`. The proof has been verified. Throws `BadProof` if the witness does not satisfy the
/// constraints.
ProvingResult prove(const ProvingJob &job);

/// Throws `BadProof` at the first constraint that does not hold.
void checkWitness(const Circuit &circuit, const Witness &witness);

/// Returns only if the key gives a valid and fully blinded proof for every witness of the circuit. With a `.ptau`, it
/// must also have that file's tau, alpha and beta.
void checkKey(const ProvingKey &key, const Circuit &circuit, const std::optional<std::string> &ptauPath = std::nullopt,
              unsigned threads = 0);

/// Points that are fit to verify with. Immutable.
class VerifyingKey {
public:
  VerifyingKey(const Curve &curve, VerifyingPoints given, std::optional<Digest> circuit = std::nullopt)
      : curve(curve), points(std::move(given)), circuit(circuit) {
    curve.checkPoints(points);
  }
  /// It is bound if the proving key names its circuit.
  explicit VerifyingKey(const ProvingKey &key);

  /// Throws `Refused` unless the key is bound to these constraints.
  void requireBoundTo(const Circuit &wanted) const;
  /// Throws `BadProof` if a well-formed proof does not verify.
  void verify(const Proof &proof, const std::vector<mpz_class> &statement) const;

  const Curve &curve;
  const VerifyingPoints points;
  /// The digest of the circuit that it is bound to.
  const std::optional<Digest> circuit;

private:
  /// The programs that are known to have that digest.
  std::shared_ptr<Record> programs = std::make_shared<Record>();
};

/// A binding as the member `quatrain_circuit` of a verifying key's JSON spells it, and back.
std::string bindingText(const Digest &circuit);
Digest parseBinding(std::string_view text);

} // namespace quatrain::groth16
