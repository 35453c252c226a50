// Circuit privacy of `cmux`, as an honest client sees it: one that follows the protocol, and then studies its answer.
#include "model/branching/layered_program.h"
#include "runtime/he/cmux/cmux.h"
#include "runtime/he/cmux/sanitizer.h"
#include "test/runtime/support/expect.h"
#include "test/runtime/support/links.h"
#include "test/runtime/support/programs.h"

#include <cmath>
#include <gtest/gtest.h>
#include <numeric>
#include <set>

namespace quatrain::cmux {
namespace {

constexpr unsigned length = 8, guesses = 1 << length;
constexpr int32_t client = 0, server = 1;

/// Whether the client's byte equals that of `owner`.
vm::Program equality(int32_t owner) {
  using namespace branching;
  LayeredProgram layered;
  auto add = [&](Rule rule) {
    layered.rules.push_back(rule);
    return uint32_t(layered.rules.size() - 1);
  };
  for (unsigned number = 0; number < length; ++number) {
    add({Op::Constant, {}, number});
    layered.constants.emplace_back(number);
  }
  uint32_t one = 1, all = one, hidden = add({Op::Hidden, {}, 1});
  std::vector<uint32_t> wanted(length);
  for (uint32_t bit = 0; bit < length; ++bit)
    wanted[bit] = add({Op::And, {add({Op::Shr, {hidden, bit}}), one}});
  for (uint32_t bit = 0; bit < length; ++bit) {
    uint32_t read = add({Op::Bit, {}, 0, bit});
    all = add({Op::And, {all, add({Op::Equal, {read, wanted[bit]}})}});
    layered.steps.push_back({read, all + 1, {{all, 0, 1, 2}}});
  }
  layered.fedParty = client;
  layered.results = {{all, 1}};
  layered.symbolBits.assign(length, 1);
  layered.width = 2;
  layered.modulus = currentModulus;
  layered.security = defaultStatisticalBits;
  vm::Program program = test::plainProgram({{}}, {{client, test::u1, 1}});
  program.backend = "cmux";
  program.parties = {"client", "server"};
  program.locals = {0, 0};
  program.inputs = {test::inputPort(client, test::u8, 1), test::inputPort(owner, test::u8, 1)};
  program.payload = encode(layered);
  return program;
}

/// All that a client can decrypt of an answer, with the noise: each phase as a fraction of its modulus.
struct View {
  std::vector<double> phases;
  double plainModulus;
};

View viewOfBare(const he::Seed &seed, std::string_view answer) {
  Arithmetic arithmetic(Parameters::bare(currentModulus, length).gadget);
  View view{{}, 2};
  for (uint64_t phase : arithmetic.phases(arithmetic.secret(seed), answer))
    view.phases.push_back(double(phase) / currentModulus);
  return view;
}

/// By schoolbook products, which share nothing with the client's own decryption.
View viewOfSanitized(const Sanitizing &parameters, const he::Seed &seed, std::string_view answer) {
  const size_t size = parameters.ring.degree;
  const lattice::Modulus prime(parameters.prime());
  const unsigned firstBits = prime.bits + he::answerHeadroom[0], secondBits = prime.bits + he::answerHeadroom[1];
  // Entry `size - 1 - i` is coefficient i of the secret, and the negated ones follow.
  std::vector<uint32_t> reversed(2 * size);
  he::Words secret = he::Sampler(Sanitizer::secondSeed(seed).value).ternary(size, prime);
  for (size_t at = 0; at < size; ++at)
    reversed[2 * size - 1 - at] = -(reversed[size - 1 - at] = prime.centre(secret[at]));
  View view{{}, double(prime.value)};
  for (he::Unpacker in(answer); view.phases.size() < parameters.tests();) {
    he::Words first = in.bits(parameters.testsPerCiphertext(), firstBits), words = in.bits(size, secondBits);
    std::vector<uint32_t> second(words.begin(), words.end());
    for (size_t test = 0; test < first.size(); ++test) {
      uint32_t product =
          std::inner_product(second.begin(), second.end(), &reversed[size - (test + 1) * parameters.stride], 0U);
      view.phases.push_back(std::ldexp(first[test], -int(firstBits)) + std::ldexp(product, -int(secondBits)));
    }
  }
  view.phases.resize(parameters.tests());
  return view;
}

/// The mean square of the differences around the circle. A `scale` of the plaintext modulus leaves only the noise.
double distance(const View &left, const View &right, double scale) {
  double total = 0;
  for (size_t at = 0; at < left.phases.size(); ++at)
    total += std::pow(std::remainder((left.phases[at] - right.phases[at]) * scale, 1), 2);
  return total / double(left.phases.size());
}

/// The client asks once, and then evaluates its own query with each guess of the server's byte.
struct Replay {
  static constexpr uint64_t secret = 0xb5, asked = 0x4c;

  Replay(const vm::Program &program, const std::function<View(const he::Seed &, std::string_view)> &viewOf) {
    std::unique_ptr<outsourced::Scheme> scheme = protocol().open(program);
    auto seed = randomValue<he::Seed>();
    std::unique_ptr<outsourced::Client> asker = scheme->client(seed, oneByOne);
    auto key = scheme->loadKey(asker->evaluationKey(), oneByOne);
    std::string query = asker->encrypt({vm::Words{asked}, {}});
    auto answerFor = [&](uint64_t byte) {
      return scheme->evaluate(*scheme->preprocess({{}, vm::Words{byte}}, oneByOne), *key, query, oneByOne);
    };
    std::string answer = answerFor(secret);
    EXPECT_EQ(asker->decrypt(answer)[0], vm::Words{0});
    View real = viewOf(seed, answer);
    for (uint64_t guess = 0; guess < guesses; ++guess) {
      std::string replayed = answerFor(guess);
      EXPECT_EQ(replayed.size(), answer.size());
      View view = viewOf(seed, replayed);
      ofPhases.push_back(distance(real, view, 1));
      ofNoise.push_back(distance(real, view, view.plainModulus));
      ofBytes.push_back(
          std::inner_product(answer.begin(), answer.end(), replayed.begin(), 0.0, std::plus(), std::not_equal_to()));
    }
  }

  /// The distance of the right guess, over that of a typical one.
  static double ofTheSecret(std::vector<double> distances) {
    double right = distances[secret];
    std::ranges::sort(distances);
    return right / distances[guesses / 2];
  }

  std::vector<double> ofBytes, ofPhases, ofNoise;
};

// A byte from all is evaluated as release 0.2.0 did every byte. This client does not look at it.
TEST(Privacy, ReplayingFindsTheByteInAnAnswerThatIsNotSanitized) {
  Replay replay(equality(vm::everyone), viewOfBare);
  EXPECT_EQ(std::ranges::min_element(replay.ofNoise) - replay.ofNoise.begin(), ptrdiff_t{Replay::secret});
  EXPECT_LT(Replay::ofTheSecret(replay.ofNoise), 0.001);
}

TEST(Privacy, ReplayingFindsNothingOfAServersByte) {
  Sanitizing parameters = Parameters::sanitized(currentModulus, length, 1, defaultStatisticalBits).sanitizing.value();
  Replay replay(equality(server), std::bind_front(viewOfSanitized, parameters));
  EXPECT_NEAR(Replay::ofTheSecret(replay.ofBytes), 1, 0.005);
  EXPECT_NEAR(Replay::ofTheSecret(replay.ofPhases), 1, 0.5);
  EXPECT_NEAR(Replay::ofTheSecret(replay.ofNoise), 1, 0.6);
}

class Sanitized : public testing::Test {
protected:
  /// With a uniform first part.
  Lwe withPhase(uint64_t phase) const {
    Lwe sample{he::Sampler().uniform(degree, prime), phase};
    for (size_t at = 0; at < degree; ++at)
      sample.b = prime.add(sample.b, prime.multiply(sample.a[at], secret[at]));
    return sample;
  }

  const Sanitizing parameters = Parameters::sanitized(currentModulus, length, 16, 40).sanitizing.value();
  const Sanitizer sanitizer{parameters, currentModulus};
  const lattice::Modulus prime{parameters.prime()};
  const he::Seed seed = randomValue<he::Seed>();
  const he::Words secret = he::Sampler(seed).ternary(degree, prime);
  const std::string key = sanitizer.key(seed);
};

TEST_F(Sanitized, APhaseIsOneJustWhereItIsNearerToHalfThePrime) {
  std::vector<Lwe> bits;
  uint32_t wanted = 0;
  for (uint64_t quarter = 0; quarter < 4; ++quarter)
    for (int64_t offset : {-1, 0, 1, 2}) {
      uint64_t phase = prime.add(prime.value * quarter / 4, prime.fromSigned(offset));
      wanted |= uint32_t(4 * uint64_t(std::abs(prime.centre(phase))) > prime.value) << bits.size();
      bits.push_back(withPhase(phase));
    }
  EXPECT_EQ(sanitizer.decrypt(seed, sanitizer.answer(bits, key, oneByOne)), wanted);
}

TEST_F(Sanitized, TheTestsAreUniformButForOneZeroInAUniformPlace) {
  for (uint64_t phase : {uint64_t{3}, prime.value / 2}) {
    const std::vector<Lwe> same(16, withPhase(phase));
    const bool isOne = phase > 3;
    std::set<size_t> zeros;
    // Of quotients of neighbours, which a factor that two tests shared would give away.
    std::vector<double> counts(prime.value);
    for (int trial = 0; trial < 4; ++trial) {
      he::Words values = sanitizer.decryptTests(seed, sanitizer.answer(same, key, oneByOne));
      EXPECT_EQ(std::ranges::count(values, 0), isOne ? 16 : 0);
      for (size_t at = 0; at < values.size(); ++at)
        if (values[at] == 0)
          zeros.insert(at % parameters.windowSize());
        else if (at > 0)
          ++counts[prime.multiply(values[at - 1], prime.inverse(values[at]))];
    }
    EXPECT_GE(zeros.size(), isOne ? 32U : 0U);
    double freedom = double(prime.value - 2), chiSquare = 0,
           mean = std::accumulate(counts.begin() + 1, counts.end(), 0.0) / (freedom + 1);
    for (double count : std::span(counts).subspan(1))
      chiSquare += (count - mean) * (count - mean) / mean;
    EXPECT_LT(chiSquare, freedom + 8 * std::sqrt(2 * freedom));
  }
}

TEST_F(Sanitized, TheNoiseIsAsWideAsTheFlooding) {
  View view = viewOfSanitized(parameters, seed, sanitizer.answer(std::vector(16, withPhase(0)), key, oneByOne));
  // In steps of the plaintext. Rounding the first part adds the variance of one of its own steps.
  double flood = std::exp2(parameters.floodBits) * view.plainModulus / parameters.ring.modulus(2),
         rounding = std::ldexp(view.plainModulus, -int(prime.bits + he::answerHeadroom[0]));
  double variance = distance(view, {std::vector<double>(view.phases.size()), 0}, view.plainModulus);
  EXPECT_NEAR(variance / (flood * flood / 3 + rounding * rounding / 12), 1, 0.15);
  EXPECT_GT(flood, 2 * rounding);
}

TEST_F(Sanitized, AnAnswerIsRerandomised) {
  const std::vector<Lwe> same(16, Lwe{he::Words(degree), 0});
  std::string first = sanitizer.answer(same, key, oneByOne), second = sanitizer.answer(same, key, oneByOne);
  EXPECT_NE(first.substr(first.size() - 64), second.substr(second.size() - 64));
}

TEST(Privacy, AQueryOfTheFirstVersionIsRefusedOnALink) {
  std::shared_ptr<const Executable> executable = test::build(equality(server));
  outsourced::Sizes sizes = outsourced::schemeOf(*executable).firstSizes();
  test::LinkPair links;
  link::Link &asking = *links.first;
  link::Mesh serving(server, std::move(links.second));
  auto sent = test::inBackground([&] {
    asking.sendBytes(std::string(sizes.evaluationKey + sizes.query, 0));
    asking.flush();
  });
  std::unique_ptr<Role> role = protocol().join(*executable, serving, {});
  EXPECT_TRUE(test::throws<Refused>([&] { role->run({{}, vm::Words{5}}); }, "have it upgrade"));
}

} // namespace
} // namespace quatrain::cmux
