// `ginger`: a verifier hands a batch to a prover, and checks its answers. docs/internals/ginger.md describes the
// protocol.
#pragma once

#include "runtime/session/session.h"

namespace quatrain::ginger {

class Pcp;
class Prover;

constexpr uint32_t verifierParty = 0, proverParty = 1;

/// The inputs, or the outputs, of each instance.
using Batch = std::vector<vm::PortValues>;

struct Outcome {
  /// Up to the first instance whose run fails.
  Batch outputs;
  /// Where that run fails.
  std::optional<uint32_t> failure;
};

/// A `run` of its sessions or of `BothSides` is a batch of one.
const Protocol &protocol();

/// Plays one batch in the session's role. A prover needs no inputs, but any that it has must be the verifier's.
/// Throws `BadProof` on both sides if the verifier rejects the proof.
Outcome playBatch(Session &session, std::optional<Batch> inputs);
/// The same for a prover of the caller's own.
Outcome proveBatch(Session &session, Prover &prover);

/// The verifier and the prover in one process. It counts the bytes that they hand each other.
class BothSides final : public LocalRun {
public:
  explicit BothSides(std::shared_ptr<const Executable> executable);
  ~BothSides() override;

  Outcome runBatch(Batch inputs);
  vm::PortValues run(const vm::PortValues &inputs) override;
  void useThreads(unsigned count) override { threads = count; }
  const Stats &stats() const override { return measured; }

private:
  std::shared_ptr<const Executable> executable;
  std::unique_ptr<const Pcp> pcp;
  unsigned threads = 0;
  Stats measured;
};

} // namespace quatrain::ginger
