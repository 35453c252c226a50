// What a schedule counts, sends and takes.
#pragma once

#include "model/he/schedule.h"
#include "model/prices.h"

namespace quatrain::he {

/// Summed over the plaintext moduli, but for `depth` and the keys.
struct Counts {
  uint64_t rotations = 0, hoistedRotations = 0, plainMultiplies = 0, multiplies = 0, depth = 0;
  uint64_t inputs = 0, answers = 0, queryBytes = 0, answerBytes = 0;
  /// Of a query, and of encoding the server's plaintexts.
  double seconds = 0, encodingSeconds = 0;
  /// Of the encoded plaintexts, and the most that ciphertexts take at one time.
  uint64_t plaintextMemory = 0, workingMemory = 0;

  Counts &operator+=(const Counts &other);
};

Counts countsOf(const Parameters &parameters, const Layer &layer, const Prices &prices = {});
Counts countsOf(const Schedule &schedule, const Prices &prices = {});

/// By the keys of `cost --json`, without `bytes`.
std::map<std::string, uint64_t> reportOf(const Schedule &schedule);
uint64_t serverMemory(const Schedule &schedule);

/// For each step, the last one that reads it. An answer's is the number of steps.
std::vector<uint32_t> lastUses(const Layer &layer);

/// A few words.
std::string describe(const Counts &counts);
/// The text of `--emit schedule`.
std::string describe(const Schedule &schedule);

} // namespace quatrain::he
