// The scheme, its noise, and what an answer shows.
#include "model/he/costs.h"
#include "model/he/fields.h"
#include "model/he/noise.h"
#include "test/runtime/support/expect.h"
#include "test/runtime/support/schedules.h"

#include <cmath>
#include <gmpxx.h>

namespace quatrain::test {
namespace {

using namespace he;

/// Each coefficient's distance from the nearest multiple of modulus / t, as a fraction of the modulus.
std::vector<double> noiseOf(const Client &client, const Ciphertext &ciphertext) {
  const Context &context = client.context;
  Poly phase = client.key.phase(ciphertext);
  mpz_class modulus = 1;
  for (uint32_t row = 0; row < ciphertext.base.size(); ++row)
    modulus *= context.modulus(context.prime(ciphertext.base, row)).value;
  std::vector<mpz_class> values(context.degree);
  for (uint32_t row = 0; row < ciphertext.base.size(); ++row) {
    uint32_t prime = context.prime(ciphertext.base, row);
    mpz_class others = modulus / context.modulus(prime).value;
    uint64_t scale = context.modulus(prime).inverse(mpz_fdiv_ui(others.get_mpz_t(), context.modulus(prime).value));
    RowOp inverse{RowOp::Kind::Inverse, prime, phase[row].get(), {{.row = phase[row].get(), .scalar = scale}}};
    client.arithmetic.run({&inverse, 1});
    for (uint32_t at = 0; at < context.degree; ++at)
      values[at] += others * phase[row][at];
  }
  std::vector<double> noise;
  uint64_t t = context.parameters.plain[0];
  for (const mpz_class &value : values) {
    mpz_class rest = (value * t + modulus / 2) % modulus - modulus / 2;
    noise.push_back(rest.get_d() / modulus.get_d() / double(t));
  }
  return noise;
}

double largest(const std::vector<double> &values) {
  return std::abs(std::ranges::max(values, {}, [](double value) { return std::abs(value); }));
}

/// The slots whose polynomial has every coefficient as large as it can be, and so is the worst factor at one root.
Words worstWeights(const Client &client) {
  const Context &context = client.context;
  Row row = context.upload(Words(context.degree, context.parameters.plain[0] / 2));
  RowOp forward{RowOp::Kind::Forward, context.plainPrime(0), row.get(), {{row.get()}}, nullptr, context.plainPrime(0)};
  client.arithmetic.run({&forward, 1});
  return context.toSlots(context.download(row));
}

struct Scheme : testing::Test {
  const Plan plan{everyStepSchedule()};
  const Layer &layer = plan.schedule.layers[0];
  const uint32_t degree = plan.schedule.parameters.degree;
  const Modulus t{plan.schedule.parameters.plain[0]};
  const Client client{plan, randomValue<Seed>(), parallelOn(1)};
  const EvaluationKey key{Arithmetic(plan.serverContext(), parallelOn(1)), plan.keys, client.evaluationKey()};
  const Words inputs = Sampler().uniform(degree, t);

  std::string query() const {
    vm::FedBits fed = feed(inputs);
    return client.encrypt(layer, plan.start(Side::Client, &fed));
  }
  Model model(const Words &weights) const { return {plan, feed(weights), parallelOn(1)}; }
  std::string answer(const Words &weights) const {
    Model encoded = model(weights);
    std::vector<Values> values = encoded.values;
    return Server(encoded, key, parallelOn(2)).answer(layer, query(), values, Server::Results::Revealed);
  }
};

TEST_F(Scheme, ComputesItsSchedule) {
  for (const Words &weights : {Words(degree), worstWeights(client), Sampler().uniform(degree, t)}) {
    std::vector<Values> values = plan.start(Side::Client, nullptr);
    client.decrypt(layer, answer(weights), values);
    Words wanted = everyStepResults(inputs, weights);
    EXPECT_TRUE(std::ranges::equal(std::span(values[0].numbers).last(wanted.size()), wanted));
  }
}

TEST_F(Scheme, NoiseStaysUnderItsBoundAndNearIt) {
  const Parameters &parameters = plan.schedule.parameters;
  std::vector<CiphertextShape> shapes = shapesOf(parameters, layer);
  std::vector<double> sizes = sizesOf(plan.schedule.recipe, parameters.plain);
  Model encoded = model(worstWeights(client));
  std::string bytes = query();
  Unpacker unpacker(bytes);
  std::vector<Noise> bounds;
  Server(encoded, key, parallelOn(1))
      .evaluate(layer, 0, unpacker, encoded.values[0], [&](uint32_t step, const Ciphertext &ciphertext) {
        bounds.push_back(NoiseModel(parameters).after(layer.steps[step], shapes[step], bounds, [&](uint32_t value) {
          return sizes[value];
        }));
        double slack = std::log2(bounds.back().bound() / largest(noiseOf(client, ciphertext)));
        EXPECT_GT(slack, 1) << "step " << step;
        EXPECT_LT(slack, 32) << "step " << step;
      });
  EXPECT_EQ(bounds.size(), layer.steps.size());
}

/// The greatest gap between two samples' distribution functions, in units in which 3.3 has a chance of 1e-9.
double kolmogorovSmirnov(std::vector<double> first, std::vector<double> second) {
  std::ranges::sort(first);
  std::ranges::sort(second);
  double gap = 0;
  for (size_t index = 0; index < first.size(); ++index)
    gap = std::max(
        gap, std::abs(double(std::ranges::upper_bound(second, first[index]) - second.begin()) - double(index + 1)));
  return gap / std::sqrt(2.0 * double(first.size()));
}

TEST_F(Scheme, AnAnswersNoiseLooksAlikeForZeroAndForMaximalWeights) {
  const Answer &answer = layer.answers[0];
  std::vector<double> bare[2], concealed[2];
  for (bool isMaximal : {false, true}) {
    Model encoded = model(isMaximal ? worstWeights(client) : Words(degree));
    std::string bytes = query();
    Unpacker unpacker(bytes);
    Arithmetic arithmetic(plan.serverContext(), parallelOn(1));
    Server(encoded, key, parallelOn(1))
        .evaluate(layer, 0, unpacker, encoded.values[0], [&](uint32_t step, const Ciphertext &ciphertext) {
          if (step != answer.step)
            return;
          bare[isMaximal] = noiseOf(client, ciphertext);
          concealed[isMaximal] =
              noiseOf(client, Evaluator(arithmetic, key, 0).conceal(ciphertext, Words(degree), answer.floodBits));
        });
  }
  EXPECT_GT(kolmogorovSmirnov(bare[0], bare[1]), 10);
  EXPECT_LT(kolmogorovSmirnov(concealed[0], concealed[1]), 3.3);
  EXPECT_GT(largest(concealed[1]) / largest(bare[1]), 0x1p40 * degree);
}

// Random inputs make any slot look uniform, so it is the difference of two answers to one query that must.
TEST_F(Scheme, SpareSlotsAndSharesAreUniformWhateverTheWeights) {
  using Results = Server::Results;
  const std::string same = query();
  for (const Words &weights : {Words(degree), worstWeights(client)})
    for (Results results : {Results::Revealed, Results::Shared}) {
      Model encoded = model(weights);
      auto slots = [&] {
        std::vector<Values> values = encoded.values;
        std::string bytes = Server(encoded, key, parallelOn(1)).answer(layer, same, values, results);
        Unpacker unpacker(bytes);
        return client.key.decrypt(unpacker, 0);
      };
      Words first = slots(), second = slots(), uniform = Sampler().uniform(degree / 2, t);
      std::vector<double> halves[2];
      for (uint32_t slot = 0; slot < degree; ++slot)
        halves[slot / (degree / 2)].push_back(double(t.subtract(first[slot], second[slot])));
      auto isUniform = [&](const auto &half) {
        return kolmogorovSmirnov(half, {uniform.begin(), uniform.end()}) < 3.3;
      };
      EXPECT_EQ(isUniform(halves[0]), results == Results::Shared);
      EXPECT_TRUE(isUniform(halves[1]));
    }
}

TEST_F(Scheme, AnAnswerIsRerandomised) {
  Model encoded = model(Words(degree));
  std::vector<Values> values = encoded.values;
  Server server(encoded, key, parallelOn(1));
  std::string same = query(), first = server.answer(layer, same, values, Server::Results::Revealed),
              second = server.answer(layer, same, values, Server::Results::Revealed);
  EXPECT_EQ(first.size(), countsOf(plan.schedule).answerBytes);
  EXPECT_NE(first.substr(first.size() - 64), second.substr(second.size() - 64));
}

TEST_F(Scheme, AResidueThatIsNotReducedIsRefused) {
  std::string bytes = query();
  std::fill_n(bytes.begin() + sizeof(Seed), 8, char(0xff));
  Unpacker unpacker(bytes);
  EXPECT_TRUE(throws<Refused>([&] { readQuery(client.arithmetic, unpacker); }, "not reduced"));
}

TEST(Sampler, ItsDistributionsHaveTheStatedMoments) {
  constexpr size_t count = 1 << 18;
  Modulus q(786433);
  auto moment = [&](const Words &words, int power) {
    double total = 0;
    for (uint64_t word : words)
      total += std::pow(double(q.centre(word)), power);
    return total / count;
  };
  Sampler random;
  Words errors = random.errors(count, q), secret = random.ternary(count, q), uniform = random.uniform(count, q);
  EXPECT_NEAR(moment(errors, 1), 0, 0.05);
  EXPECT_NEAR(std::sqrt(moment(errors, 2)), errorDeviation, 0.04);
  EXPECT_NEAR(moment(secret, 1), 0, 0.012);
  EXPECT_NEAR(moment(secret, 2), 2.0 / 3, 0.007);
  EXPECT_NEAR(moment(uniform, 2) / 786433 / 786433, 1.0 / 12, 0.001);
  // AES-256 of a block of zeros under a key of zeros starts dc 95 c0 78 a2 40 89 89.
  EXPECT_EQ(Sampler(Seed{}).bits(1, 64)[0], 0x898940a278c095dcU);
}

TEST(Schedule, SurvivesItsFile) {
  std::string bytes = fields::written(everyStepSchedule());
  EXPECT_EQ(bytes, fields::written(fields::read<Schedule>(bytes)));
}

TEST(Schedule, WhatCouldGiveAWrongAnswerIsRefused) {
  using Kind = Step::Kind;
  auto refuses = [](const char *reason, const std::function<void(he::Schedule &, std::vector<Step> &)> &change) {
    he::Schedule schedule = everyStepSchedule();
    change(schedule, schedule.layers[0].steps);
    return throws<Refused>([&] { verify(schedule); }, reason);
  };
  auto stepOf = [](std::vector<Step> &steps, Kind kind) {
    return uint32_t(std::ranges::find(steps, kind, &Step::kind) - steps.begin());
  };
  EXPECT_TRUE(refuses("do not suit", [&](auto &, auto &steps) {
    steps.push_back({Kind::SwitchKey, {{stepOf(steps, Kind::Multiply)}}, 1});
  }));
  EXPECT_TRUE(refuses("differ in modulus", [&](auto &, auto &steps) {
    steps.push_back({Kind::Combine, {{0}, {stepOf(steps, Kind::SwitchKey)}}});
  }));
  EXPECT_TRUE(refuses("come later", [](auto &, auto &steps) { steps.push_back({Kind::Divide, {{999}}}); }));
  EXPECT_TRUE(refuses("not ready", [&](auto &schedule, auto &steps) {
    schedule.layers[0].answers[0].step = stepOf(steps, Kind::Multiply);
  }));
  EXPECT_TRUE(refuses("128 bits", [](auto &schedule, auto &) { schedule.parameters.degree /= 2; }));
  EXPECT_TRUE(refuses("suitable prime", [](auto &schedule, auto &) { schedule.parameters.limbs[1] = 131073; }));
  EXPECT_TRUE(refuses("names no value", [](auto &schedule, auto &) { schedule.packings[0].base += 1 << 20; }));
}

} // namespace
} // namespace quatrain::test
