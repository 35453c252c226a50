// The passes over the rlwe dialect, described in Passes.td.
#pragma once

#include "dialects/rlwe/rlwe.h"
#include "model/he/schedule.h"

#include <mlir/Pass/Pass.h>

namespace quatrain {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include <passes/rlwe/Passes.h.inc>

namespace rlwe {

/// Adds all of them, in order, to a pipeline that runs on schedules.
void addPasses(mlir::OpPassManager &passes);

/// The parameters and layers that the passes make of a copy of `packed`, or nothing if no modulus holds its noise.
std::optional<he::Schedule> tryLowering(ScheduleOp packed);

/// Reports an operation that is not as `rlwe-relinearize` leaves it.
mlir::LogicalResult verifyReadyForLevels(ScheduleOp schedule);

bool needsKeys(ScheduleOp schedule);

/// Whether every answer could be flooded and decrypted, if levels were assigned under these parameters.
bool holdsNoise(ScheduleOp schedule, const he::Parameters &parameters);

} // namespace rlwe
} // namespace quatrain
