#include "runtime/proofs/groth16/groth16.h"

#include "model/memory.h"
#include "runtime/core/parallel.h"

namespace quatrain::groth16 {
namespace {

/// Batches, buffers and buckets that do not grow with the circuit.
constexpr uint64_t workingBytes = 32 << 20;

uint64_t setupMemory(const Curve &curve, Dimensions size) {
  // A fixed base has a window for each 16 bits of a scalar, each of up to 2^15 points.
  uint64_t fixedBase = (curve.scalarBytes() / 2 + 1) * std::min<uint64_t>(1 << 15, size.wires + size.domain);
  return workingBytes + (uint64_t{3} * size.wires + uint64_t{2} * size.domain) * curve.scalarBytes() +
         fixedBase * curve.g2Bytes();
}

uint64_t proveMemory(const Curve &curve, Dimensions size, unsigned threads) {
  // Each thread sorts two digits for each point, in three copies of eight bytes.
  uint64_t sorting = uint64_t{48} * std::min(threadsFor(threads), 32U);
  uint64_t transforms = 6 * curve.scalarBytes() * size.domain;
  uint64_t sums = (2 * curve.g2Bytes() + 3 * curve.scalarBytes() + sorting) * std::max(size.wires, size.domain);
  return workingBytes + size.wires * curve.scalarBytes() + std::max(transforms, sums);
}

/// Besides the sums of a proof: weights, and the values of three matrices.
uint64_t checkMemory(const Curve &curve, Dimensions size, unsigned threads) {
  return proveMemory(curve, size, threads) + (size.wires + uint64_t{6} * size.domain) * curve.scalarBytes();
}

/// Its longest sums have twice the domain's size.
uint64_t powersCheckMemory(const Curve &curve, Dimensions size, unsigned threads) {
  return checkMemory(curve, size, threads) + uint64_t{4} * size.domain * curve.scalarBytes();
}

constexpr std::string_view bindingPrefix = "sha256:";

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

void compareMatrices(const ProvingKey &key, const Circuit &circuit) {
  if (std::optional<uint32_t> row = key.curve().firstDifferentRow(key, circuit))
    Comparison("proving key", "circuit").refuse("its constraint " + std::to_string(*row) + " differs");
}

/// The witness is at fault, unless the key was taken on trust.
[[noreturn]] void explainFailure(const ProvingJob &job) {
  if (!job.circuit)
    throw BadProof("the proof does not verify: the witness does not satisfy the constraints of the proving key");
  compareMatrices(job.key, *job.circuit);
  checkWitness(*job.circuit, job.witness);
  throw Refused("the proving key is for another circuit, or is damaged: the witness satisfies the circuit, but the "
                "key's points give no valid proof");
}

} // namespace

Estimate estimate(const Circuit &circuit, unsigned threads) {
  const Curve &curve = circuit.curve();
  Dimensions size = circuit.dimensions();
  auto [a, b, c] = circuit.countTerms();
  // The headers, one contribution, and the start of the basis.
  constexpr uint64_t fixedBytes = 8192;
  uint64_t keyBytes = fixedBytes + (a + b) * (sizeof(CoefficientPlace) + curve.scalarBytes());
  keyBytes += (pointCount(size, KeySection::Ic) + size.domain) * curve.g1Bytes();
  for (KeySection section : baseSections)
    keyBytes += pointCount(size, section) * pointBytes(curve, section);
  return {setupMemory(curve, size), proveMemory(curve, size, threads), keyBytes};
}

void setup(const Circuit &circuit, const std::string &path, const std::optional<std::string> &ptauPath,
           unsigned threads, KeyUse use) {
  const Curve &curve = circuit.curve();
  Dimensions size = circuit.dimensions();
  if (!ptauPath) {
    requireMemory(setupMemory(curve, size));
    return curve.setup(circuit, path, use, threads);
  }
  // The terms by column, four Lagrange bases, and one section with room to work on it.
  auto [a, b, c] = circuit.countTerms();
  requireMemory(workingBytes + (a + b + c) * (8 + curve.scalarBytes()) +
                (uint64_t{4} * size.domain + uint64_t{2} * size.wires) * curve.g2Bytes());
  requireMemory(powersCheckMemory(curve, size, threads));
  curve.setupFromPowers(circuit, *ptauPath, path, threads);
}

Digest preprocess(const ProvingKey &key, const std::string &path, uint64_t budget, unsigned threads) {
  return key.curve().preprocess(key, path, budget, threads);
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

void checkKey(const ProvingKey &key, const Circuit &circuit, const std::optional<std::string> &ptauPath,
              unsigned threads) {
  compareSizes(key, circuit);
  requireMemory((ptauPath ? powersCheckMemory : checkMemory)(key.curve(), key.dimensions(), threads));
  compareMatrices(key, circuit);
  if (key.basis() && key.basis()->circuit != circuit.digest())
    Comparison("proving key", "circuit").refuse("it is bound to other constraints");
  key.curve().checkPoints(key, threads);
  key.curve().checkPairings(key, circuit, ptauPath, threads);
}

std::string bindingText(const Digest &circuit) { return std::string(bindingPrefix) + toHex(circuit); }

Digest parseBinding(std::string_view text) {
  if (text.starts_with(bindingPrefix))
    if (std::optional<Digest> digest = digestFromHex(text.substr(bindingPrefix.size())))
      return *digest;
  throw Refused("`quatrain_circuit` is not `sha256:` and 64 hexadecimal digits");
}

VerifyingKey::VerifyingKey(const ProvingKey &key)
    : VerifyingKey(key.curve(), key.curve().verifyingPoints(key),
                   key.basis() ? std::optional(key.basis()->circuit) : std::nullopt) {}

void VerifyingKey::requireBoundTo(const Circuit &wanted) const {
  Comparison compare("verifying key", "program");
  compare.curves(curve, wanted.curve());
  compare.counts("public values", points.ic.size() - 1, wanted.dimensions().publics);
  if (!circuit)
    throw Refused("the verifying key does not say which circuit it is for: bind it with `quatrain check-key PROGRAM "
                  "--proving-key KEY.zkey --verifying-key KEY.json`");
  // The digest takes a pass over the constraints, which is far longer than a verification.
  Digest entry = sha256({bytesOf(wanted.fingerprint(1)), bytesOf(*circuit), "groth16 digest"});
  std::lock_guard lock(programs->mutex);
  if (programs->has(entry))
    return;
  if (*circuit != wanted.digest())
    compare.refuse("it is bound to other constraints than the program's");
  programs->add(entry);
}

void VerifyingKey::verify(const Proof &proof, const std::vector<mpz_class> &statement) const {
  if (!curve.accepts(points, proof, statement))
    throw BadProof("the proof does not verify: it is not a proof of this statement under this key");
}

} // namespace quatrain::groth16
