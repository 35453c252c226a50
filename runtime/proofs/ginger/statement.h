// An instance's inputs and outputs as the public wires, and back.
#pragma once

#include "model/payloads/ginger.h"
#include "runtime/proofs/ginger/elements.h"
#include "runtime/vm/ports.h"

namespace quatrain::ginger {

/// Most are short, and then cheap to multiply by.
struct PublicWire {
  Fr::Integer magnitude;
  /// Those after so many are 0.
  uint8_t words;
  bool isNegative;
};

/// Wire 0 and the statement. The inputs have passed `checkInputs`, and the outputs have their ports' sizes. Gives
/// nothing if an output is outside its type, or so large that another number has its wires.
std::optional<std::vector<PublicWire>> statementOf(const Plan &plan, const vm::PortValues &inputs,
                                                   const vm::PortValues &outputs);

vm::PortValues outputsOf(const Plan &plan, std::span<const Fr> wires);

} // namespace quatrain::ginger
