// Between the words of a clear value and an exact integer. Neither way takes constant time.
#pragma once

#include "model/vm/arithmetic.h"
#include "model/vm/exact.h"

namespace quatrain::vm {

exact::Integer integerOf(Operand value);
/// Fills `words` with the low ones of the integer's two's complement.
void setWords(std::span<uint64_t> words, const exact::Integer &integer);

} // namespace quatrain::vm
