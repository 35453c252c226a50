// The prover's work on a batch, on this process's threads and its device.
#pragma once

#include "runtime/proofs/ginger/batch.h"
#include "runtime/proofs/ginger/queries.h"

namespace quatrain::ginger {

class LocalProver : public Prover {
public:
  /// It reports as its progress the instances that it has committed to, plus those that it has answered for.
  /// Proof vectors past `keptBytes` are not kept from the commitment to the answers, but are computed again.
  LocalProver(const Pcp &pcp, const Workers &workers, Stats &stats, uint64_t keptBytes = uint64_t{2} << 30)
      : pcp(pcp), workers(workers), stats(stats), keptBytes(keptBytes) {}

  void begin(const Request &given) override { request = &given; }
  Claims commit() override;
  void ask(const Challenge &given, size_t count) override;
  void answer(const TakeAnswers &take) override;

  /// The values of an instance's wires.
  virtual std::vector<Fr> solve(size_t instance) const;

protected:
  /// As `Pcp::extend`.
  virtual bool extend(std::vector<Fr> &wires, const ParallelFor &parallelFor) const;

  const Pcp &pcp;

private:
  using Packed = std::array<PackedPart, 2>;
  struct Instance {
    vm::PortValues outputs;
    /// The public wires, and then the proof vector as integers.
    std::vector<Fr> values;
    Packed packed;
    bool holds = false;
  };

  /// How many instances are worked on at a time.
  size_t waveSize() const;
  /// They end before the first that fails.
  std::vector<Instance> prepare(size_t first, size_t count);
  /// Fills `kept` with the vectors from an instance on.
  void recompute(size_t first);
  std::vector<Fr> answerAll(std::span<const Packed> vectors) const;

  const Workers &workers;
  Stats &stats;
  const uint64_t keptBytes;
  const Request *request = nullptr;
  const Challenge *challenge = nullptr;
  size_t asked = 0;
  /// Of the first instances.
  std::vector<Packed> kept;
};

} // namespace quatrain::ginger
