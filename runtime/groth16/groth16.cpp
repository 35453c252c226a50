#include "runtime/groth16/groth16.h"

#include "runtime/core/parallel.h"
#include "runtime/core/system.h"

namespace quatrain::groth16 {
namespace {

/// Batches, buffers and buckets that do not grow with the circuit.
constexpr uint64_t workingBytes = 32 << 20;

uint64_t setupMemory(const Curve &curve, Dimensions size) {
  // A fixed base has a window for each 16 bits of a scalar, each of up to 2^15 points.
  uint64_t fixedBase = (curve.scalarBytes() / 2 + 1) * std::min<uint64_t>(1 << 15, size.wires + size.domain);
  return workingBytes + (uint64_t{3} * size.wires + size.domain) * curve.scalarBytes() + fixedBase * curve.g2Bytes();
}

uint64_t proveMemory(const Curve &curve, Dimensions size, unsigned threads) {
  // Each thread sorts two digits for each point, in three copies of eight bytes.
  uint64_t sorting = uint64_t{48} * std::min(threadsFor(threads), 32U);
  uint64_t transforms = 6 * curve.scalarBytes() * size.domain;
  uint64_t sums = (2 * curve.g2Bytes() + 3 * curve.scalarBytes() + sorting) * std::max(size.wires, size.domain);
  return workingBytes + size.wires * curve.scalarBytes() + std::max(transforms, sums);
}

/// What two things must have in common to be of one circuit.
class Comparison {
public:
  Comparison(std::string subject, std::string reference)
      : subject(std::move(subject)), reference(std::move(reference)) {}

  void curves(const Curve &its, const Curve &wanted) const {
    if (&its != &wanted)
      refuse("it is on " + its.name + ", and the " + reference + " is on " + wanted.name);
  }
  void counts(const std::string &what, uint64_t its, uint64_t wanted) const {
    if (its != wanted)
      refuse("its number of " + what + " is " + std::to_string(its) + ", and the " + reference + "'s is " +
             std::to_string(wanted));
  }
  [[noreturn]] void refuse(const std::string &difference) const {
    throw Refused("the " + subject + " is for another circuit: " + difference);
  }

private:
  std::string subject, reference;
};

void compareSizes(const ProvingKey &key, const Circuit &circuit) {
  Comparison compare("proving key", "circuit");
  compare.curves(key.curve(), circuit.curve());
  compare.counts("wires", key.dimensions().wires, circuit.dimensions().wires);
  compare.counts("public values", key.dimensions().publics, circuit.dimensions().publics);
  compare.counts("rows", key.dimensions().domain, circuit.dimensions().domain);
}

/// These checks are too slow for every proof, and a proof that verifies needs none of them.
[[noreturn]] void explainFailure(const ProvingJob &job) {
  job.key.curve().checkPoints(job.key);
  if (!job.circuit)
    throw BadProof("the proof does not verify: the witness does not satisfy the constraints of the proving key");
  checkKey(job.key, *job.circuit);
  checkWitness(*job.circuit, job.witness);
  throw Refused("the proving key is for another circuit, or is damaged: the witness satisfies the circuit, but the "
                "key's points give no valid proof");
}

} // namespace

Estimate estimate(const Circuit &circuit, unsigned threads) {
  const Curve &curve = circuit.curve();
  Dimensions size = circuit.dimensions();
  auto [a, b, c] = circuit.countTerms();
  // The headers and one contribution.
  constexpr uint64_t fixedBytes = 4096;
  uint64_t keyBytes = fixedBytes + (a + b) * (sizeof(CoefficientPlace) + curve.scalarBytes());
  keyBytes += pointCount(size, KeySection::Ic) * curve.g1Bytes();
  for (KeySection section : baseSections)
    keyBytes += pointCount(size, section) * pointBytes(curve, section);
  return {setupMemory(curve, size), proveMemory(curve, size, threads), keyBytes};
}

void setup(const Circuit &circuit, const std::string &path, const std::optional<std::string> &ptauPath,
           unsigned threads) {
  const Curve &curve = circuit.curve();
  Dimensions size = circuit.dimensions();
  if (!ptauPath) {
    requireMemory(setupMemory(curve, size));
    return curve.setup(circuit, path, threads);
  }
  // The terms by column, four Lagrange bases, and one section with room to work on it.
  auto [a, b, c] = circuit.countTerms();
  requireMemory(workingBytes + (a + b + c) * (8 + curve.scalarBytes()) +
                (uint64_t{4} * size.domain + uint64_t{2} * size.wires) * curve.g2Bytes());
  curve.setupFromPowers(circuit, *ptauPath, path, threads);
}

void preprocess(const ProvingKey &key, const std::string &path, uint64_t budget, unsigned threads) {
  key.curve().preprocess(key, path, budget, threads);
}

ProvingResult prove(const ProvingJob &job) {
  const Curve &curve = job.key.curve();
  if (job.circuit)
    compareSizes(job.key, *job.circuit);
  Comparison compare("witness", "proving key");
  compare.curves(job.witness.curve, curve);
  compare.counts("wires", job.witness.wires(), job.key.dimensions().wires);
  if (job.tables)
    job.tables->checkBelongsTo(job.key);
  requireMemory(proveMemory(curve, job.key.dimensions(), job.threads));
  std::optional<ProvingResult> result = curve.prove(job);
  if (!result)
    explainFailure(job);
  return *result;
}

void checkWitness(const Circuit &circuit, const Witness &witness) {
  Comparison compare("witness", "circuit");
  compare.curves(witness.curve, circuit.curve());
  compare.counts("wires", witness.wires(), circuit.shape().wires);
  if (std::optional<uint32_t> row = circuit.curve().firstBrokenConstraint(circuit, witness))
    throw BadProof("the witness does not satisfy constraint " + std::to_string(*row) + " of the circuit");
}

void checkKey(const ProvingKey &key, const Circuit &circuit) {
  compareSizes(key, circuit);
  if (std::optional<uint32_t> row = key.curve().firstDifferentRow(key, circuit))
    Comparison("proving key", "circuit").refuse("its constraint " + std::to_string(*row) + " differs");
}

void VerifyingKey::verify(const Proof &proof, const std::vector<mpz_class> &statement) const {
  if (!curve.accepts(points, proof, statement))
    throw BadProof("the proof does not verify: it is not a proof of this statement under this key");
}

} // namespace quatrain::groth16
