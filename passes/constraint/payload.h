// Writes a lowered `constraint.system` as the payload of a `.qc`.
#pragma once

#include "model/payloads/ginger.h"
#include "passes/constraint/system_pass.h"

namespace quatrain::constraints {

struct WrittenSystem {
  /// What `System` reads.
  std::string bytes;
  SystemHeader header;
  /// Over wires. Their entries are numbered after the last wire.
  std::vector<ginger::Block> blocks;
};

/// Wire 0 and the statement come first, then the blocks' factors, and then each variable where a constraint first names
/// it. Proving keys are bound to this order. Adds to the program's sites, and gives it the constraints of each. Takes
/// the system's rows, and throws a refusal if they are past the module's limit.
WrittenSystem writeSystem(constraint::SystemOp system, vm::Program &program);

} // namespace quatrain::constraints
