// What a `.qc` for `gazelle` holds beside its circuit.
#pragma once

#include "model/he/schedule.h"

#include <optional>

namespace quatrain::gazelle {

/// A shared value that the circuit takes. It is less than half the plaintext modulus, and has so many bits.
struct Taken {
  uint32_t value, bits;
};

/// The layers up to a stage, and then the values that the circuit takes until it needs another round.
struct Round {
  uint32_t stage;
  std::vector<Taken> taken;
};

struct Homomorphic {
  /// It has one plaintext modulus.
  he::Schedule schedule;
  /// A program whose local functions feed what the schedule's recipe holds, as a `.qc`.
  std::string holders;
  /// The recipe's value for each number that the circuit releases.
  std::vector<uint32_t> released;
  std::vector<Round> rounds;
  /// For each layer, a site of the program's that no other layer has.
  std::map<uint64_t, uint32_t> sites;
};

struct Payload {
  uint32_t client = 0;
  /// Nothing, if all is garbled.
  std::optional<Homomorphic> homomorphic = std::nullopt;
};

/// The sites go into `payloadCosts`, which the program's hash leaves out.
void store(const Payload &payload, vm::Program &program);
/// Throws `Refused`. It does not verify.
Payload loadPayload(const vm::Program &program);

} // namespace quatrain::gazelle
