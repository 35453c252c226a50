// What the two encodings of the linear PCP have in common. Linearity tests are the same for both, and are not here.
#pragma once

#include "model/payloads/ginger.h"
#include "runtime/proofs/ginger/rows.h"
#include "runtime/proofs/ginger/statement.h"

namespace quatrain::ginger {

/// The values that one repetition's tests read. Each is a sum over the statement, which the verifier makes itself,
/// plus the answer to at most one query.
struct Probes {
  struct Query {
    size_t value;
    std::vector<Fr> entries;
  };

  /// Ends the current value.
  void close() { ends.push_back(wires.size()); }
  /// Adds a query to the current value. One on an empty part is left out.
  void ask(size_t part, std::vector<Fr> entries);
  /// A value with a weight for each wire.
  void addOverWires(std::span<const Fr> all, uint32_t publicWires);
  /// The sums over one instance's public wires.
  std::vector<Fr> publicParts(std::span<const PublicWire> statement) const;

  std::array<std::vector<Query>, 2> queries;
  /// The terms of all sums over the statement, and where each sum ends.
  std::vector<uint32_t> wires;
  std::vector<Fr> weights;
  std::vector<size_t> ends;
};

/// Immutable. The program must outlive it.
class Pcp {
public:
  /// Throws `Refused`, and `Unavailable` if a role would not fit in memory.
  static std::unique_ptr<const Pcp> of(const vm::Program &program);
  virtual ~Pcp() = default;

  /// Appends the second part of the proof vector to the wires, and tells whether they meet the constraints.
  virtual bool extend(std::vector<Fr> &wires, const ParallelFor &parallelFor) const = 0;
  Probes probes(const Seed &seed, size_t repetition) const;
  virtual bool holds(std::span<const Fr> values) const = 0;

  const Plan plan;

protected:
  explicit Pcp(Plan plan);
  virtual Probes draw(Stream &stream) const = 0;

  const Rows rows;
};

/// About what the more demanding role holds for one instance on one thread.
uint64_t memoryFor(const Plan &plan);

} // namespace quatrain::ginger
