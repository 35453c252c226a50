// The meaning of the integer operations, on exact numbers. Folding, branching programs and the VM's wide numbers use
// it.
#pragma once

#include <cstdint>
#include <gmpxx.h>

namespace quatrain::vm {
enum class Opcode : uint8_t;
}

namespace quatrain::exact {

using Integer = mpz_class;
/// For operands that fit a word, so that it holds any product.
using Wide = __int128;

Integer powerOfTwo(unsigned exponent);
/// The bits of a non-negative number; for a negative one, those of its complement.
unsigned bitLength(const Integer &value);
unsigned bitLength(Wide value);

/// No valid program shifts further.
constexpr unsigned longestValidShift = 1 << 20;
/// The amount, clamped to 0..`longest`.
unsigned shiftAmount(const Integer &amount, unsigned longest = longestValidShift);
unsigned shiftAmount(Wide amount, unsigned longest);

/// Any opcode from `Add` to `Invert` but `Select`, as model/vm/program.h gives it, before its result is wrapped. The
/// `Popcount` of a negative number is 0. `Number` is `Integer`, or but for `Invert` `Wide`, and `result` is neither
/// operand.
template <typename Number>
void compute(vm::Opcode opcode, Number &result, const Number &a, const Number &b,
             unsigned longestShift = longestValidShift);

template <typename Number>
Number resultOf(vm::Opcode opcode, const Number &a, const Number &b, unsigned longestShift = longestValidShift) {
  Number result = 0;
  compute(opcode, result, a, b, longestShift);
  return result;
}

} // namespace quatrain::exact
