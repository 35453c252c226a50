// The verifier's side of one batch.
#pragma once

#include "runtime/core/secrets.h"
#include "runtime/proofs/ginger/batch.h"

#include <mutex>

namespace quatrain::ginger {

/// Its secrets serve one batch. The steps come in this order, and those that check throw `BadProof`.
class Verifier {
public:
  Verifier(const Pcp &pcp, const Workers &workers) : pcp(pcp), plan(pcp.plan), workers(workers) {}

  std::array<std::vector<Affine>, 2> encrypt();
  /// The prover must not see it before it has committed to every instance.
  Challenge challenge();
  /// Checks the next instance, but keeps a fault for `finish`.
  void check(const vm::PortValues &inputs, const vm::PortValues &outputs, std::span<const Fr> answers);
  /// Reports the first fault, or else opens the commitments of all instances.
  void finish(std::span<const std::array<Affine, 2>> commitments);

private:
  void addProbes(const Seed &seed, size_t repetition, std::mutex &adding);
  void addSeeded(const Seed &seed, size_t part);
  const char *faultOf(std::span<const PublicWire> statement, const Fr *answers) const;

  const Pcp &pcp;
  const Plan &plan;
  const Workers &workers;
  Secret<Fr> key;
  /// Becomes t.
  SecretVector<Fr> r;
  /// One for each answer.
  SecretVector<Fr> alphas;
  /// Without their queries' entries.
  std::vector<Probes> probes;
  /// For each instance, what its answers say that π(r) is.
  SecretVector<Fr> openings;
  std::string fault;
};

/// Gives outputs only if the whole batch verifies. Throws `Refused` for an input outside its type, and `BadProof`.
Outcome verifyBatch(const Pcp &pcp, Batch inputs, Prover &prover, const Workers &workers, Stats &stats);

} // namespace quatrain::ginger
