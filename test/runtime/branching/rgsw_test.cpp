#include "model/branching/layered_program.h"
#include "model/migrations.h"
#include "runtime/he/cmux/sanitizer.h"

#include <cmath>
#include <gtest/gtest.h>

namespace quatrain::cmux {
namespace {

constexpr size_t lengths[] = {0, 1, 2000, 3000, 4000, 8000, 9000, 30000, branching::mostFedBits};

Gadget bareGadget(size_t length) { return Parameters::bare(currentModulus, length).gadget; }

/// Two ciphertexts that swap at each 1 of so many random bits. The one of 0 comes first.
std::array<Rlwe, 2> chain(const Arithmetic &arithmetic, const he::Words &secret, size_t length, uint32_t message) {
  std::array<Rlwe, 2> states{arithmetic.plain(0), arithmetic.plain(message)}, next;
  unsigned parity = 0;
  for (size_t step = 0; step < length; ++step) {
    uint8_t bit = randomValue<uint8_t>() & 1;
    parity ^= bit;
    Rows rows = arithmetic.expand(arithmetic.encryptBit(secret, bit));
    arithmetic.choose(next[0], rows, states[0], states[1]);
    arithmetic.choose(next[1], rows, states[1], states[0]);
    states = next;
  }
  return {states[parity], states[1 - parity]};
}

TEST(Rgsw, EveryLengthFailsWithAChanceUnderTwoToTheMinus64) {
  for (uint32_t modulus : {currentModulus, migrations::cmuxModulus})
    for (size_t length : lengths)
      EXPECT_LT(Parameters::bare(modulus, length).gadget.failureBits(length), -64);
  EXPECT_EQ(bareGadget(3000).digits, 2U);
  EXPECT_EQ(Parameters::bare(migrations::cmuxModulus, 8000).gadget.digits, 2U);
}

TEST(Rgsw, SanitizingMeetsTheStatisticalSecurityWithinTheGuidelines) {
  for (size_t length : lengths)
    for (unsigned bits : {20U, 40U, 64U, mostStatisticalBits})
      for (unsigned resultBits : {1, 16}) {
        Parameters chosen = Parameters::sanitized(currentModulus, length, resultBits, bits);
        const Sanitizing &each = chosen.sanitizing.value();
        double failure = std::exp2(chosen.gadget.switchedFailureBits(length, each.prime()));
        double flooding = each.tests() * each.noiseBound() / std::exp2(each.floodBits + 1);
        EXPECT_LT(failure, 0x1p-64);
        EXPECT_LE(2 * (failure + flooding), std::exp2(-double(bits)));
        EXPECT_LE(std::exp2(each.floodBits) + each.noiseBound(),
                  each.ring.modulus(each.ring.limbs.size()) / (4 * each.prime()));
        EXPECT_LE(each.ring.modulusBits(), each.ring.degree == 4096 ? 106U : 214U);
        EXPECT_GE(std::bit_width(each.ring.limbs[0]), std::bit_width(each.prime()) + he::limbHeadroom);
      }
}

TEST(Rgsw, AChainChoosesRightAndItsNoiseIsWithinTheAnalysis) {
  constexpr size_t length = 300;
  for (Gadget gadget : {bareGadget(length), bareGadget(branching::mostFedBits),
                        Parameters::sanitized(currentModulus, branching::mostFedBits, 1, 128).gadget,
                        Parameters::bare(migrations::cmuxModulus, length).gadget}) {
    Arithmetic arithmetic(gadget);
    he::Words secret = arithmetic.secret(randomValue<he::Seed>());
    Rows key = arithmetic.expand(arithmetic.publicKey(secret));
    auto [zero, other] = chain(arithmetic, secret, length, 0xa5c3);
    EXPECT_EQ(arithmetic.decrypt(secret, arithmetic.answer(other, key)), 0xa5c3U);
    double variance = 0;
    for (uint64_t phase : arithmetic.phases(secret, arithmetic.answer(zero, key)))
      variance += std::pow(double(arithmetic.modulus.centre(phase)), 2) / messageBits;
    // Typical digits have a third of the greatest one's square.
    EXPECT_LT(variance, 2 * gadget.noiseVariance(length));
    EXPECT_GT(variance, gadget.noiseVariance(length) / 100);
  }
}

// Over 1,024 coefficients a measured variance is within 30% of the true one, and the secret's weight within 15%.
TEST(Rgsw, TheNoiseOfASwitchedPhaseIsWithinTheAnalysis) {
  for (size_t length : {4, 2000}) {
    Parameters chosen = Parameters::sanitized(currentModulus, length, 1, defaultStatisticalBits);
    Arithmetic arithmetic(chosen.gadget);
    Sanitizer sanitizer(chosen.sanitizing.value(), currentModulus);
    const lattice::Modulus prime(sanitizer.parameters.prime());
    auto seed = randomValue<he::Seed>();
    he::Words secret = he::Sampler(seed).ternary(degree, prime);
    Rlwe zero = chain(arithmetic, arithmetic.secret(seed), length, 1)[0];
    double variance = 0;
    for (unsigned coefficient = 0; coefficient < degree; ++coefficient) {
      auto [a, phase] = sanitizer.extract(zero, coefficient);
      for (size_t at = 0; at < degree; ++at)
        phase = prime.subtract(phase, prime.multiply(a[at], secret[at]));
      variance += std::pow(double(prime.centre(phase)), 2) / degree;
    }
    double predicted = chosen.gadget.switchedVariance(length, prime.value);
    EXPECT_LT(variance, length == 4 ? 1.5 * predicted : predicted);
    EXPECT_GT(variance, predicted / 4);
  }
}

TEST(Rgsw, AnAnswerThatMetNoBitIsStillEncrypted) {
  Arithmetic arithmetic(bareGadget(0));
  he::Words secret = arithmetic.secret(randomValue<he::Seed>()), none(degree);
  Rows key = arithmetic.expand(arithmetic.publicKey(secret));
  unsigned guessed = 0;
  for (int trial = 0; trial < 8; ++trial) {
    std::string answer = arithmetic.answer(arithmetic.plain(0x1234), key);
    EXPECT_EQ(arithmetic.decrypt(secret, answer), 0x1234U);
    guessed += arithmetic.decrypt(none, answer) == 0x1234;
  }
  EXPECT_LE(guessed, 2U);
}

} // namespace
} // namespace quatrain::cmux
