// The product of two ciphertexts, after Halevi, Polyakov and Shoup: both are carried into auxiliary primes, where the
// tensor product is exact, and it is scaled by t / Q on its way back.
#include "runtime/he/rlwe/evaluator.h"

#include <numeric>

namespace quatrain::he {
namespace {

using Kind = RowOp::Kind;
using Primes = std::vector<uint32_t>;
using Rows = std::vector<const uint64_t *>;

Rows rowsOf(const Poly &poly) {
  Rows rows;
  for (const Row &row : poly)
    rows.push_back(row.get());
  return rows;
}

/// Carries numbers, taken nearest to 0, from one set of primes to another. With A the product of the first, a number is
/// the sum of y_i * A / a_i, less the multiple of A that this overflows by, where y_i is its residue over A / a_i.
class Conversion {
public:
  Conversion(const Arithmetic &arithmetic, const Primes &from, const Primes &to)
      : arithmetic(arithmetic), context(arithmetic.context), from(from), to(to) {}

  /// A, without its prime `omitted`, modulo any prime.
  uint64_t product(uint32_t prime, uint32_t omitted = UINT32_MAX) const {
    uint64_t result = 1;
    for (uint32_t factor : from)
      if (factor != omitted)
        result = context.modulus(prime).multiply(result, context.modulus(factor).value);
    return result;
  }

  /// Takes transformed polynomials, and gives each times `scale`, transformed.
  std::vector<Poly> apply(const std::vector<Rows> &sources, uint64_t scale = 1) const {
    std::vector<Poly> spread, results;
    std::vector<RowOp> inverses, overflows, sums, forwards;
    for (const Rows &source : sources) {
      Poly &rows = spread.emplace_back(context.allocate(from.size() + 1));
      overflows.push_back({Kind::Overflow, 0, rows.back().get(), {}});
      for (size_t row = 0; row < from.size(); ++row) {
        const Modulus &modulus = context.modulus(from[row]);
        uint64_t factor = modulus.multiply(modulus.inverse(product(from[row], from[row])), scale);
        inverses.push_back({Kind::Inverse, from[row], rows[row].get(), {{.row = source[row], .scalar = factor}}});
        overflows.back().terms.push_back({.row = rows[row].get(), .scalar = from[row]});
      }
      Poly &result = results.emplace_back(context.allocate(to.size()));
      for (size_t row = 0; row < to.size(); ++row) {
        uint64_t *out = result[row].get(), excess = context.modulus(to[row]).negate(product(to[row]));
        sums.push_back({Kind::Sum, to[row], out, {{.row = rows.back().get(), .scalar = excess}}});
        for (size_t term = 0; term < from.size(); ++term)
          sums.back().terms.push_back({.row = rows[term].get(), .scalar = product(to[row], from[term])});
        forwards.push_back({Kind::Forward, to[row], out, {{out}}, nullptr, to[row]});
      }
    }
    for (const auto &ops : {&inverses, &overflows, &sums, &forwards})
      arithmetic.run(*ops);
    return results;
  }

private:
  const Arithmetic &arithmetic;
  const Context &context;
  const Primes &from, &to;
};

/// `factors` holds the two parts of one ciphertext, and then those of the other unless it is a square.
std::vector<Poly> tensor(const Arithmetic &arithmetic, const Primes &primes, const std::vector<Rows> &factors) {
  std::vector<Poly> parts;
  while (parts.size() < 3)
    parts.push_back(arithmetic.context.allocate(primes.size()));
  std::vector<RowOp> ops;
  for (size_t row = 0; row < primes.size(); ++row) {
    const uint64_t *a0 = factors[0][row], *a1 = factors[1][row];
    const uint64_t *b0 = factors.end()[-2][row], *b1 = factors.back()[row];
    ops.push_back(
        {Kind::Sum, primes[row], parts[0][row].get(), {{a0, a1, b0}, {nullptr, a0, b1}}, parts[1][row].get()});
    ops.push_back({Kind::Sum, primes[row], parts[2][row].get(), {{a1, nullptr, b1}}});
  }
  arithmetic.run(ops);
  return parts;
}

std::vector<Rows> rowsOf(const std::vector<Poly> &polys) {
  std::vector<Rows> rows;
  for (const Poly &poly : polys)
    rows.push_back(rowsOf(poly));
  return rows;
}

} // namespace

Ciphertext Evaluator::multiply(const Ciphertext &left, const Ciphertext &right) const {
  Primes limbs(left.base.limbs), auxiliary(auxiliaryCount(context.parameters, left.base.limbs));
  std::iota(limbs.begin(), limbs.end(), 0);
  std::iota(auxiliary.begin(), auxiliary.end(), context.auxiliaryPrime(0));
  Conversion outward(arithmetic, limbs, auxiliary), inward(arithmetic, auxiliary, limbs);

  std::vector<Rows> factors = rowsOf(left.parts);
  if (&left != &right)
    std::ranges::move(rowsOf(right.parts), std::back_inserter(factors));
  std::vector<Poly> exact = tensor(arithmetic, auxiliary, rowsOf(outward.apply(factors)));

  // The nearest integer to t * x / Q is t * x, less its centred remainder, over Q.
  uint64_t t = context.parameters.plain[plain];
  std::vector<Poly> remainders = outward.apply(rowsOf(tensor(arithmetic, limbs, factors)), t);
  std::vector<RowOp> quotients;
  for (size_t row = 0; row < auxiliary.size(); ++row) {
    const Modulus &modulus = context.modulus(auxiliary[row]);
    uint64_t inverse = modulus.inverse(outward.product(auxiliary[row]));
    for (size_t part = 0; part < 3; ++part)
      quotients.push_back({Kind::Sum,
                           auxiliary[row],
                           exact[part][row].get(),
                           {{.row = exact[part][row].get(), .scalar = modulus.multiply(inverse, t)},
                            {.row = remainders[part][row].get(), .scalar = modulus.negate(inverse)}}});
  }
  arithmetic.run(quotients);
  return {left.base, inward.apply(rowsOf(exact))};
}

} // namespace quatrain::he
