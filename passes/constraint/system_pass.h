// What the passes over a `constraint.system` share.
#pragma once

#include "dialects/quat/options.h"
#include "passes/constraint/passes.h"
#include "passes/refusal.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace quatrain::constraints {

/// Whether the rows are to be written as they were traced, which `validate` takes as a step of its proof.
inline bool keepsTracedRows(mlir::ModuleOp module) { return integerOption(module, "traced_rows"); }

/// The refusal of a program that is larger than the module's limit on constraints allows.
inline ThrownRefusal pastLimit(mlir::ModuleOp module, mlir::Location location,
                               const std::string &excess = "the program takes") {
  return {location,
          excess + " more than the limit of " + std::to_string(limitOf(module, "constraints")) + " constraints",
          RefusalCause::Limit};
}

/// Refuses one of Ginger's proof vectors that has more than `most` entries.
inline void requireLength(constraint::SystemOp system, uint64_t length, uint64_t most) {
  if (length > most)
    throw pastLimit(system.getParentOp(), system.getLoc(),
                    "the proof vector has " + std::to_string(length) + " entries, which is");
}

/// Throws `Refused` unless every row is a hint or a rank-1 constraint, or a block of a tiled system.
inline void requireRankOne(constraint::SystemOp system) {
  for (const Row &row : system.getTable().rows)
    if (row.kind != RowKind::AssertZero && row.kind != RowKind::Hint &&
        !(row.kind == RowKind::Block && system.getTiled()))
      throw Refused("the system has a row that must be lowered first");
}

/// After work on so many rows. The allocator would keep what that has freed, in pieces too small for a payload.
inline void returnFreedMemory([[maybe_unused]] size_t rows) {
#ifdef __GLIBC__
  if (rows > 1 << 16)
    malloc_trim(0);
#endif
}

/// Throws `Refused` if the module has none.
inline constraint::SystemOp systemOf(mlir::ModuleOp module) {
  for (auto system : module.getOps<constraint::SystemOp>())
    return system;
  throw Refused("the module has no `constraint.system`");
}

/// A pass that changes the module's table in place. `Base` is the class that TableGen writes.
template <typename Base> class SystemPass : public ThrowingPass<Base> {
public:
  using ThrowingPass<Base>::ThrowingPass;

private:
  virtual void runOn(constraint::SystemOp system, Table &table, const Field &field) = 0;

  void runOrThrow() final {
    constraint::SystemOp system = systemOf(this->getOperation());
    runOn(system, system.getProperties().table, Field(*quat::modulusOf(system)));
  }
};

} // namespace quatrain::constraints
