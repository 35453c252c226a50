#include "runtime/he/cmux/sanitizer.h"

#include "runtime/core/digest.h"

namespace quatrain::cmux {
namespace {

constexpr unsigned ratioBits = 52;

} // namespace

Sanitizer::Sanitizer(const Sanitizing &parameters, uint32_t modulus)
    : parameters(parameters), context(parameters.ring, he::Context::Place::Client), prime(parameters.prime()),
      base{uint32_t(parameters.ring.limbs.size())}, ratio((prime.value << ratioBits) / modulus) {}

Secret<he::Seed> Sanitizer::secondSeed(const he::Seed &seed) {
  return {sha256({"quatrain cmux sanitizer", bytesOf(seed)})};
}

std::string Sanitizer::key(const he::Seed &seed) const {
  he::Arithmetic arithmetic(context, oneByOne);
  he::SecretKey second(arithmetic, secondSeed(seed).value);
  he::Words secret = he::Sampler(seed).ternary(degree, prime);
  std::string bytes = second.evaluationKey({});
  for (size_t first = 0; first < degree; first += parameters.stride)
    second.encrypt(bytes, arithmetic.addendOf(std::span(secret).subspan(first, parameters.stride), 0, base), 0);
  return bytes;
}

he::Words Sanitizer::decryptTests(const he::Seed &seed, std::string_view answer) const {
  he::Arithmetic arithmetic(context, oneByOne);
  he::SecretKey second(arithmetic, secondSeed(seed).value);
  he::Unpacker in(answer);
  he::Words values;
  while (values.size() < parameters.tests())
    std::ranges::copy(second.decryptCoefficients(in, 0, parameters.stride), std::back_inserter(values));
  values.resize(parameters.tests());
  return values;
}

uint32_t Sanitizer::decrypt(const he::Seed &seed, std::string_view answer) const {
  uint32_t message = 0, test = 0;
  for (uint64_t value : decryptTests(seed, answer))
    message |= uint32_t((value - 1) >> 63) << test++ / parameters.windowSize();
  return message;
}

Lwe Sanitizer::extract(const Rlwe &ciphertext, unsigned coefficient) const {
  auto switched = [&](uint64_t word) { return prime.reduce((word * ratio + (1ULL << (ratioBits - 1))) >> ratioBits); };
  Lwe sample{he::Words(degree), switched(ciphertext.b[coefficient])};
  for (size_t at = 0; at < degree; ++at)
    sample.a[at] = at <= coefficient ? switched(ciphertext.a[coefficient - at])
                                     : prime.negate(switched(ciphertext.a[degree + coefficient - at]));
  return sample;
}

SecretVector<Sanitizer::Test> Sanitizer::drawTests(std::span<const Lwe> bits) const {
  // Both are drawn by rejection, and so are exactly uniform.
  const lattice::Modulus window(parameters.windowSize());
  he::Words factors = he::Sampler().uniform(parameters.tests(), lattice::Modulus(prime.value - 1)),
            turns = he::Sampler().uniform(bits.size(), window);
  SecretVector<Test> tests;
  for (size_t bit = 0; bit < bits.size(); ++bit)
    for (uint64_t place = 0; place < window.value; ++place)
      tests.push_back(
          {&bits[bit], factors[tests.size()] + 1, parameters.windowStart() + window.add(place, turns[bit])});
  return tests;
}

std::string Sanitizer::encryptedValues(std::span<const Test> tests, const he::EvaluationKey &publicKey,
                                       std::span<const he::Ciphertext> secret) const {
  const size_t stride = parameters.stride;
  he::Arithmetic arithmetic(context, oneByOne);
  he::Evaluator evaluator(arithmetic, publicKey, 0);
  auto lastPlaceOf = [&](size_t test) { return (test + 1) * stride - 1; };
  // With a piece of `a` reversed, one coefficient of the product is its inner product with that piece of the secret.
  std::vector<he::Poly> factors(secret.size());
  std::vector<he::Summand> summands;
  he::Words words(context.degree);
  for (size_t piece = 0; piece < secret.size(); ++piece) {
    for (size_t test = 0; test < tests.size(); ++test) {
      const uint64_t *a = &tests[test].bit->a[piece * stride], negated = prime.negate(tests[test].factor);
      for (size_t at = 0; at < stride; ++at)
        words[lastPlaceOf(test) - at] = prime.multiply(a[at], negated);
    }
    factors[piece] = arithmetic.lift(context.upload(words), context.plainPrime(0), base);
    summands.push_back({&secret[piece], &factors[piece]});
  }
  std::ranges::fill(words, 0);
  for (size_t test = 0; test < tests.size(); ++test)
    words[lastPlaceOf(test)] =
        prime.multiply(tests[test].factor, prime.subtract(tests[test].bit->b, tests[test].candidate));
  // The other coefficients hold other sums of the secret, and are never sent.
  std::string bytes;
  evaluator.appendAnswer(bytes,
                         evaluator.conceal(evaluator.combine(base, summands, nullptr),
                                           arithmetic.addendOf(words, 0, base), parameters.floodBits),
                         stride);
  return bytes;
}

std::string Sanitizer::answer(std::span<const Lwe> bits, std::string_view key, const ParallelFor &parallel) const {
  he::Arithmetic arithmetic(context, oneByOne);
  const size_t publicKeyBytes = he::queryBytes(parameters.ring), atOnce = parameters.testsPerCiphertext();
  he::EvaluationKey publicKey(arithmetic, {}, key.substr(0, publicKeyBytes));
  he::Unpacker in(key.substr(publicKeyBytes));
  std::vector<he::Ciphertext> secret(parameters.keyCiphertexts());
  std::ranges::generate(secret, [&] { return he::readQuery(arithmetic, in); });

  const SecretVector<Test> tests = drawTests(bits);
  std::string answer(parameters.answerBytes(), 0);
  parallel(parameters.answerCiphertexts(), [&](size_t index) {
    std::span<const Test> rest = std::span(tests).subspan(index * atOnce);
    std::string bytes = encryptedValues(rest.first(std::min(atOnce, rest.size())), publicKey, secret);
    bytes.copy(&answer[index * bytes.size()], bytes.size());
  });
  return answer;
}

} // namespace quatrain::cmux
