// The long queries, which both sides expand from one seed a chunk at a time, and never hold whole.
#pragma once

#include "runtime/proofs/ginger/digits.h"
#include "runtime/proofs/ginger/elements.h"

namespace quatrain::ginger {

/// Eight words that a vector load reads from one cache line.
struct alignas(64) Line {
  uint64_t words[8];
};

/// One part of a proof vector, in as few digits as its largest entry needs. Each entry is raised by half of what those
/// digits hold, so that a small negative one is short too.
class PackedPart {
public:
  PackedPart() = default;
  explicit PackedPart(std::span<const Fr::Integer> entries);

  const uint64_t *chunk(size_t first) const { return lines[first / 8 * digits].words; }
  uint64_t bytes() const { return lines.size() * sizeof(Line); }

  unsigned digits = 1;
  Fr offset{};

private:
  std::vector<Line> lines;
};

/// The `count` uniform queries that one repetition makes on one part.
struct SeededQueries {
  Seed seed;
  uint16_t part, repetition;
  size_t count;
};

/// For each vector in turn, its product with each seeded query and then with each of `others`. All have `length`.
std::vector<Fr> answerQueries(const SeededQueries &seeded, std::span<const std::span<const Fr>> others,
                              std::span<const PackedPart *const> vectors, size_t length);

/// Adds the seeded queries of the first repetitions to `total`, each times its weight: `count` for each repetition.
void addQueries(std::span<Fr> total, const SeededQueries &seeded, std::span<const Fr> weights,
                const ParallelFor &parallelFor);

} // namespace quatrain::ginger
