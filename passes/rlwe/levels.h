// The analysis of `rlwe-assign-levels`, for those who choose its parameters.
#pragma once

#include "dialects/rlwe/rlwe.h"
#include "model/he/parameters.h"

namespace quatrain::rlwe {

/// Reports an operation that is not as `rlwe-relinearize` leaves it.
mlir::LogicalResult verifyReadyForLevels(ScheduleOp schedule);

bool needsKeys(ScheduleOp schedule);

/// Whether every answer could be flooded and decrypted, if levels were assigned under these parameters.
bool holdsNoise(ScheduleOp schedule, const he::Parameters &parameters);

} // namespace quatrain::rlwe
