// The stages of Groth16, on a curve that is chosen at run time. docs/internals/groth16.md describes them.
#pragma once

#include "model/error.h"
#include "runtime/core/digest.h"
#include "runtime/device/device.h"

#include <gmpxx.h>

#include <string_view>
#include <vector>

namespace quatrain::groth16 {

class Circuit;
class ProvingKey;
class Tables;
class Witness;

/// Affine coordinates as integers, which nothing has checked. The point at infinity is all zeros.
using G1Value = std::pair<mpz_class, mpz_class>;
using G2Value = std::pair<std::pair<mpz_class, mpz_class>, std::pair<mpz_class, mpz_class>>;

struct Proof {
  G1Value a;
  G2Value b;
  G1Value c;
};

struct VerifyingPoints {
  G1Value alpha;
  G2Value beta, gamma, delta;
  /// For wire 0, and for each public value.
  std::vector<G1Value> ic;

  bool operator==(const VerifyingPoints &) const = default;
};

struct ProvingJob {
  const ProvingKey &key;
  const Witness &witness;
  /// To check the key against, and to explain a failure.
  const Circuit *circuit = nullptr;
  const Tables *tables = nullptr;
  unsigned threads = 0;
};

struct ProvingResult {
  Proof proof;
  double msmSeconds = 0, nttSeconds = 0;
};

/// The size of a circuit, and of its key.
struct Dimensions {
  uint32_t wires = 0, publics = 0, domain = 0;
};

/// A key that serves one run, and is then forgotten, leaves out what others would check it with.
enum class KeyUse { Shared, OneRun };

/// What needs a curve's arithmetic. The functions of groth16.h check that their arguments agree, and then call these.
class Curve {
public:
  virtual ~Curve() = default;

  virtual void setup(const Circuit &circuit, const std::string &path, KeyUse use, unsigned threads) const = 0;
  virtual void setupFromPowers(const Circuit &circuit, const std::string &ptauPath, const std::string &path,
                               unsigned threads) const = 0;
  virtual Digest preprocess(const ProvingKey &key, const std::string &path, uint64_t budget,
                            unsigned threads) const = 0;
  /// Nothing if the proof does not verify.
  virtual std::optional<ProvingResult> prove(const ProvingJob &job) const = 0;

  virtual std::optional<uint32_t> firstBrokenConstraint(const Circuit &circuit, const Witness &witness) const = 0;
  /// The first row in which the key's matrices are not the circuit's.
  virtual std::optional<uint32_t> firstDifferentRow(const ProvingKey &key, const Circuit &circuit) const = 0;
  virtual Digest digestOf(const Circuit &circuit) const = 0;

  /// These three throw `Refused`. Points are checked to be in their groups, and a key passes that before the others.
  virtual void checkPoints(const ProvingKey &key, unsigned threads) const = 0;
  virtual void checkPairings(const ProvingKey &key, const Circuit &circuit, const std::optional<std::string> &ptauPath,
                             unsigned threads) const = 0;
  virtual void checkTables(const ProvingKey &key, const Tables &tables, unsigned threads) const = 0;

  virtual VerifyingPoints verifyingPoints(const ProvingKey &key) const = 0;
  /// Throws `Refused`. Points pass this before they are given to the two functions below.
  virtual void checkPoints(const VerifyingPoints &points) const = 0;
  /// Throws `Refused` for a malformed proof or statement.
  virtual bool accepts(const VerifyingPoints &points, const Proof &proof,
                       const std::vector<mpz_class> &statement) const = 0;
  virtual std::vector<mpz_class> alphaBeta(const VerifyingPoints &points) const = 0;

  uint64_t scalarBytes() const { return 8 * mpz_size(scalarPrime.get_mpz_t()); }
  uint64_t g1Bytes() const { return 16 * mpz_size(basePrime.get_mpz_t()); }
  uint64_t g2Bytes() const { return 2 * g1Bytes(); }
  /// Throws `Refused` if the curve's roots of unity, or our sums of points, do not reach so far.
  void checkSize(uint64_t wires, uint64_t domain) const;

  std::string name;
  mpz_class basePrime, scalarPrime;
};

/// Where the stages of a circuit of this size run.
device::Device deviceFor(const Curve &curve, Dimensions size);

const Curve &bn254();
const Curve &bls12381();
const Curve &mnt4753();

/// These throw `Refused`. `owner` is what has the prime, for the message.
const Curve &curveNamed(std::string_view name);
const Curve &curveWithScalarPrime(const mpz_class &prime, const std::string &owner);

} // namespace quatrain::groth16
