#include "passes/rlwe/export.h"
#include "passes/rlwe/passes.h"
#include "passes/run.h"

using namespace mlir;

namespace quatrain::rlwe {

void addPasses(OpPassManager &passes) {
  passes.addPass(createShareRotations());
  passes.addPass(createRelinearize());
  passes.addPass(createChooseParameters());
  passes.addPass(createAssignLevels());
  passes.addPass(createHoistRotations());
}

std::optional<he::Schedule> tryLowering(ScheduleOp packed) {
  OwningOpRef<ScheduleOp> copy = packed.clone();
  ScopedDiagnosticHandler ignoreRefusal(packed.getContext(), [](Diagnostic &) {});
  if (failed(runPasses(*copy, addPasses)))
    return std::nullopt;
  he::Schedule schedule;
  exportSchedule(*copy, schedule);
  return schedule;
}

} // namespace quatrain::rlwe
