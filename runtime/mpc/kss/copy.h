// One copy of the circuit: all that its seed decides, apart from its tables. The generator computes these things to
// send them, and the evaluator to check them.
#pragma once

#include "runtime/core/secrets.h"
#include "runtime/mpc/kss/hasher.h"
#include "runtime/mpc/kss/layout.h"

namespace quatrain::kss {

using Blocks = SecretVector<Block>;
/// One bit a byte.
using Bits = SecretVector<uint8_t>;

inline uint8_t colorOf(const Block &label) { return label[0] & 1; }
/// In constant time.
inline Block pick(uint8_t choice, Block ifOne, Block ifZero) { return ifZero ^ ((ifZero ^ ifOne) & spread(choice)); }

Bits randomBits(size_t count);
Blocks packed(const Bits &bits);
inline uint8_t bitAt(std::span<const Block> blocks, size_t index) {
  return blocks[index / 128][index / 64 % 2] >> index % 64 & 1;
}

/// The matrix R, by which the evaluator feeds (y ^ Rr, r) in place of each block y of its input.
class InputEncoding {
public:
  InputEncoding(const Layout &layout, const Block &seed);

  /// Adds Rr to each block, of bits or of their labels. So it both encodes and decodes.
  template <typename Wire> void addMasks(std::span<Wire> wires) const {
    for (size_t bit = 0; bit < fedBits; ++bit) {
      const Wire *mask = &wires[fedBits + bit / encodedBlockBits * maskBits];
      Wire sum = wires[bit];
      for (uint16_t column : rows[bit % encodedBlockBits])
        sum ^= mask[column];
      wires[bit] = sum;
    }
  }

private:
  uint64_t fedBits, maskBits;
  std::vector<std::vector<uint16_t>> rows;
};

/// The matrix of 128 rows, by which each copy outputs a hash of the generator's input.
class InputHash {
public:
  InputHash(const Layout &layout, const Block &coin);
  /// The hash takes only XOR gates, so the colours of its output labels follow from those of the input labels.
  Block ofColors(std::span<const Block> labels) const;

private:
  std::vector<Block> columns;
};

/// What both parties know of a copy, and its hashes. For one thread.
class Copy {
public:
  Copy(const Layout &layout, const Block &runId, uint32_t number);

  /// A label for each wire of either party, the evaluator's being those of its encoded input.
  struct Labels {
    /// Zeros if the labels are active ones, and not those for 0.
    Secret<Block> offset;
    Blocks generator, evaluator;
  };

  Labels labelsFrom(const Block &seed) const;
  Digest commitToSeed(const Block &seed) { return hasher.of(Purpose::Seed, salt, 0, seed); }

  /// An opening is the generator's active labels, and then a random block.
  Digest commitToOpening(const Blocks &opening) { return hasher.start(Purpose::Opening, salt).add(opening).finish(); }
  void encryptOpening(Blocks &opening, const Block &key) const;
  /// From the two transfer keys of each of the evaluator's wires, the pads of this copy's two labels.
  Blocks offerPads(Blocks keys) const;

  /// Commitments to both labels of each of the generator's wires, by colour; and what decodes the input's hash.
  Blocks header(const Labels &labels, const InputHash &hash);
  /// Whether each active label is one of the two to which the header commits.
  uint8_t opensHeader(std::span<const Block> active, const Blocks &header);

  /// Commitments to both keys of each claimed bit, by value; and what decodes the outputs.
  Blocks trailer(std::span<const Block> outputs, const Block &offset);
  Block outputKey(size_t claimed, const Block &label);
  Digest commitToKey(size_t claimed, const Block &key) { return hasher.of(Purpose::KeyCommitment, salt, claimed, key); }
  /// The key under which this copy's nonce travels.
  Block joinKeys(const Blocks &keys) { return hasher.start(Purpose::AllKeys, salt).add(keys).finishKey(); }
  Digest digestKeyCommitments(std::span<const Block> commitments) {
    return hasher.start(Purpose::AllKeyCommitments, salt).add(commitments).finish();
  }

  const uint32_t number;
  /// Public, and fresh for each run and copy. It also seeds the gates' hash.
  Block salt;

private:
  const Layout &layout;
  Hasher hasher;
};

/// Whether `digest` is the one of a pair that `which` picks, in constant time.
uint8_t isOneOfPair(const Digest &digest, const Block *pair, uint8_t which);

} // namespace quatrain::kss
