// Proofs, statements and verifying keys, to and from the JSON of snarkjs.
//
// The readers throw `Refused`, with a message that names the member and not the file. They take a number as a decimal
// or `0x` string, or bare. A writer puts all on one line if `indent` is negative.
#pragma once

#include "runtime/proofs/groth16/groth16.h"

namespace quatrain::groth16::snarkjs {

struct ProofFile {
  Proof points;
  /// Null if the file names none, as other provers' do not.
  const Curve *curve;
};

ProofFile readProof(std::string_view text);
std::vector<mpz_class> readStatement(std::string_view text);
/// A key that names no curve is on BN254.
VerifyingKey readVerifyingKey(std::string_view text);

std::string write(const ProofFile &proof, int indent);
std::string write(const std::vector<mpz_class> &statement, int indent);
std::string write(const VerifyingKey &key, int indent);

} // namespace quatrain::groth16::snarkjs
