// What a schedule counts, sends and takes.
#pragma once

#include "model/he/schedule.h"

namespace quatrain::he {

/// Seconds on one core, and over a link of 1 Gbit/s. The constants are fixed, so that builds are alike on any machine.
struct TimeModel {
  static constexpr double transformPerSlot = 2.2e-9, termPerSlot = 0.6e-9, samplePerSlot = 4e-9, perByte = 8e-9;

  double degree;

  double transforms(double rows) const { return rows * degree * transformPerSlot; }
  /// A term takes one factor into a pair of rows.
  double terms(double rows) const { return rows * degree * termPerSlot; }
  double decomposition(double limbs) const { return transforms(limbs * (limbs + 1)); }
  double keyProduct(double limbs) const { return terms((limbs + 2) * (limbs + 1)); }
  double division(double rows) const { return transforms(2 * rows) + terms(2 * rows); }
  double product(double limbs) const { return transforms(10 * (2 * limbs + 1)) + terms(7 * (limbs + 2) * (limbs + 2)); }
  /// Encrypting, sending and reading one input.
  double query(double limbs) const {
    return transforms(2 * limbs + 1) + degree * limbs * (3 * samplePerSlot + 6 * perByte);
  }
  double answer(double limbs) const {
    return transforms(limbs * (limbs + 5) + 4) + degree * (8 * samplePerSlot + 8 * perByte);
  }
  /// Encoding plaintexts and making keys are done once for many queries, and count for this share of their time.
  static constexpr double onceShare = 0.05;
  double encoding(double rows) const { return transforms(rows + 2); }
  double key(double limbs) const { return limbs * query(limbs + 1); }
};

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

Counts countsOf(const Parameters &parameters, const Layer &layer);
Counts countsOf(const Schedule &schedule);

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
