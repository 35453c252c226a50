#include "runtime/proofs/ginger/queries.h"
#include "runtime/proofs/ginger/secret_multiples.h"
#include "test/runtime/support/numbers.h"

#include <gtest/gtest.h>

#include <set>

namespace quatrain::ginger {
namespace {

using test::randomElements;
using test::toGmp;

const ParallelFor alone = parallelOn(1);

TEST(SecretMultiples, AgreeWithDoublingAndAdding) {
  std::vector<Fr> scalars = Stream({}, {}).elements(math::batchSize<G1> + 3);
  scalars[1] = Fr::one();
  scalars[2] = -Fr::one();
  std::vector<Affine> points(scalars.size());
  multiplyGenerator(points, scalars, alone);
  for (size_t at = 0; at < scalars.size(); ++at)
    EXPECT_EQ(points[at], (Point(Affine::generator()) * scalars[at]).toAffine()) << at;
}

/// Of both signs, with the extremes of so many bits first.
std::vector<Fr::Integer> entriesOf(unsigned bits, size_t count) {
  std::vector<Fr::Integer> entries;
  mpz_class bound = mpz_class(1) << bits;
  for (const Fr &random : randomElements<Fr>(count, bits)) {
    mpz_class magnitude = entries.size() < 2 ? mpz_class(bound - 1) : mpz_class(toGmp(random) % bound);
    entries.push_back(test::reduced<Fr>(entries.size() % 2 ? mpz_class(-magnitude) : magnitude));
  }
  return entries;
}

Fr productByGmp(std::span<const Fr> query, std::span<const Fr::Integer> entries) {
  mpz_class total;
  for (size_t at = 0; at < entries.size(); ++at)
    total += toGmp(query[at]) * toGmp(entries[at]);
  return test::fromGmp<Fr>(total);
}

TEST(GingerQueries, AnswersEqualGmpsAtEveryWidthOfEntry) {
  constexpr size_t length = 2 * chunkLength + 13;
  std::vector<Fr> random = randomElements<Fr>(length, 1), largest(length, Fr{(-Fr{{1}}).montgomery});
  std::vector<std::span<const Fr>> queries = {random, largest};
  test::onEachInstructionSet([&](int level) {
    for (unsigned bits : {0, 1, 51, 52, 103, 104, 155, 156, 207, 208, 253}) {
      std::vector<Fr::Integer> entries = entriesOf(bits, length);
      PackedPart packed(entries);
      EXPECT_EQ(packed.digits, std::min(bits / digitBits + 1, elementDigits));
      std::vector<Fr> wanted = {productByGmp(random, entries), productByGmp(largest, entries)};
      EXPECT_TRUE(answerQueries({}, queries, std::array{&std::as_const(packed)}, length) == wanted)
          << bits << " bits at level " << level;
    }
  });
}

TEST(GingerQueries, BothSidesExpandTheSameQueries) {
  // More queries than a group, and more entries than a task.
  constexpr size_t length = 9 * chunkLength + 3, count = queriesPerGroup + 6, repetitions = 3;
  const Seed seed{7};
  std::vector<Fr::Integer> entries = entriesOf(253, length);
  const PackedPart packed(entries);
  std::vector<Fr> weights = randomElements<Fr>(count * repetitions, 2), first;
  test::onEachInstructionSet([&](int level) {
    std::vector<Fr> total(length), answers;
    addQueries(total, {seed, 1, 0, count}, weights, parallelOn(2));
    for (uint16_t repetition = 0; repetition < repetitions; ++repetition)
      std::ranges::copy(answerQueries({seed, 1, repetition, count}, {}, std::array{&packed}, length),
                        std::back_inserter(answers));
    EXPECT_TRUE(productByGmp(total, entries) == innerProduct(weights, answers)) << "level " << level;
    if (first.empty())
      first = answers;
    EXPECT_TRUE(answers == first) << "level " << level;
  });
}

TEST(GingerQueries, NoTwoStreamsRepeatAnEntry) {
  std::set<Fr::Integer> seen;
  constexpr size_t length = 3 * chunkLength;
  for (SeededQueries seeded : {SeededQueries{{}, 0, 0, 2}, {{}, 1, 0, 2}, {{1}, 0, 0, 2}})
    for (size_t chosen = 0; chosen < 4; ++chosen) {
      std::vector<Fr> total(length), weights(4);
      weights[chosen] = Fr::one();
      addQueries(total, seeded, weights, alone);
      for (const Fr &entry : total)
        seen.insert(entry.montgomery);
    }
  EXPECT_EQ(seen.size(), 12 * length);
}

TEST(GingerQueries, EntriesAreUniform) {
  // Without rejection, residues below 0.63 of the prime would be likelier by 1 in 84: some 7 deviations here.
  std::vector<Fr> total(1 << 21);
  addQueries(total, {{}, 0, 0, 1}, std::array{Fr::one()}, alone);
  mpz_class prime = toGmp(Fr::modulus), spare = (mpz_class(1) << 260) % prime;
  Fr::Integer bound = test::reduced<Fr>(spare);
  double below = double(std::ranges::count_if(total, [&](const Fr &x) { return math::isLess(x.montgomery, bound); }));
  double share = spare.get_d() / prime.get_d(), size = double(total.size());
  EXPECT_NEAR(below, share * size, 3 * std::sqrt(size * share * (1 - share)));
}

TEST(GingerQueries, TheStreamIsAesInCounterMode) {
  // AES-128 of the blocks 0 and 1 under the key 0, from the first two test cases of GCM's specification.
  std::array<uint8_t, 32> bytes,
      wanted = {0x66, 0xe9, 0x4b, 0xd4, 0xef, 0x8a, 0x2c, 0x3b, 0x88, 0x4c, 0xfa, 0x59, 0xca, 0x34, 0x2b, 0x2e,
                0x58, 0xe2, 0xfc, 0xce, 0xfa, 0x7e, 0x30, 0x61, 0x36, 0x7f, 0x1d, 0x57, 0xa4, 0xe7, 0x45, 0x5a};
  Stream({}, {}).fill(std::as_writable_bytes(std::span(bytes)));
  EXPECT_EQ(bytes, wanted);
}

} // namespace
} // namespace quatrain::ginger
