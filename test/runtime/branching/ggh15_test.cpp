// The statistical bounds are six standard errors wide, or more.
#include "runtime/obfuscation/ggh15/gaussian.h"
#include "runtime/obfuscation/ggh15/obfuscator.h"

#include <cmath>
#include <gtest/gtest.h>
#include <map>
#include <random>
#include <unistd.h>

namespace quatrain::ggh15 {
namespace {

/// The paper's rules, but with no room for the hardness of learning with errors.
Parameters toy(size_t length, size_t width) {
  for (Parameters parameters{length, width, width + 1, 0, length};; ++parameters.factors)
    if (parameters.dimension = parameters.gadgetColumns() + 40; parameters.holdsNoise())
      return parameters;
}

Matrix uniform(size_t rows, size_t columns, uint32_t modulus) {
  Matrix matrix(rows, columns);
  Random().fillUniform(matrix, modulus);
  return matrix;
}

void expectProduct(const Matrix &a, const Matrix &b, const Matrix &wanted, int64_t modulus) {
  for (size_t row = 0; row < a.rows; ++row)
    for (size_t column = 0; column < b.columns; ++column) {
      auto sum = -int64_t(wanted[row][column]);
      for (size_t at = 0; at < a.columns; ++at)
        sum += int64_t(a[row][at]) * int64_t(b[at][column]);
      ASSERT_EQ(sum % modulus, 0);
    }
}

TEST(Matrix, ProductsAreExactAtTheGreatestResidues) {
  const uint32_t modulus = modulusOf(0), half = modulus / 2;
  Matrix a(30, 3000), b(3000, 40);
  for (Matrix *matrix : {&a, &b})
    for (size_t at = 0; at < matrix->entries.size(); ++at)
      matrix->entries[at] = half - double(at % 7);
  expectProduct(a, b, product(a, b, modulus, Workers(2)), modulus);
}

TEST(Matrix, InversesHoldUnderEveryFactorAndSingularMatricesHaveNone) {
  constexpr size_t size = 75;
  Matrix identity(size, size);
  for (size_t at = 0; at < size; ++at)
    identity[at][at] = 1;
  for (size_t factor = 0; factor < std::size(bases); ++factor) {
    Matrix matrix, inverse;
    do {
      matrix = uniform(size, size, modulusOf(factor));
      matrix[0][0] = matrix[0][1] = bases[factor];
    } while (!invert(inverse = matrix, modulusOf(factor), Workers(1)));
    expectProduct(matrix, inverse, identity, modulusOf(factor));
    for (size_t at = 0; at < size; ++at)
      matrix[40][at] = centred(matrix[3][at] + bases[factor] * double(at), modulusOf(factor));
    EXPECT_FALSE(invert(matrix, modulusOf(factor), Workers(1)));
  }
}

/// Pearson's statistic against the Gaussian on `first + step * Z`, in standard deviations above its mean.
template <typename Draw>
double misfit(double deviation, double centre, int64_t first, int64_t step, int count, Draw draw) {
  std::map<int64_t, double> weights, seen;
  double total = 0, statistic = 0, cells = 0;
  for (auto at = -int64_t(12 * deviation) / step - 2; at * step < int64_t(12 * deviation); ++at)
    total += weights[first + at * step] = std::exp(-std::pow((double(first + at * step) - centre) / deviation, 2) / 2);
  for (int index = 0; index < count; ++index)
    ++seen[draw()];
  for (auto [value, times] : seen)
    EXPECT_TRUE(weights.contains(value));
  for (auto [value, weight] : weights)
    if (double expected = count * weight / total; expected > 20) {
      statistic += std::pow(seen[value] - expected, 2) / expected;
      ++cells;
    }
  // Wilson and Hilferty's cube root makes it normal.
  return (std::cbrt(statistic / cells) - 1 + 2 / (9 * cells)) / std::sqrt(2 / (9 * cells));
}

TEST(Gaussian, HasTheDiscreteDensityWhereARoundedNormalHasNot) {
  Random random;
  for (auto [deviation, centre] : {std::pair(1.0, 0.0), {1.3, -0.37}, {4.0, 0.0}, {4.5, 2.5}, {181.0, 0.9}})
    EXPECT_LT(misfit(deviation, centre, 0, 1, 400'000, [&] { return random.gaussian(deviation, centre); }), 6)
        << deviation;
  std::mt19937_64 generator(1);
  std::normal_distribution<double> normal;
  EXPECT_GT(misfit(1, 0, 0, 1, 400'000, [&] { return std::lround(normal(generator)); }), 6);
}

TEST(Gaussian, TheStashGivesEachClassItsOwnDensity) {
  Random random;
  Stash stash(181, gadgetDeviation);
  auto draw = [&] {
    for (int64_t other = 0; other < 181; other += 2)
      EXPECT_EQ((stash.draw(other, random) - other) % 181, 0);
    return stash.draw(-100, random);
  };
  EXPECT_LT(misfit(gadgetDeviation, 0, 81, 181, 10'000, draw), 6);
}

/// A sphere has the same variance along the trapdoor's own directions, the columns of `[R; I]`, and along the top
/// singular vector of `R`, as along any other. A wrong perturbation shows there first.
TEST(Trapdoor, PreimagesSolveTheirTargetsAndAreSphericalForAnyTrapdoor) {
  constexpr size_t samples = 20'000;
  const Parameters parameters = toy(2, 2);
  const Workers workers(2);
  for (int round = 0; round < 2; ++round) {
    Trapdoor trapdoor = Trapdoor::generate(parameters, workers);
    Residues targets;
    for (size_t factor = 0; factor < parameters.factors; ++factor)
      targets.push_back(uniform(parameters.rows, samples, modulusOf(factor)));
    Matrix c = trapdoor.preimages(targets, workers);
    for (size_t factor = 0; factor < parameters.factors; ++factor)
      expectProduct(trapdoor.a[factor], c, targets[factor], modulusOf(factor));

    const size_t m = parameters.dimension, upper = parameters.uniformColumns(), lower = m - upper;
    Matrix covariance(m, m), basis(m, lower), directions(m, lower), image(m, lower);
    gemm(covariance, c, transposed(c), 1 / (samples * std::pow(parameters.preimageDeviation(), 2)));
    for (size_t row = 0; row < m; ++row)
      for (size_t column = 0; column < m; ++column)
        ASSERT_NEAR(covariance[row][column], row == column, 7 * std::sqrt((1.0 + (row == column)) / samples));

    copy(basis.view().rowsFrom(0, upper), trapdoor.r);
    for (size_t at = 0; at < lower; ++at)
      basis[upper + at][at] = 1;
    directions = basis;
    for (int power = 0; power < 12; ++power) {
      gemm(image, covariance, directions);
      for (size_t column = 0; column < lower; ++column) {
        double variance = 0, norm = 0;
        for (size_t row = 0; row < m; ++row) {
          variance += directions[row][column] * image[row][column];
          norm += std::pow(directions[row][column], 2);
        }
        ASSERT_NEAR(variance / norm, 1, 6.5 * std::sqrt(2.0 / samples));
      }
      Matrix inner(lower, lower);
      gemm(inner, transposed(basis), directions);
      gemm(directions, basis, inner);
    }
  }
}

class Chains : public testing::TestWithParam<std::vector<uint32_t>> {};

TEST_P(Chains, AreRightOnEveryInput) {
  constexpr uint32_t states = 3;
  branching::LayeredProgram layered;
  layered.symbolBits = GetParam();
  std::mt19937 generator(layered.symbolBits.size());
  branching::Diagram diagram;
  for (uint32_t bits : layered.symbolBits)
    for (uint32_t bit = 0; bit < bits; ++bit) {
      auto &moves = diagram.moves.emplace_back(diagram.moves.empty() ? 1 : states);
      uint32_t turn = generator();
      for (uint32_t state = 0; state < moves.size(); ++state)
        moves[state] = {(state + turn % states) % states, (state + turn % states + 1) % states};
    }
  diagram.results = {0, 1, 0};

  // One state more than is needed, as `--width` may give.
  Obfuscator obfuscator(layered, toy(layered.symbolBits.size(), states + 1), {}, 2);
  std::filesystem::path folder = testing::TempDir() + "ggh15-" + std::to_string(getpid());
  std::filesystem::create_directory(folder);
  obfuscator.initialize(folder / "keys", false);
  obfuscator.obfuscate(folder / "keys", diagram, folder / "locked", "");
  const size_t steps = diagram.moves.size();
  unsigned accepted = 0;
  for (uint32_t input = 0; input < 1U << steps; ++input) {
    std::vector<uint8_t> bits(steps);
    for (size_t step = 0; step < steps; ++step)
      bits[step] = input >> step & 1;
    bool accepts = obfuscator.evaluate(folder / "locked", bits);
    EXPECT_EQ(accepts, diagram.results[diagram.follow(0, steps, 0, input)] == 1) << input;
    accepted += accepts;
  }
  EXPECT_GT(accepted, 0U);
  EXPECT_LT(accepted, 1U << steps);
  std::filesystem::remove_all(folder);
}

INSTANTIATE_TEST_SUITE_P(Ggh15, Chains,
                         testing::Values(std::vector<uint32_t>{0, 3}, std::vector<uint32_t>{1, 1, 1},
                                         std::vector<uint32_t>{2, 1, 2, 1}, std::vector<uint32_t>(6, 1)));

TEST(ZeroTest, TheSinksFirstEntryIsNeverTakenForNoise) {
  const Parameters parameters = toy(3, 2);
  Residues zero(parameters.factors, Matrix(parameters.rows, 1));
  for (int trial = 0; trial < 5000; ++trial) {
    Residues sink = drawSink(parameters);
    for (Matrix &column : sink)
      std::fill(column.entries.begin() + 1, column.entries.end(), 0);
    ASSERT_FALSE(isZero(sink, zero));
  }
  Residues stray = zero;
  stray[0][1][0] = 1;
  EXPECT_THROW(isZero(stray, zero), std::runtime_error);
}

} // namespace
} // namespace quatrain::ggh15
