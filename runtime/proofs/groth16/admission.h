// Decides whether a key may see a witness. Each check runs once, and is then on record.
#pragma once

#include "runtime/proofs/groth16/groth16.h"

namespace quatrain::groth16 {

/// A trusted key has its points checked, but is not compared with a circuit.
enum class Maker { Untrusted, Trusted };

/// Returns only if the job's key and tables are safe to prove with. Without a circuit, the key must be on record.
void admit(const ProvingJob &job, Maker maker = Maker::Untrusted);

/// `checkKey` whatever the record says, and then records the key. Gives its verifying key, bound to the circuit. A
/// verifying key that is `given` must have the same points.
VerifyingKey checkAndBind(const ProvingKey &key, const Circuit &circuit, const VerifyingKey *given = nullptr,
                          const std::optional<std::string> &ptauPath = std::nullopt, unsigned threads = 0);

enum class Lifetime { WhileLoaded, Stored };

/// For what the caller has just made, which needs no check.
void recordOwnKey(const ProvingKey &key, const Circuit &circuit, Lifetime lifetime, unsigned threads = 0);
void recordOwnTables(const ProvingKey &key, const Digest &checksum, unsigned threads = 0);

} // namespace quatrain::groth16
