// `quat.primitive`: work that keeps its name until a back end claims it or it is expanded.
#pragma once

#include "dialects/quat/quat.h"

#define GET_OP_CLASSES
#include <dialects/quat/primitive_ops.h.inc>
