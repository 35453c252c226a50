// The values that enter and leave a run.
#pragma once

#include "model/vm/program.h"

#include <optional>
#include <span>

namespace quatrain::vm {

/// One entry for each input port, or for each output port. A party has no value for another party's port.
using PortValues = std::vector<std::optional<Words>>;

/// Whether `party` sees the port. The party `everyone`, who plays every role, sees them all.
inline bool isVisible(const Port &port, int32_t party) {
  return party == everyone || port.party == everyone || port.party == party;
}

/// Throws `Refused`, without naming a value, unless `words` are the port's count of elements within its bounds.
void checkInput(const Port &port, std::span<const uint64_t> words);

/// Throws `Refused` unless there is a good value for each input that `party` sees, and none for any other.
void checkInputs(const Program &program, int32_t party, const PortValues &inputs);

/// Those of all the inputs that `party` sees.
PortValues visibleInputs(const Program &program, int32_t party, const PortValues &inputs);

/// Zeros for each output that `party` sees, and nothing for the others. Throws `Unavailable` if they are too many.
PortValues blankOutputs(const Program &program, int32_t party);

/// Packs one bit from each byte into a port's words, which start as zeros.
void packBits(std::span<const uint8_t> bits, IntType type, Words &words);

/// The memory that the values of all ports take.
uint64_t portBytes(const Program &program);

} // namespace quatrain::vm
