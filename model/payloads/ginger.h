// The payload of a `.qc` for `ginger`, and the sizes that follow from it.
#pragma once

#include "model/constraints/system.h"
#include "model/vm/program.h"

namespace quatrain::ginger {

/// What follows the private variables in the proof vector: products of variables, or Zaatar's quotient.
enum class Encoding : uint8_t { Quadratic, Linear };

/// The order of BN254's G1, in hexadecimal.
constexpr const char *primeDigits = "30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001";
/// A number that the field cannot hold is limbs of this many bits, lowest first. The last has the sign.
constexpr unsigned limbBits = 32;
constexpr unsigned mostSoundnessBits = 128, mostPrivateSides = 128;
constexpr uint64_t longestVector = (1 << 28) - 1;

/// The product of each wire on the left with each on the right, row by row. With none on the right it is the square of
/// the left, and each row ends at the diagonal.
struct Block {
  std::vector<uint32_t> left, right;

  uint64_t size() const { return right.empty() ? left.size() * (left.size() + 1) / 2 : left.size() * right.size(); }
};

/// The linearity tests of one repetition, on the variables and on what follows them. `privateSides` is how many sides
/// of blocks have a private wire.
std::array<uint32_t, 2> linearityTests(Encoding encoding, uint64_t privateSides);

/// How the statement and the proof vector are laid out.
struct Layout {
  Encoding encoding = Encoding::Linear;
  uint32_t soundnessBits = 0;
  /// For each output port and then each input port, whether its elements are limbs.
  std::vector<bool> hasLimbs;
  std::vector<Block> blocks;

  /// The payload. Under the quadratic encoding each row of the system is `0 * 0 = c`, and the blocks' entries are
  /// numbered after its wires.
  std::string withSystem(std::string_view system) const;
};

/// The wires that one element of a port takes.
inline uint32_t wiresPerElement(const vm::Port &port, bool hasLimbs) {
  return hasLimbs ? (port.type.bits + limbBits - 1) / limbBits : 1;
}

/// A checked view of a program's payload, but for the rows and the recipe. The program must outlive it.
struct Plan : Layout {
  /// Throws `Refused`.
  explicit Plan(const vm::Program &program);

  uint64_t proofLength() const { return lengths[0] + lengths[1]; }
  /// What the verifier really gets, which rounds the request up to whole repetitions.
  uint32_t achievedBits() const;
  bool isPrivate(const std::vector<uint32_t> &side) const;

  const vm::Program &program;
  const constraints::System system;
  /// Wire 0 and the statement.
  const uint32_t publicWires;
  /// Of the two parts of the proof vector. An empty part has no tests and no queries.
  std::array<uint64_t, 2> lengths = {};
  std::array<uint32_t, 2> tests = {};
  /// The queries of a repetition that come from the constraints, on each part.
  std::array<uint32_t, 2> probes = {};
  uint32_t repetitions = 0;

  /// Three for each test, and one for each probe, on the first part and then on the second.
  uint64_t answersPerRepetition() const { return 3 * uint64_t{tests[0] + tests[1]} + probes[0] + probes[1]; }
  uint64_t answerCount() const { return repetitions * answersPerRepetition(); }

private:
  /// Gives the system's bytes.
  std::string_view readLayout(std::string_view payload);
  void checkStatement() const;
  void measure();
};

} // namespace quatrain::ginger
