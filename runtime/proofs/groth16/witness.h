// A value for each wire of a circuit, and the `.wtns` file that holds them.
#pragma once

#include "runtime/core/secrets.h"
#include "runtime/proofs/groth16/curve.h"

namespace quatrain::groth16 {

class Witness {
public:
  /// Whole little-endian elements. Throws `Refused` unless each is below the prime, and the first is 1.
  Witness(const Curve &curve, SecretVector<uint64_t> words);
  static Witness fromWtns(const std::string &path);

  void writeWtns(const std::string &path) const;
  size_t wires() const { return words.size() * 8 / curve.scalarBytes(); }
  /// Wires 1 to `count`. Throws `Refused` if there are fewer.
  std::vector<mpz_class> publicValues(size_t count) const;

  /// `Fr` is the curve's scalar field.
  template <typename Fr> std::span<const typename Fr::Integer> integers() const {
    return {reinterpret_cast<const typename Fr::Integer *>(words.data()), wires()};
  }

  const Curve &curve;

private:
  SecretVector<uint64_t> words;
};

} // namespace quatrain::groth16
