// The constraint dialect: numbers under proof.
#pragma once

#include "dialects/quat/quat.h"

#include <dialects/constraint/constraint_dialect.h.inc>
#include <dialects/constraint/constraint_enums.h.inc>
#define GET_TYPEDEF_CLASSES
#include <dialects/constraint/constraint_types.h.inc>
#define GET_OP_CLASSES
#include <dialects/constraint/constraint_ops.h.inc>
