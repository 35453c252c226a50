#include "runtime/proofs/groth16/admission.h"

namespace quatrain::groth16 {
namespace {

/// The record's entries for one key.
class Entries {
public:
  Entries(const ProvingKey &key, unsigned threads)
      : record(key.record()), lock(record.mutex), key(key.fingerprint(threads)), threads(threads) {}

  Digest points() const { return named("points", {}); }
  Digest someCircuit() const { return named("some circuit", {}); }
  /// The first is quick to compute. The second is the same for a program and for its `.r1cs`.
  Digest circuitFile(const Circuit &circuit) const { return named("circuit file", circuit.fingerprint(threads)); }
  Digest constraints(const Circuit &circuit) const { return named("constraints", circuit.digest()); }
  Digest tables(const Digest &checksum) const { return named("tables", checksum); }

  void addCircuit(const Circuit &circuit) const {
    for (const Digest &entry : {someCircuit(), constraints(circuit), circuitFile(circuit)})
      record.add(entry);
  }

  Record &record;

private:
  Digest named(std::string_view check, const Digest &other) const {
    // A release that makes a check stricter changes this number.
    return sha256({bytesOf(key), bytesOf(other), "groth16 1 ", check});
  }

  std::lock_guard<std::mutex> lock;
  Digest key;
  unsigned threads;
};

void admitKey(const ProvingJob &job, Maker maker, const Entries &entries) {
  Record &record = entries.record;
  if (record.has(job.circuit ? entries.circuitFile(*job.circuit) : entries.someCircuit()))
    return;
  if (maker == Maker::Trusted) {
    if (!record.has(entries.points())) {
      job.key.curve().checkPoints(job.key, job.threads);
      record.add(entries.points());
    }
    return;
  }
  if (!job.circuit)
    throw Refused("the proving key has not been checked on this machine, and a crafted one can leak the witness: give "
                  "its program or `.r1cs` too, or `--trust-key` if you trust whoever made it");
  if (!record.has(entries.constraints(*job.circuit)))
    checkKey(job.key, *job.circuit, std::nullopt, job.threads);
  entries.addCircuit(*job.circuit);
}

} // namespace

void admit(const ProvingJob &job, Maker maker) {
  Entries entries(job.key, job.threads);
  admitKey(job, maker, entries);
  if (!job.tables)
    return;
  job.tables->checkBelongsTo(job.key);
  if (Digest entry = entries.tables(job.tables->checksum()); !entries.record.has(entry)) {
    job.key.curve().checkTables(job.key, *job.tables, job.threads);
    entries.record.add(entry);
  }
}

VerifyingKey checkAndBind(const ProvingKey &key, const Circuit &circuit, const VerifyingKey *given,
                          const std::optional<std::string> &ptauPath, unsigned threads) {
  Entries entries(key, threads);
  VerifyingKey bound(key.curve(), key.curve().verifyingPoints(key), circuit.digest());
  if (given && (&given->curve != &bound.curve || given->points != bound.points))
    throw Refused("the verifying key does not belong to the proving key: their points differ");
  checkKey(key, circuit, ptauPath, threads);
  entries.addCircuit(circuit);
  return bound;
}

void recordOwnKey(const ProvingKey &key, const Circuit &circuit, Lifetime lifetime, unsigned threads) {
  Entries entries(key, threads);
  if (lifetime == Lifetime::Stored)
    return entries.addCircuit(circuit);
  for (const Digest &entry : {entries.someCircuit(), entries.circuitFile(circuit)})
    entries.record.addInMemory(entry);
}

void recordOwnTables(const ProvingKey &key, const Digest &checksum, unsigned threads) {
  Entries entries(key, threads);
  entries.record.add(entries.tables(checksum));
}

} // namespace quatrain::groth16
