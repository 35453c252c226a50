// Computes the wires of a constraint system from a run's inputs.
#pragma once

#include "model/constraints/system.h"
#include "runtime/core/secrets.h"
#include "runtime/vm/ports.h"

namespace quatrain::constraints {

/// `SystemHeader::words()` little-endian words for each wire, holding its value in 0..prime.
using Witness = SecretVector<uint64_t>;

/// `inputs` have passed `checkInputs`. The witness satisfies the system if the run does not fail, which the program's
/// `main` tells. Not constant time.
Witness solveWitness(const System &system, const std::vector<vm::Port> &ports, const vm::PortValues &inputs);

} // namespace quatrain::constraints
