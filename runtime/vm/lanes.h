// An `Apply` of a kernel to whole buffers.
#pragma once

#include "model/vm/program.h"

namespace quatrain::vm {

/// How many times one execution of the instruction does its work. That is 1 for all but an `Apply` to buffers.
inline uint64_t lanesOf(const Function &function, const Instruction &instruction) {
  bool hasLanes = instruction.opcode == Opcode::Apply && !instruction.buffers.empty();
  return hasLanes ? function.buffers[instruction.buffers[0]].elementCount() : 1;
}

/// How many of its buffers are operands: as many as give the kernel its input bits.
inline size_t operandBuffers(const Function &function, const Instruction &apply, const Kernel &kernel) {
  size_t count = 0;
  for (uint64_t bits = 0; count < apply.buffers.size() && bits < kernel.inputCount; ++count)
    bits += function.buffers[apply.buffers[count]].type.bits;
  return count;
}

} // namespace quatrain::vm
