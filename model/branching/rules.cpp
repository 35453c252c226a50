#include "model/branching/rules.h"

#include <bit>

namespace quatrain::branching {
namespace {

template <typename Number> Number floorRemainder(const Number &a, const Number &b) {
  if (b == 0)
    return 0;
  Number rest = a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? Number(rest + b) : rest;
}

/// `Number` holds any product of two operands.
template <typename Number> Number arithmetic(const Rule &rule, const Number &a, const Number &b, const Number &c) {
  switch (rule.op) {
  case Op::Add: return a * rule.x + b * rule.y;
  case Op::Mul: return a * b;
  case Op::Div: return b == 0 ? Number(0) : Number((a - floorRemainder(a, b)) / b);
  case Op::Mod: return floorRemainder(a, b);
  case Op::And: return a & b;
  case Op::Or: return a | b;
  case Op::Xor: return a ^ b;
  case Op::Min: return std::min(a, b);
  case Op::Max: return std::max(a, b);
  case Op::Less: return int(a < b);
  case Op::Equal: return int(a == b);
  case Op::AddMod: return floorRemainder<Number>(a * rule.x + b * rule.y, c);
  default: return a != 0 ? b : c;
  }
}

} // namespace

Integer compute(const Rule &rule, const Integer &a, const Integer &b, const Integer &c) {
  auto amount = [&] { return b < 0 ? 0 : b > longestShift ? longestShift : b.get_ui(); };
  switch (rule.op) {
  case Op::Popcount: return a < 0 ? 0 : mpz_popcount(a.get_mpz_t());
  case Op::Shl: return a << amount();
  case Op::Shr: return a >> amount();
  default: return arithmetic(rule, a, b, c);
  }
}

Wide computeWide(const Rule &rule, Wide a, Wide b, Wide c) {
  switch (rule.op) {
  case Op::Popcount: return a < 0 ? 0 : std::popcount(uint64_t(a));
  case Op::Shl: return a << std::clamp<Wide>(b, 0, 63);
  case Op::Shr: return a >> std::clamp<Wide>(b, 0, 63);
  default: return arithmetic(rule, a, b, c);
  }
}

int64_t lowWord(const Integer &number) {
  uint64_t size = mpz_getlimbn(number.get_mpz_t(), 0);
  return int64_t(number < 0 ? -size : size);
}

} // namespace quatrain::branching
