// The bits that a branching program reads from a run's inputs, and the outputs that its result stands for.
#pragma once

#include "model/branching/layered_program.h"
#include "runtime/core/secrets.h"
#include "runtime/vm/ports.h"

namespace quatrain::branching {

/// The bit that each step reads.
SecretVector<uint8_t> fedBits(const LayeredProgram &layered, const vm::Program &program, const vm::PortValues &inputs);
vm::PortValues outputsOf(const vm::Program &program, uint32_t result);

} // namespace quatrain::branching
