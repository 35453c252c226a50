#include "runtime/c/handles.h"
#include "runtime/core/draft.h"
#include "runtime/core/overwrites.h"
#include "runtime/proofs/groth16/admission.h"
#include "runtime/proofs/groth16/protocol.h"
#include "runtime/proofs/groth16/snarkjs.h"

#include <filesystem>

using namespace quatrain;
using namespace quatrain::c;
using namespace quatrain::groth16;

namespace {

constexpr int oneLine = -1;

std::string jsonOf(const VerifyingKey &key) { return snarkjs::write(key, oneLine); }

/// Says which of the texts a refusal is about.
template <typename Read> auto readJson(Read read, const char *text, const char *name, const std::string &what) {
  try {
    return read(required(text, name));
  } catch (const Refused &refusal) {
    throw Refused("cannot use " + what + ": " + refusal.what());
  }
}

VerifyingKey verifyingKeyFrom(const char *text) {
  return readJson(snarkjs::readVerifyingKey, text, "json", "the verifying key");
}

std::optional<std::string> optionalPath(const char *path) {
  return path ? std::optional<std::string>(path) : std::nullopt;
}

Circuit circuitOf(const Described &described) {
  if (&described.executable->protocol != &groth16::protocol())
    throw Refused("proofs need a program that is built for `groth16`");
  return Circuit(described.executable);
}

/// `write` fills a file beside `path`, which takes its place only once it is whole.
void replaceFile(const std::string &path, const std::function<void(const std::string &)> &write) {
  namespace fs = std::filesystem;
  if (fs::exists(path) && !fs::is_regular_file(path))
    throw Refused("cannot write " + path + ": it is not a regular file");
  if (std::string_view kind = irreplaceableKind(path); !kind.empty())
    throw Refused(path + " exists, and is " + std::string(kind) + "; remove it first");
  writeAtomically(path, 0666, [&](const Draft &draft) {
    write(draft.path());
    draft.sync();
  });
}

} // namespace

struct quatrain_proving_key {
  ProvingKey key;
};

struct quatrain_proof {
  std::string proof, statement;
};

struct quatrain_verifying_key {
  VerifyingKey key;
};

quatrain_status quatrain_setup(const quatrain_program *program, const char *ptau, const char *path) {
  return guarded([&] {
    Circuit circuit = circuitOf(*required(program, "program")->described);
    replaceFile(required(path, "path"), [&](const std::string &file) {
      setup(circuit, file, optionalPath(ptau));
      recordOwnKey(ProvingKey::fromPath(file), circuit, Lifetime::Stored);
    });
  });
}

quatrain_status quatrain_proving_key_load(const char *path, quatrain_proving_key **key) {
  return making(key, [&] { return new quatrain_proving_key{ProvingKey::fromPath(required(path, "path"))}; });
}

quatrain_status quatrain_proving_key_verifying_key(const quatrain_proving_key *key, quatrain_bytes **text) {
  return making(text, [&] { return new quatrain_bytes{jsonOf(VerifyingKey(required(key, "key")->key))}; });
}

quatrain_status quatrain_check_key(const quatrain_proving_key *key, const quatrain_program *program, const char *ptau,
                                   const char *verifyingText, quatrain_bytes **boundText) {
  return making(boundText, [&] {
    Circuit circuit = circuitOf(*required(program, "program")->described);
    auto given = verifyingText ? std::optional(verifyingKeyFrom(verifyingText)) : std::nullopt;
    return new quatrain_bytes{
        jsonOf(checkAndBind(required(key, "key")->key, circuit, given ? &*given : nullptr, optionalPath(ptau)))};
  });
}

void quatrain_proving_key_free(quatrain_proving_key *key) { delete key; }

quatrain_status quatrain_prove(const quatrain_proving_key *key, const quatrain_inputs *inputs, quatrain_proof **proof,
                               quatrain_outputs **outputs) {
  if (outputs)
    *outputs = nullptr;
  return making(proof, [&] {
    Complete all(*required(inputs, "inputs"), vm::everyone);
    Circuit circuit = circuitOf(*inputs->described);
    auto [witness, results] = circuit.solve(all.values());
    ProvingJob job{required(key, "key")->key, witness, &circuit};
    admit(job);
    auto made = std::make_unique<quatrain_proof>(
        quatrain_proof{snarkjs::write(snarkjs::ProofFile{prove(job).proof, &circuit.curve()}, oneLine),
                       snarkjs::write(witness.publicValues(key->key.dimensions().publics), oneLine)});
    if (outputs)
      *outputs = new quatrain_outputs{inputs->described, std::move(results)};
    return made.release();
  });
}

const char *quatrain_proof_json(const quatrain_proof *proof) { return proof ? proof->proof.c_str() : nullptr; }

const char *quatrain_proof_statement_json(const quatrain_proof *proof) {
  return proof ? proof->statement.c_str() : nullptr;
}

void quatrain_proof_free(quatrain_proof *proof) { delete proof; }

quatrain_status quatrain_verifying_key_from_json(const char *text, quatrain_verifying_key **key) {
  return making(key, [&] { return new quatrain_verifying_key{verifyingKeyFrom(text)}; });
}

quatrain_status quatrain_verifying_key_for_program(const char *text, const quatrain_program *program,
                                                   quatrain_verifying_key **key) {
  return making(key, [&] {
    VerifyingKey loaded = verifyingKeyFrom(text);
    loaded.requireBoundTo(circuitOf(*required(program, "program")->described));
    return new quatrain_verifying_key{loaded};
  });
}

void quatrain_verifying_key_free(quatrain_verifying_key *key) { delete key; }

quatrain_status quatrain_verify(const quatrain_verifying_key *key, const char *proofText, const char *statementText) {
  return guarded([&] {
    const VerifyingKey &verifier = required(key, "key")->key;
    auto [points, curve] = readJson(snarkjs::readProof, proofText, "proof_json", "the proof");
    auto statement = readJson(snarkjs::readStatement, statementText, "statement_json", "the statement");
    if (curve && curve != &verifier.curve)
      throw Refused("the proof and the key are on different curves");
    verifier.verify(points, statement);
  });
}
