#include "model/vm/exact.h"

#include "model/vm/program.h"

#include <algorithm>
#include <bit>

namespace quatrain::exact {
using vm::Opcode;

namespace {

/// Both round down, and the divisor is not 0.
void divide(bool wantsRemainder, Integer &result, const Integer &a, const Integer &b) {
  (wantsRemainder ? mpz_fdiv_r : mpz_fdiv_q)(result.get_mpz_t(), a.get_mpz_t(), b.get_mpz_t());
}
void divide(bool wantsRemainder, Wide &result, Wide a, Wide b) {
  Wide rest = a % b;
  rest += rest != 0 && (rest < 0) != (b < 0) ? b : 0;
  result = wantsRemainder ? rest : (a - rest) / b;
}

unsigned popcount(const Integer &value) { return mpz_popcount(value.get_mpz_t()); }
unsigned popcount(Wide value) { return std::popcount(uint64_t(value)); }

} // namespace

Integer powerOfTwo(unsigned exponent) { return Integer(1) << exponent; }

unsigned bitLength(const Integer &value) {
  if (value < 0)
    return bitLength(Integer(~value));
  return value == 0 ? 0 : mpz_sizeinbase(value.get_mpz_t(), 2);
}

unsigned bitLength(Wide value) {
  Wide positive = value < 0 ? ~value : value;
  return positive >> 64 ? 64 + std::bit_width(uint64_t(positive >> 64)) : std::bit_width(uint64_t(positive));
}

unsigned shiftAmount(const Integer &amount, unsigned longest) {
  return amount < 0 ? 0 : amount > longest ? longest : amount.get_ui();
}

unsigned shiftAmount(Wide amount, unsigned longest) { return unsigned(std::clamp<Wide>(amount, 0, longest)); }

template <typename Number>
void compute(Opcode opcode, Number &result, const Number &a, const Number &b, unsigned longestShift) {
  switch (opcode) {
  case Opcode::Add: result = a + b; break;
  case Opcode::Sub: result = a - b; break;
  case Opcode::Mul: result = a * b; break;
  case Opcode::Div:
  case Opcode::Mod: b == 0 ? void(result = 0) : divide(opcode == Opcode::Mod, result, a, b); break;
  case Opcode::Shl: result = a << shiftAmount(b, longestShift); break;
  case Opcode::Shr: result = a >> shiftAmount(b, longestShift); break;
  case Opcode::And: result = a & b; break;
  case Opcode::Or: result = a | b; break;
  case Opcode::Xor: result = a ^ b; break;
  case Opcode::Less: result = int(a < b); break;
  case Opcode::Equal: result = int(a == b); break;
  case Opcode::Min: result = std::min(a, b); break;
  case Opcode::Max: result = std::max(a, b); break;
  case Opcode::Popcount: result = a < 0 ? 0 : popcount(a); break;
  default:
    if constexpr (std::is_same_v<Number, Integer>)
      if (b >= 2 && mpz_invert(result.get_mpz_t(), a.get_mpz_t(), b.get_mpz_t()))
        break;
    result = 0;
  }
}

template void compute(Opcode, Integer &, const Integer &, const Integer &, unsigned);
template void compute(Opcode, Wide &, const Wide &, const Wide &, unsigned);

} // namespace quatrain::exact
