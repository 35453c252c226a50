// Where the hidden inputs lead each state of a plan, with no branch or address that depends on them.
#pragma once

#include "runtime/vm/branching/plan.h"
#include "runtime/vm/constant_time.h"

namespace quatrain::branching {

/// One thread at a time may use it.
class Transitions {
public:
  /// The plan outlives it. The inputs have passed `checkInputs`.
  Transitions(const Plan &plan, const vm::Program &program, const vm::PortValues &inputs);

  /// For each state of the layer before a step, the codes after a 0 and a 1. They are secret. For a fixed move, it is
  /// any code of the next state.
  SecretVector<std::array<uint32_t, 2>> codes(const Part &part, size_t step);
  /// For a program that reads no bit.
  uint32_t resultCode(const Part &part) const;

private:
  /// Whole, for a hidden rule that another reads. The rules of a step see only its lowest word.
  vm::Operand operandOf(uint32_t rule, bool isWhole) const;
  void compute(uint32_t index);
  uint32_t codeOf(const std::vector<Remembered> &state) const;
  uint64_t &lowWordOf(uint32_t rule) { return words[starts[rule]]; }

  const Plan &plan;
  const LayeredProgram &layered;
  std::vector<size_t> starts;
  SecretVector<uint64_t> words, scratch;
  vm::ConstantTimeArithmetic arithmetic;
};

} // namespace quatrain::branching
