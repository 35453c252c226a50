#include "runtime/obfuscation/ggh15/trapdoor.h"

#include "runtime/obfuscation/ggh15/gaussian.h"

#include <cmath>

namespace quatrain::ggh15 {
namespace {

constexpr size_t columnsAtOnce = 128, rowsAtOnce = 32;
constexpr double gadgetVariance = gadgetDeviation * gadgetDeviation;

/// The variance of each entry of a perturbation's lower part.
double lowerVariance(const Parameters &parameters) {
  return std::pow(parameters.preimageDeviation(), 2) - gadgetVariance;
}

/// Covariance `s^2 I - sigma^2 [R; I] [R; I]^T`: what the gadget's samples lack for a sphere. Each entry is drawn given
/// those before it, the lower part first, whose entries are independent.
void perturb(const Trapdoor &trapdoor, View y, Random &random) {
  const size_t upper = trapdoor.r.rows;
  const double variance = lowerVariance(trapdoor.parameters);
  View lower = y.rowsFrom(upper, y.rows - upper);
  random.addGaussians(lower, std::sqrt(variance));
  Matrix centres(upper, y.columns), standard(upper, y.columns);
  gemm(centres, trapdoor.r, lower, -gadgetVariance / variance);
  ConstView spread = trapdoor.spread;
  for (size_t first = 0; first < upper; first += rowsAtOnce) {
    size_t count = std::min(rowsAtOnce, upper - first);
    gemm(centres.view().rowsFrom(first, count), spread.rowsFrom(first, count).columnsFrom(0, first),
         standard.view().rowsFrom(0, first), 1, 1);
    for (size_t row = first; row < first + count; ++row) {
      for (size_t earlier = first; earlier < row; ++earlier)
        for (size_t column = 0; column < y.columns; ++column)
          centres[row][column] += spread[row][earlier] * standard[earlier][column];
      for (size_t column = 0; column < y.columns; ++column) {
        y[row][column] = double(random.gaussian(spread[row][row], centres[row][column]));
        standard[row][column] = (y[row][column] - centres[row][column]) / spread[row][row];
      }
    }
  }
}

/// A Gaussian `z` with `G * z = v`, one digit at a time. It uses up `v`.
Matrix solveGadget(Residues &v, Random &random) {
  const size_t factors = v.size(), rows = v[0].rows, columns = v[0].columns;
  Matrix z(rows * factors * digitsPerFactor, columns), taken(rows, columns);
  for (size_t factor = 0; factor < factors; ++factor) {
    const auto base = int32_t(bases[factor]);
    Stash stash(base, gadgetDeviation);
    for (size_t row = 0; row < rows; ++row)
      for (size_t column = 0; column < columns; ++column) {
        auto rest = int32_t(v[factor][row][column]);
        double sum = 0, weight = 1;
        for (size_t digit = 0; digit < digitsPerFactor; ++digit, weight *= base) {
          auto drawn = int32_t(stash.draw(rest, random));
          z[(row * factors + factor) * digitsPerFactor + digit][column] = drawn;
          rest = (rest - drawn) / base;
          sum += drawn * weight;
        }
        taken[row][column] = sum;
      }
    for (size_t later = factor + 1; later < factors; ++later) {
      auto inverse = double(inverseOf(modulusOf(factor), modulusOf(later)));
      for (size_t at = 0; at < taken.entries.size(); ++at)
        v[later].entries[at] = centred((v[later].entries[at] - taken.entries[at]) * inverse, modulusOf(later));
    }
  }
  return z;
}

/// Nothing in the rare case that `R` is too long for the preimages' deviation.
std::optional<Matrix> spreadOf(const Parameters &parameters, const Matrix &r, const Workers &workers) {
  const double variance = std::pow(parameters.preimageDeviation(), 2);
  Matrix covariance(r.rows, r.rows), mirrored = transposed(r);
  workers.split(r.rows, 4 * columnsAtOnce, [&](size_t first, size_t count) {
    gemm(covariance.view().rowsFrom(first, count), ConstView(r).rowsFrom(first, count), mirrored,
         -gadgetVariance * variance / lowerVariance(parameters));
  });
  for (size_t at = 0; at < r.rows; ++at)
    covariance[at][at] += variance;
  return cholesky(covariance) ? std::optional(std::move(covariance)) : std::nullopt;
}

} // namespace

Trapdoor Trapdoor::generate(const Parameters &parameters, const Workers &workers) {
  const size_t upper = parameters.uniformColumns(), lower = parameters.gadgetColumns();
  Matrix r(upper, lower);
  workers.split(upper, columnsAtOnce, [&](size_t first, size_t count) {
    Random().addGaussians(r.view().rowsFrom(first, count), trapdoorDeviation);
  });
  std::optional<Matrix> spread = spreadOf(parameters, r, workers);
  if (!spread)
    return generate(parameters, workers);

  Residues a(parameters.factors, Matrix(parameters.rows, parameters.dimension));
  workers.each(a.size(), [&](size_t factor) {
    const uint32_t modulus = modulusOf(factor);
    View uniform = a[factor].view().columnsFrom(0, upper), rest = a[factor].view().columnsFrom(upper, lower);
    Random().fillUniform(uniform, modulus);
    gemm(rest, uniform, r, -1);
    const size_t digits = lower / parameters.rows;
    double weight = 1;
    for (size_t digit = 0; digit < digits; ++digit) {
      for (size_t row = 0; row < parameters.rows; ++row)
        rest[row][row * digits + digit] += weight;
      weight = centred(weight * bases[digit / digitsPerFactor], modulus);
    }
    reduce(rest, modulus);
  });
  return {parameters, std::move(a), std::move(r), std::move(*spread)};
}

Matrix Trapdoor::preimages(const Residues &targets, const Workers &workers) const {
  Matrix all(parameters.dimension, targets[0].columns);
  workers.split(all.columns, columnsAtOnce, [&](size_t first, size_t count) {
    Random random;
    const Workers alone(1);
    Matrix y(all.rows, count), negated(all.rows, count);
    perturb(*this, y, random);
    Residues v(a.size(), Matrix(parameters.rows, count));
    for (size_t factor = 0; factor < a.size(); ++factor) {
      for (size_t at = 0; at < y.entries.size(); ++at)
        negated.entries[at] = centred(-y.entries[at], modulusOf(factor));
      copy(v[factor], ConstView(targets[factor]).columnsFrom(first, count));
      addProduct(v[factor], a[factor], negated, modulusOf(factor), alone);
    }
    Matrix z = solveGadget(v, random);
    gemm(y.view().rowsFrom(0, r.rows), r, z, 1, 1);
    for (size_t at = 0; at < z.entries.size(); ++at)
      y.entries[r.rows * count + at] += z.entries[at];
    copy(all.view().columnsFrom(first, count), y);
  });
  return all;
}

} // namespace quatrain::ggh15
