// Straight-line arithmetic modulo the plaintext modulus, by which each party computes what it puts into slots.
//
// Both parties follow one recipe, and each value is the sum of what the two get for it. One that a party knows alone is
// 0 for the other.
#pragma once

#include "model/vm/program.h"

#include <gmpxx.h>
#include <span>

namespace quatrain::he {

enum class Side : uint8_t { Client, Server };

struct RecipeStep {
  enum class Kind : uint8_t {
    /// The next `count` numbers that the party has fed, each of `a` bits, and signed if `b` is 1.
    ClientHeld,
    ServerHeld,
    /// `count` values that the protocol sets before stage `a`.
    Given,
    /// Constant `a`, as the server's.
    Constant,
    Add,
    /// Value `a` times constant `b`.
    Scale,
    /// Each party multiplies what it has of `a` and `b`.
    Multiply,
    /// The client's part of `a`.
    ClientPart,
    /// The `count` coefficients, lowest first, of the polynomial that takes the values of table `a` at 0, 1, ...
    Interpolate,
  };

  Kind kind;
  uint32_t a = 0, b = 0, count = 1;
};

struct Recipe {
  /// Values are numbered in the order in which the steps make them, and a step reads only earlier ones.
  std::vector<RecipeStep> steps;
  /// For each constant, its residue modulo each plaintext modulus.
  std::vector<std::vector<uint64_t>> constants;
  std::vector<std::vector<uint32_t>> tables;
};

/// Of an exact constant, whose denominator the prime does not divide.
uint64_t residueOf(const mpq_class &constant, uint64_t prime);

/// The most values that a polynomial is made to pass through.
constexpr uint32_t maxTable = 32768;

/// When each step of a recipe can be done. Stage 0 needs only what the parties have fed.
struct RecipeOrder {
  /// Throws `Refused` for a recipe that is malformed.
  RecipeOrder(const Recipe &recipe, std::span<const uint64_t> plain, uint32_t stageCount);

  struct Entry {
    uint32_t step, firstValue;
  };
  std::vector<std::vector<Entry>> byStage;
  std::vector<uint32_t> stageOfValue;
};

} // namespace quatrain::he
