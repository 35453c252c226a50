// The one source of every engine. Each includes it in a file compiled for its own instructions, so all here has
// internal linkage and uses nothing of the standard library, whose inline functions the linker would share.
//
// A `Cipher` is made from a `KeyStream`, and has a type `Pair` of two blocks, and `hash(Pair (&)[N])`, which replaces
// each x by AES(key, x) ^ x under the next two keys: one for the low block of each pair, and one for the high.
#pragma once

#include "runtime/garbling/engine.h"

namespace quatrain::garbling {
namespace {

/// A pair in two registers.
struct SplitPair {
  Block first, second;

  static SplitPair join(Block low, Block high) { return {low, high}; }
  static SplitPair load(const void *bytes) {
    return {loadBlock(bytes), loadBlock(static_cast<const std::byte *>(bytes) + sizeof(Block))};
  }
  void store(void *bytes) const {
    storeBlock(bytes, first);
    storeBlock(static_cast<std::byte *>(bytes) + sizeof(Block), second);
  }
  Block low() const { return first; }
  Block high() const { return second; }
  SplitPair operator^(SplitPair other) const { return {first ^ other.first, second ^ other.second}; }
  SplitPair operator&(SplitPair other) const { return {first & other.first, second & other.second}; }

  /// σ(hi, lo) = (hi ^ lo, hi), of each block.
  SplitPair sigma() const { return {sigma(first), sigma(second)}; }
  /// The lowest bit of each block, spread over it.
  SplitPair colors() const { return {color(first), color(second)}; }

private:
  static Block sigma(Block x) { return __builtin_shufflevector(x, x, 1, 0) ^ (x & Block{0, UINT64_MAX}); }
  static Block color(Block x) { return -(__builtin_shufflevector(x, x, 0, 0) & 1); }
};

inline Block &slotAt(Block *slots, uint32_t offset) {
  return *reinterpret_cast<Block *>(reinterpret_cast<std::byte *>(slots) + offset);
}

/// Runs the free gates, and gives each AND gate's inputs to `andGate` for its result.
template <typename AndGate> void runGates(const Piece &piece, Block *slots, AndGate andGate) {
  const vm::Gate *gate = piece.gates;
  auto run = [&](uint32_t count, auto compute) {
#pragma GCC unroll 1
    for (const vm::Gate *end = gate + count; gate != end; ++gate)
      slotAt(slots, gate->out) = compute(slotAt(slots, gate->left), slotAt(slots, gate->right));
  };
  for (const Stretch *stretch = piece.stretches, *end = piece.stretchesEnd; stretch != end; ++stretch) {
    run(stretch->xors, [](Block a, Block b) { return a ^ b; });
    run(stretch->masks, [](Block a, Block b) { return a & b; });
    run(stretch->ands, andGate);
  }
}

template <typename Cipher> void hashPairs(KeyStream &keys, Block *blocks, size_t pairs) {
  Cipher cipher(keys);
  for (; pairs > 0; --pairs, blocks += 2) {
    typename Cipher::Pair hashes[] = {Cipher::Pair::load(blocks).sigma()};
    cipher.hash(hashes);
    hashes[0].store(blocks);
  }
}

template <typename Cipher>
void garble(KeyStream &keys, Block offset, const Piece &piece, Block *slots, std::byte *tables) {
  using Pair = typename Cipher::Pair;
  Cipher cipher(keys);
  const Pair offsetSigma = Pair::join(offset, offset).sigma();
  runGates(piece, slots, [&](Block a, Block b) {
    Pair inputs = Pair::join(a, b), colors = inputs.colors();
    Pair hashes[] = {inputs.sigma(), inputs.sigma() ^ offsetSigma};
    cipher.hash(hashes);
    Pair difference = hashes[0] ^ hashes[1];
    Block offsetIfB = colors.high() & offset;
    (difference ^ Pair::join(offsetIfB, a)).store(tables);
    tables += tableSize;
    Pair halves = hashes[0] ^ (colors & difference);
    return halves.low() ^ (colors.low() & offsetIfB) ^ halves.high();
  });
}

template <typename Cipher> void evaluate(KeyStream &keys, const Piece &piece, Block *slots, const std::byte *tables) {
  using Pair = typename Cipher::Pair;
  Cipher cipher(keys);
  runGates(piece, slots, [&](Block a, Block b) {
    Pair inputs = Pair::join(a, b), colors = inputs.colors();
    Pair hashes[] = {inputs.sigma()};
    cipher.hash(hashes);
    Pair halves = hashes[0] ^ (colors & Pair::load(tables));
    tables += tableSize;
    return halves.low() ^ (colors.high() & a) ^ halves.high();
  });
}

template <typename Cipher> constexpr Engine makeEngine(const char *name) {
  return {name, hashPairs<Cipher>, garble<Cipher>, evaluate<Cipher>};
}

} // namespace
} // namespace quatrain::garbling
