// The four messages of a batch, and what a verifier asks of a prover, wherever that is.
#pragma once

#include "runtime/proofs/ginger/pcp.h"
#include "runtime/proofs/ginger/protocol.h"
#include "runtime/session/timing.h"

namespace quatrain::ginger {

constexpr uint64_t largestBatch = 1 << 24;

struct Request {
  /// They have passed `checkInputs`.
  Batch inputs;
  /// ElGamal encryptions of r G, for each entry of the secret vector r: the first point of each, and the second.
  std::array<std::vector<Affine>, 2> encrypted;
};

/// For each instance up to the first whose run fails.
struct Claims {
  Batch outputs;
  /// Encryptions of π(r) G.
  std::vector<std::array<Affine, 2>> commitments;
};

struct Challenge {
  Seed seed;
  /// r, plus a secret multiple of each query.
  std::vector<Fr> t;
};

/// An instance's answers are those of each repetition, and then π(t). For each part, a repetition has π(a), π(b) and
/// π(a + b) for each test, and then π(q + a) for each probe q, where a is that of the first test.
using TakeAnswers = std::function<void(std::span<const Fr>)>;

/// The calls come in this order, once for each batch. What they give has the plan's sizes, and is not trusted further.
class Prover {
public:
  virtual ~Prover() = default;
  /// The request outlives the batch. A prover elsewhere starts to work here, and again at `ask`.
  virtual void begin(const Request &request) = 0;
  virtual Claims commit() = 0;
  /// For the first `count` of the instances that it has committed to. The challenge outlives the batch.
  virtual void ask(const Challenge &challenge, size_t count) = 0;
  /// Calls `take` for each of those, in order.
  virtual void answer(const TakeAnswers &take) = 0;
};

/// Runs the first instance that has no outputs in the clear, if there is one, to learn where it fails.
Outcome conclude(const Plan &plan, const Batch &inputs, Batch outputs);

/// The bytes of a batch's messages.
struct Traffic {
  explicit Traffic(const Plan &plan);
  /// Divides the bytes of a batch between the stages.
  void record(Stats &stats, uint64_t total) const;

  uint64_t shared, perInstance;
};

} // namespace quatrain::ginger
