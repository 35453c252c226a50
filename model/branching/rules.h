// The arithmetic that says where each state of a branching program goes.
#pragma once

#include "model/vm/intervals.h"

#include <optional>

namespace quatrain::branching {

using exact::Integer;
using exact::Interval;
using exact::Wide;
using Bounds = Interval<Integer>;

/// Files hold these numbers. All are total, and mean what the VM's opcodes of the same names do.
enum class Op : uint8_t {
  /// `constants[x]`.
  Constant,
  /// Element `y` of input port `x`.
  Hidden,
  /// Bit `y % bitsPerElement` of element `y / bitsPerElement` of input port `x`, less the port's least value.
  Bit,
  /// Entry `a` of `tables[x]`, or its first if there is no such entry.
  Lookup,
  Popcount,
  /// `x * a + y * b`.
  Add,
  Mul,
  Div,
  Mod,
  Shl,
  Shr,
  And,
  Or,
  Xor,
  Min,
  Max,
  Less,
  Equal,
  /// `(x * a + y * b) % c`.
  AddMod,
  /// `b` unless `a` is 0, and else `c`.
  Select,
};

constexpr int64_t bitsPerElement = 1 << 13;
/// A greater amount counts as this.
constexpr unsigned longestShift = 1 << 14;
/// No value has more bits.
constexpr size_t longestNumber = 1 << 17;

constexpr unsigned operandCount(Op op) { return op < Op::Lookup ? 0 : op < Op::Add ? 1 : op < Op::AddMod ? 2 : 3; }

/// Its operands `a`, `b` and `c` are the values of earlier rules. Those that it lacks are 0.
struct Rule {
  Op op = Op::Constant;
  uint32_t operands[3] = {};
  int64_t x = 0, y = 0;
  bool operator==(const Rule &) const = default;
};

/// The operation of the same name, if there is one before `AddMod`.
std::optional<Op> operationOf(vm::Opcode opcode);
/// The converse, from `Popcount` to `Equal`.
vm::Opcode opcodeOfRule(Op op);

/// The value of a rule from `Popcount` on.
Integer compute(const Rule &rule, const Integer &a, const Integer &b, const Integer &c);
/// The same, for operands that fit a word, but that an amount past 63 counts as that.
Wide computeWide(const Rule &rule, Wide a, Wide b, Wide c);

/// For a rule from `Popcount` on, and any operands within their bounds. It ignores the operands that the rule lacks.
template <typename Number>
Interval<Number> boundsOf(const Rule &rule, const Interval<Number> &a, const Interval<Number> &b,
                          const Interval<Number> &c);

/// The low 64 bits of its two's complement.
int64_t lowWord(const Integer &number);

} // namespace quatrain::branching
