#include "model/branching/rules.h"

#include "model/vm/program.h"

#include <array>

namespace quatrain::branching {
using vm::Opcode;

namespace {

/// From `Popcount` to `Equal`.
constexpr std::array opcodes = {Opcode::Popcount, Opcode::Add, Opcode::Mul,  Opcode::Div,  Opcode::Mod,
                                Opcode::Shl,      Opcode::Shr, Opcode::And,  Opcode::Or,   Opcode::Xor,
                                Opcode::Min,      Opcode::Max, Opcode::Less, Opcode::Equal};

template <typename Number> constexpr unsigned longestShiftOf = std::is_same_v<Number, Wide> ? 63 : longestShift;

template <typename Number> Number arithmetic(const Rule &rule, const Number &a, const Number &b, const Number &c) {
  switch (rule.op) {
  case Op::Add: return a * rule.x + b * rule.y;
  case Op::AddMod: return exact::resultOf<Number>(Opcode::Mod, a * rule.x + b * rule.y, c);
  case Op::Select: return a != 0 ? b : c;
  default: return exact::resultOf(opcodeOfRule(rule.op), a, b, longestShiftOf<Number>);
  }
}

template <typename Number>
Interval<Number> sumRange(const Rule &rule, const Interval<Number> &a, const Interval<Number> &b) {
  return rangeOf(Opcode::Add, productRange(a, {rule.x, rule.x}, false), productRange(b, {rule.y, rule.y}, false));
}

template <typename Number> Interval<Number> remainderRange(const Interval<Number> &a, const Interval<Number> &b) {
  return !a.isSigned() && a.greatest < b.least ? a : rangeOf(Opcode::Mod, a, b);
}

} // namespace

Opcode opcodeOfRule(Op op) { return opcodes[size_t(op) - size_t(Op::Popcount)]; }

std::optional<Op> operationOf(Opcode opcode) {
  const auto *found = std::ranges::find(opcodes, opcode);
  return found == opcodes.end() ? std::nullopt : std::optional(Op(found - opcodes.begin() + int(Op::Popcount)));
}

Integer compute(const Rule &rule, const Integer &a, const Integer &b, const Integer &c) {
  return arithmetic(rule, a, b, c);
}

Wide computeWide(const Rule &rule, Wide a, Wide b, Wide c) { return arithmetic(rule, a, b, c); }

template <typename Number>
Interval<Number> boundsOf(const Rule &rule, const Interval<Number> &a, const Interval<Number> &b,
                          const Interval<Number> &c) {
  unsigned operands = operandCount(rule.op);
  if (a.isSingle() && (operands < 2 || b.isSingle()) && (operands < 3 || c.isSingle())) {
    Number value = arithmetic(rule, a.least, b.least, c.least);
    return {value, value};
  }
  // The cases are where a rule has no opcode, must be bounded for any operands, or can spare states by a tighter bound.
  switch (rule.op) {
  case Op::Add: return sumRange(rule, a, b);
  case Op::Mod: return remainderRange(a, b);
  case Op::AddMod: return remainderRange(sumRange(rule, a, b), c);
  case Op::Select: return !a.isSingle() ? b.hull(c) : a.least != 0 ? b : c;
  case Op::Popcount: return {0, a.width()};
  case Op::Div:
    if (b.least <= 0)
      return {a.isSigned() || b.isSigned() ? Number(-a.magnitude()) : Number(0), a.magnitude()};
    break;
  case Op::Or:
    if (!a.isSigned() && !b.isSigned())
      return {std::max(a.least, b.least), rangeOf(Opcode::Or, a, b).greatest};
    break;
  default: break;
  }
  return rangeOf(opcodeOfRule(rule.op), a, b, longestShiftOf<Number>);
}

template Bounds boundsOf(const Rule &, const Bounds &, const Bounds &, const Bounds &);
template Interval<Wide> boundsOf(const Rule &, const Interval<Wide> &, const Interval<Wide> &, const Interval<Wide> &);

int64_t lowWord(const Integer &number) {
  uint64_t size = mpz_getlimbn(number.get_mpz_t(), 0);
  return int64_t(number < 0 ? -size : size);
}

} // namespace quatrain::branching
