// Polynomials modulo X^degree + 1 and each of several primes, in the memory of whatever computes on them.
#pragma once

#include "model/modulus.h"
#include "runtime/core/parallel.h"

#include <memory>
#include <mutex>
#include <vector>

namespace quatrain::lattice {

/// One of a sum's products: `row` times `factor`, or times `scalar` if there is no `factor`. `twin` takes the same
/// factor, for the sum's `twin`. Either may be null, for 0. Rows are below 2^49, and factors and scalars are reduced.
struct Term {
  const uint64_t *row = nullptr, *twin = nullptr, *factor = nullptr;
  uint64_t scalar = 1;
};

/// Work on whole rows of `degree` words. Every result is reduced, so all implementations agree bit for bit.
struct RowOp {
  enum class Kind : uint8_t {
    /// Transforms `terms[0].row`, whose words are residues modulo prime `from`, taken nearest to 0. It may be `out`.
    Forward,
    /// Transforms `terms[0].row` back, and multiplies it by `terms[0].scalar`. It may be `out`.
    Inverse,
    /// Adds the terms place by place, and applies X -> X^galois as to a transformed row. Unless `galois` is 1, no
    /// term reads `out` or `twin`.
    Sum,
    /// The nearest integer to the sum of each term's `row` over the prime whose index is its `scalar`, computed in
    /// doubles as `sum = fma(word, 1.0 / prime, sum)`, in order from 0.
    Overflow,
  };

  Kind kind;
  uint32_t prime;
  uint64_t *out;
  std::vector<Term> terms;
  uint64_t *twin = nullptr;
  uint32_t from = 0, galois = 1;
};

/// Threads may share a ring. It outlives its rows.
class Ring {
public:
  struct GiveBack {
    const Ring *ring = nullptr;
    void operator()(uint64_t *row) const;
  };
  using Row = std::unique_ptr<uint64_t[], GiveBack>;

  /// The degree is a power of two from 256 to 32,768, and each prime is 1 modulo twice that.
  Ring(uint32_t degree, std::span<const uint64_t> primes) : degree(degree), moduli(primes.begin(), primes.end()) {}
  virtual ~Ring() = default;

  /// Its content is arbitrary. Rows are recycled, since a fresh page costs more than transforming it.
  Row allocate() const;
  virtual void upload(uint64_t *row, const uint64_t *words) const = 0;
  virtual void download(uint64_t *words, const uint64_t *row) const = 0;
  /// No operation reads or writes a row that another of them writes. Later calls of this thread see the results.
  virtual void run(std::span<const RowOp> ops, const ParallelFor &parallel) const = 0;

  const uint32_t degree;
  const std::vector<Modulus> moduli;

protected:
  /// Memory that lasts as long as the ring, aligned to 64 bytes. One thread at a time calls this.
  virtual uint64_t *allocateWords(size_t count) const = 0;

private:
  mutable std::mutex poolMutex;
  mutable std::vector<uint64_t *> spareRows;
};

using Row = Ring::Row;

enum class Instructions { Portable, Avx2, Avx512 };

/// The best that this CPU has, or less if `QUATRAIN_RING` is `portable` or `avx2`.
Instructions chosenInstructions();

/// Its rows are in this process's memory, and are wiped when the ring is destroyed.
std::unique_ptr<Ring> makeCpuRing(uint32_t degree, std::span<const uint64_t> primes,
                                  Instructions instructions = chosenInstructions());

} // namespace quatrain::lattice
