// A rank-1 constraint system with the recipe for its witness: the payload of a `.qc` for a proof back end.
// system.cpp gives the layout.
#pragma once

#include "model/encoding.h"

#include <gmpxx.h>

#include <functional>
#include <map>

namespace quatrain::constraints {

struct Term {
  uint32_t variable;
  /// Any representative modulo the prime. A writer takes least space for those nearest to 0.
  mpz_class coefficient;
};
using Combination = std::vector<Term>;

/// `a * b = c`, over wires.
struct Constraint {
  Combination a, b, c;
};

/// Wire 0 is 1. The statement's outputs follow, then its inputs, and then the private wires.
struct SystemHeader {
  mpz_class prime;
  uint32_t wires = 1, publicOutputs = 0, publicInputs = 0, constraints = 0;

  /// The 64-bit words in an element of the field.
  size_t words() const { return mpz_size(prime.get_mpz_t()); }
};

/// A recipe computes variables in order, from variable 0, which is 1. Each wire is one of them. A step has a list of
/// numbers and a list of combinations of earlier variables; below, these are `n` and `c`.
enum class StepKind : uint8_t {
  /// Element `n[1]` of input port `n[0]`, less the port's least value: its low `n[2]` bits, or all of it if that is 0.
  Input,
  /// `c[0] * c[1] + c[2]`.
  Product,
  /// The coefficients of the product of two polynomials: the first `n[0]` combinations, and the rest.
  Convolve,
  /// The inverse of `c[0]`, or 0.
  Inverse,
  /// The low `n[0]` bits of `c[0]`.
  Bits,
  /// Bit `c[0]` of `n[0]`.
  Lookup,
  /// The low `n[2]` bits of a quotient, then the low `n[3]` bits of its remainder. The first `n[0]` combinations are
  /// the dividend's digits in base 2^`n[1]`, and the rest the divisor's. A digit is the representative nearest to 0.
  Divide,
  /// Element `n[1]` of input port `n[0]`, shifted right by `n[2]`: its low `n[3]` bits as one number, or all of it if
  /// that is 0.
  InputLimb,
};

/// Writes combinations one after another. Large coefficients go into a table that all sections share.
class CombinationWriter {
public:
  explicit CombinationWriter(std::map<mpz_class, uint32_t> &table) : table(table) {}
  void write(const Combination &combination);
  Encoder encoder;

private:
  std::map<mpz_class, uint32_t> &table;
  int64_t lastVariable = 0;
};

class SystemWriter {
public:
  void addStep(StepKind kind, const std::vector<uint64_t> &numbers, const std::vector<Combination> &combinations);
  void addConstraint(const Constraint &constraint);
  /// `variables` has one for each wire.
  std::string finish(const SystemHeader &header, const std::vector<uint32_t> &variables) const;

private:
  std::map<mpz_class, uint32_t> table;
  CombinationWriter rows{table}, recipe{table};
  uint64_t steps = 0;
};

/// Reads what a `CombinationWriter` wrote. Throws `Refused`.
class CombinationReader {
public:
  CombinationReader(std::string_view bytes, const std::vector<mpz_class> &table) : decoder(bytes), table(table) {}

  /// Calls `use(variable, coefficient)` for each term of the next combination, whose variables are below `limit`. The
  /// coefficient is a `long` or an `mpz_class`.
  template <typename Use> void read(uint64_t limit, Use use) {
    for (uint32_t count = decoder.number32(); count > 0; --count) {
      lastVariable += static_cast<uint64_t>(decoder.signedNumber());
      int64_t code = decoder.signedNumber();
      auto entry = static_cast<uint64_t>(code >> 1);
      if (lastVariable >= limit || (code & 1 && entry >= table.size()))
        refuseMalformed("a constraint or a step names what does not exist");
      if (code & 1)
        use(lastVariable, table[entry]);
      else
        use(lastVariable, long{code >> 1});
    }
  }

  Decoder decoder;

private:
  const std::vector<mpz_class> &table;
  uint64_t lastVariable = 0;
};

/// A view of a payload, which must outlive it. Sections are decoded, and so checked, only as they are used. Whatever
/// finds them malformed throws `Refused`.
struct System {
  explicit System(std::string_view payload);

  /// Each coefficient lies in 0..prime, and the terms of a combination are in order of their distinct wires.
  void forEachConstraint(const std::function<void(const Constraint &)> &visit) const;

  SystemHeader header;
  std::vector<mpz_class> table;
  uint64_t steps = 0;
  std::string_view rows, recipe, wireVariables;
};

} // namespace quatrain::constraints
