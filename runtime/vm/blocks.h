#pragma once

#include "model/vm/program.h"

#include <functional>
#include <span>

namespace quatrain::vm {

/// In order, each before those inside it. The visitor's frame is not part of the recursion, which may be deep.
inline void forEachInstruction(std::span<const Instruction> block,
                               const std::function<void(const Instruction &)> &visit) {
  for (const Instruction &instruction : block) {
    visit(instruction);
    forEachInstruction(instruction.body, visit);
    forEachInstruction(instruction.otherwise, visit);
  }
}

} // namespace quatrain::vm
