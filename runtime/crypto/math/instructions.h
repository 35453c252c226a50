// Which of this CPU's instructions the field arithmetic uses.
#pragma once

namespace quatrain::math {

/// Each includes those before it.
enum class Instructions { Portable, Adx, Ifma };

Instructions bestInstructions();

/// The best there are, or less if `QUATRAIN_FIELD` is `portable` or `adx`. Tests may lower it while no thread computes.
extern Instructions instructions;

} // namespace quatrain::math
