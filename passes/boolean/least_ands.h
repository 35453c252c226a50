// For each function of four bits, a circuit with the fewest AND gates.
#pragma once

#include <array>
#include <cstdint>

namespace quatrain::boolean {

/// Bit r is the function's value where input i is bit i of r.
using TruthTable = uint16_t;

constexpr unsigned smallInputs = 4, mostSmallAnds = 3;
constexpr std::array<TruthTable, smallInputs> inputTables = {0xaaaa, 0xcccc, 0xf0f0, 0xff00};

/// Each byte names a sum: bit 0 stands for the constant 1, the next four for the inputs, and the rest for the ANDs.
struct SmallCircuit {
  uint8_t andCount;
  std::array<uint8_t, 2 * mostSmallAnds> operands;
  uint8_t output;

  /// Runs the circuit on values of any kind. The first of `signals` is the constant 1, and the inputs follow.
  template <typename Value, typename Xor, typename And>
  Value apply(std::array<Value, 1 + smallInputs + mostSmallAnds> signals, Xor makeXor, And makeAnd) const {
    auto sum = [&](uint8_t terms) {
      Value total{};
      for (unsigned term = 0; term < signals.size(); ++term)
        if (terms >> term & 1)
          total = makeXor(total, signals[term]);
      return total;
    };
    for (unsigned gate = 0; gate < andCount; ++gate) {
      Value left = sum(operands[2 * gate]), right = sum(operands[2 * gate + 1]);
      signals[1 + smallInputs + gate] = makeAnd(left, right);
    }
    return sum(output);
  }
};

const SmallCircuit &leastAndCircuit(TruthTable function);

} // namespace quatrain::boolean
