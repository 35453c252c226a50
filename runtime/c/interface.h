// A program's parameters and results, as its interface describes them. docs/reference/formats.md gives the JSON.
#pragma once

#include "model/vm/program.h"

#include <gmpxx.h>
#include <string>
#include <vector>

namespace quatrain::c {

enum class Kind : uint8_t { Bool, Integer, Fixed, Decimal, Date, Enum, Array, List, Text, Optional, Tuple, Struct };

/// One port's worth of a type.
struct Leaf {
  /// What follows the parameter's name in the port's.
  std::string suffix;
  uint64_t count = 1;
  /// Fraction bits, or a decimal's places.
  uint32_t scale = 0;
  bool isDecimal = false;
};

struct Type {
  Kind kind = Kind::Integer;
  /// A tuple's parts, a struct's fields, or the one type inside anything else.
  std::vector<Type> parts = {};
  /// Of a struct's fields, or an enum's variants.
  std::vector<std::string> names = {};
  /// Or the capacity.
  uint64_t length = 0;
  /// Whether it is written as a JSON number, since a double holds each of its values.
  bool fitsDouble = false;
  /// Whether it is `int`, `fixed` or `decimal`, with no bounds.
  bool isOpen = false;
  bool isByte = false;
  std::vector<Leaf> leaves = {};
};

/// A parameter or a result. Its ports are `copies` runs of `type.leaves`, from `firstPort` on.
struct Slot {
  std::string name;
  /// With `isEach`, of one member's element.
  Type type;
  size_t firstPort = 0, copies = 1;
  /// Whether it has a copy for each member of a family.
  bool isOfFamily = false;
  bool isEach = false, isRandom = false;
  /// A `.qc` that works it out, if it is a computed input.
  std::string computation = {};

  size_t portOf(size_t copy) const { return firstPort + copy * type.leaves.size(); }
};

struct Interface {
  /// Throws `Refused`, or an error of the JSON library's. A program with no interface gets a slot for each port.
  explicit Interface(const vm::Program &program);

  std::vector<Slot> parameters, results;
  /// For each output port: fraction bits, or a decimal's places.
  std::vector<uint32_t> resultScales;
};

/// Whether an interface is that of a peer which asks for lengths, and will come again with a program.
bool isQuestion(std::string_view interface);

} // namespace quatrain::c
