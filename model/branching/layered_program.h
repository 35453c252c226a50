// All that is public of a layered, read-once branching program: the payload of its `.qc`.
#pragma once

#include "model/branching/rules.h"
#include "model/vm/program.h"

namespace quatrain::branching {

/// The most states between two symbols.
constexpr uint32_t widest = 4096;
/// The most states that are ever tabulated: inside a symbol, or before `--width` has merged them.
constexpr uint32_t widestUnmerged = 1 << 20;
constexpr uint32_t mostSymbolBits = 16, mostResultBits = 16, mostFedBits = 1 << 16;

/// A bit for each of a layered program's results.
using ResultSet = uint16_t;

/// A value that a state holds: one of `least + stride * i`, for `i` below `count`.
struct Remembered {
  uint32_t rule;
  int64_t least;
  uint64_t stride;
  uint32_t count;
};

/// Gives each value of the state that has this code, with its rule. A code has a digit for each value.
template <typename Take> void forEachValue(const std::vector<Remembered> &state, uint32_t code, Take take) {
  for (const Remembered &value : state) {
    take(value.rule, int64_t(value.least + code % value.count * value.stride));
    code /= value.count;
  }
}

/// Reads the bit that its first rule names, and computes its other rules from that and the state before.
struct Step {
  uint32_t firstRule, endRule;
  std::vector<Remembered> state;

  uint64_t stateCount() const;
  /// Of only the values that some of the results need.
  uint64_t stateCount(const std::vector<ResultSet> &readers, ResultSet results) const;
};

/// Some of the bits of the outputs: the lowest ones of a rule's value.
struct Result {
  uint32_t rule, bits;
};

struct LayeredProgram {
  /// Whose inputs are read bit by bit. All others are hidden in the program.
  int32_t fedParty = vm::everyone;
  std::vector<Integer> constants;
  /// Each entry is a hidden rule.
  std::vector<std::vector<uint32_t>> tables;
  /// The hidden ones, which depend on no fed bit, and then those of each step.
  std::vector<Rule> rules;
  std::vector<Step> steps;
  /// Side by side, the first lowest, they give the bits of all outputs.
  std::vector<Result> results;
  /// How many steps each layer takes.
  std::vector<uint32_t> symbolBits;
  uint32_t width = 1;
  /// λ under `ggh15`, and the statistical security under `cmux`.
  uint32_t security = 0;
  /// Of the ring of `cmux`.
  uint32_t modulus = 0;

  uint32_t hiddenRules() const { return steps.empty() ? rules.size() : steps[0].firstRule; }
  /// Before all steps together, whatever the hidden inputs are.
  uint64_t mostStates() const;
  /// For each rule, the results that depend on it through fed rules alone.
  std::vector<ResultSet> readers() const;

  /// The bits of the outputs, with 0 for those that the chosen results do not give.
  template <typename ValueOf> uint32_t resultCode(ResultSet chosen, ValueOf valueOf) const {
    uint32_t code = 0, first = 0;
    for (size_t index = 0; index < results.size(); first += results[index++].bits)
      if (chosen >> index & 1)
        code |= (uint32_t(valueOf(results[index].rule)) & ((1U << results[index].bits) - 1)) << first;
    return code;
  }
};

std::string encode(const LayeredProgram &layered);
/// Throws `Refused` unless the program's payload is a layered program that suits its ports.
LayeredProgram layeredProgramOf(const vm::Program &program);

/// Whether a rule reads an input of one party while another party's bits are fed. Then each result may be computed
/// apart, and the limit on states holds for each.
bool hasServerSecrets(const LayeredProgram &layered, const vm::Program &program);

unsigned resultBits(const vm::Program &program);

/// The layers, for Graphviz.
std::string dotOf(const LayeredProgram &layered);

} // namespace quatrain::branching
