// Ginger's field and group, and where random elements come from.
#pragma once

#include "runtime/core/parallel.h"
#include "runtime/crypto/math/curves.h"
#include "runtime/crypto/prg.h"

namespace quatrain::ginger {

using Fr = math::Bn254::Fr;
using G1 = math::Bn254::G1;
using Affine = math::Affine<G1>;
using Point = math::Point<G1>;

/// Turns elements into the integers that they stand for, in place, and back.
void toIntegers(std::span<Fr> values);
void fromIntegers(std::span<Fr> values);
std::span<const Fr::Integer> asIntegers(std::span<const Fr> converted);

Fr innerProduct(std::span<const Fr> a, std::span<const Fr> b);

/// Uniform, and from OpenSSL's generator for private values.
void drawSecrets(std::span<Fr> values);

using Seed = std::array<uint8_t, 16>;

/// AES-128 in counter mode, under a seed. Each label has a stream of its own, so threads can draw in any order.
class Stream {
public:
  struct Label {
    /// The first two are the parts of the proof vector.
    uint16_t purpose, repetition;
    uint32_t chunk = 0;
  };
  static constexpr uint16_t forProbes = 2;

  Stream(const Seed &seed, Label label) : prg(loadBlock(seed.data())) { restart(label); }
  void restart(Label label) { prg.seek(quatrain::Block{std::bit_cast<uint64_t>(label), 0}); }
  void fill(std::span<std::byte> bytes) { prg.fill(bytes); }
  std::vector<Fr> elements(size_t count);

private:
  Prg prg;
};

/// Runs `count` tasks, each with a loop for its own work: side by side if there are enough of them to share out.
class Workers {
public:
  explicit Workers(unsigned threads) : count(threadsFor(threads)), loop(parallelOn(count)) {}
  void each(size_t tasks, const std::function<void(size_t, const ParallelFor &)> &task) const;

  const unsigned count;
  const ParallelFor loop;
};

} // namespace quatrain::ginger
