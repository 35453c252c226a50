#include "runtime/crypto/lattice/ring.h"
#include "runtime/crypto/lattice/transform.h"

#include <gtest/gtest.h>
#include <random>

namespace quatrain::lattice {
namespace {

using Kind = RowOp::Kind;
using Words = std::vector<uint64_t>;

void serially(size_t count, const std::function<void(size_t)> &task) {
  for (size_t index = 0; index < count; ++index)
    task(index);
}

const uint64_t largest = primeBelow(uint64_t{1} << maxPrimeBits, 65536);
const Words primes{largest, primeBelow(largest, 65536), 65537, primeAbove(uint64_t{1} << 35, 65536)};

Words perform(const Ring &ring, Kind kind, uint32_t prime, std::vector<Term> terms, uint32_t from = 0,
              uint32_t galois = 1) {
  Words out(2 * size_t{ring.degree});
  RowOp op{kind, prime, out.data(), std::move(terms), out.data() + ring.degree, from, galois};
  ring.run({&op, 1}, serially);
  out.resize(kind == Kind::Sum ? out.size() : ring.degree);
  return out;
}

/// Random residues for pattern 0, and otherwise those that make lazy sums grow fastest.
Words sample(uint32_t degree, uint64_t prime, unsigned pattern) {
  std::mt19937_64 random(degree + pattern);
  Words words(degree);
  for (uint64_t &word : words)
    word = pattern == 0 ? random() % prime : pattern == 1 ? prime - 1 : prime / 2 + (pattern == 2 ? 0 : random() % 2);
  return words;
}

TEST(Modulus, AgreesWithDivision) {
  std::mt19937_64 random(1);
  for (uint64_t prime : primes) {
    Modulus modulus(prime);
    for (int trial = 0; trial < 10000; ++trial) {
      uint64_t a = trial ? random() % prime : prime - 1, b = trial ? random() >> 3 : UINT64_MAX >> 3;
      ASSERT_EQ(modulus.multiply(a, b), uint64_t(Modulus::Wide{a} * b % prime));
    }
    EXPECT_EQ(modulus.multiply(modulus.inverse(12345), 12345), 1U);
  }
  EXPECT_EQ(primeAbove(65537, 65536), 786433U);
  // The least number that passes the test on every base up to 17.
  EXPECT_FALSE(isPrime(341550071728321));
}

TEST(Ring, MultipliesAsTheSchoolbookDoes) {
  constexpr uint32_t degree = 256;
  auto ring = makeCpuRing(degree, primes);
  const Modulus &p = ring->moduli[0];
  Words a = sample(degree, largest, 0), b = sample(degree, largest, 3), wanted(degree);
  for (uint32_t i = 0; i < degree; ++i)
    for (uint32_t j = 0; j < degree; ++j) {
      uint64_t product = p.multiply(a[i], b[j]), &total = wanted[(i + j) % degree];
      total = i + j < degree ? p.add(total, product) : p.subtract(total, product);
    }
  a = perform(*ring, Kind::Forward, 0, {{a.data()}});
  b = perform(*ring, Kind::Forward, 0, {{b.data()}});
  Words product = perform(*ring, Kind::Sum, 0, {{a.data(), nullptr, b.data()}});
  EXPECT_EQ(perform(*ring, Kind::Inverse, 0, {{product.data()}}), wanted);
}

TEST(Ring, AnAutomorphismSubstitutesAPower) {
  constexpr uint32_t degree = 4096, galois = 81;
  auto ring = makeCpuRing(degree, primes);
  Words a = sample(degree, largest, 0), wanted(degree);
  for (uint32_t i = 0; i < degree; ++i)
    wanted[i * galois % degree] = i * galois / degree % 2 ? ring->moduli[0].negate(a[i]) : a[i];
  a = perform(*ring, Kind::Forward, 0, {{a.data()}});
  a = perform(*ring, Kind::Sum, 0, {{a.data()}}, 0, galois);
  EXPECT_EQ(perform(*ring, Kind::Inverse, 0, {{a.data()}}), wanted);
}

TEST(Ring, EveryInstructionSetAgreesWithThePortableOne) {
  for (Instructions instructions : {Instructions::Avx2, Instructions::Avx512})
    for (uint32_t degree = 256; degree <= 32768 && instructions <= chosenInstructions(); degree *= 2) {
      auto fast = makeCpuRing(degree, primes, instructions), twin = makeCpuRing(degree, primes, Instructions::Portable);
      for (uint32_t prime : {0, 2, 3})
        for (unsigned pattern = 0; pattern < 4; ++pattern) {
          SCOPED_TRACE(testing::Message() << degree << " " << prime << " " << pattern);
          Words own = sample(degree, primes[prime], pattern), wide = sample(degree, primes[1], pattern);
          auto agree = [&](Kind kind, const std::vector<Term> &terms, uint32_t from = 0) {
            return perform(*fast, kind, prime, terms, from) == perform(*twin, kind, prime, terms, from);
          };
          ASSERT_TRUE(agree(Kind::Forward, {{own.data()}}, prime));
          ASSERT_TRUE(agree(Kind::Forward, {{wide.data()}}, 1));
          ASSERT_TRUE(agree(Kind::Inverse, {{own.data(), nullptr, nullptr, own[7]}}));
          ASSERT_TRUE(agree(Kind::Overflow, {{own.data(), nullptr, nullptr, prime}, {wide.data()}}));
          std::vector<Term> terms(degree == 256 ? 100 : 1, {wide.data(), own.data(), own.data()});
          terms.push_back({nullptr, wide.data(), nullptr, primes[prime] - 1});
          ASSERT_TRUE(agree(Kind::Sum, terms));
        }
    }
}

} // namespace
} // namespace quatrain::lattice
