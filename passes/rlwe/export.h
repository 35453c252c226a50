// Writes rlwe operations as the steps that the runtime does.
#pragma once

#include "dialects/rlwe/rlwe.h"
#include "model/he/schedule.h"

namespace quatrain::rlwe {

/// It has no limbs until they are chosen.
he::Parameters parametersOf(ScheduleOp schedule);

/// `numberOf` gives the step of each ciphertext among the operands, in their order. An input's argument is left unset.
he::Step stepOf(mlir::Operation *op, llvm::function_ref<uint32_t(mlir::Value)> numberOf);

/// Sets the parameters and the layers from a schedule that has been through all the passes.
void exportSchedule(ScheduleOp lowered, he::Schedule &schedule);

} // namespace quatrain::rlwe
