#include "runtime/c/handles.h"
#include "runtime/core/draft.h"
#include "runtime/core/overwrites.h"
#include "runtime/proofs/groth16/admission.h"

#include <filesystem>
#include <nlohmann/json.hpp>

using namespace quatrain;
using namespace quatrain::c;
using namespace quatrain::groth16;
using nlohmann::json;

namespace {

/// Ours, and snarkjs's.
constexpr std::pair<const char *, const char *> curveNames[] = {
    {"bn254", "bn128"}, {"bls12-381", "bls12381"}, {"mnt4-753", "mnt4753"}};
constexpr size_t mostDigits = 300;

const Curve &curveOf(const json &fields, const Curve &otherwise) {
  if (fields.contains("protocol") && fields.at("protocol") != "groth16")
    throw Refused("the protocol is not `groth16`");
  if (!fields.contains("curve"))
    return otherwise;
  const auto &name = fields.at("curve").get_ref<const std::string &>();
  for (auto [ours, theirs] : curveNames)
    if (name == theirs)
      return curveNamed(ours);
  return curveNamed(name);
}

mpz_class readNumber(const json &raw) {
  const auto &text = raw.get_ref<const std::string &>();
  if (text.empty() || text.size() > mostDigits || text.find_first_not_of("0123456789") != text.npos)
    throw Refused("an element of a field is not written as a decimal string");
  return mpz_class(text, 10);
}

const json &list(const json &raw, size_t size) {
  if (!raw.is_array() || raw.size() != size)
    throw Refused("a point or a coordinate is not a list of " + std::to_string(size));
  return raw;
}

G1Value readPair(const json &raw) { return {readNumber(list(raw, 2)[0]), readNumber(raw[1])}; }

/// Projective coordinates whose third is 1, or else 0, 1, 0 for the point at infinity.
template <typename Coordinate>
std::pair<Coordinate, Coordinate> readPoint(const json &raw, Coordinate (*read)(const json &), const Coordinate &one) {
  Coordinate x = read(list(raw, 3)[0]), y = read(raw[1]), z = read(raw[2]), zero{};
  if (x == zero && y == one && z == zero)
    return {};
  if (z != one || (x == zero && y == zero))
    throw Refused("a point is not on the curve, or its third coordinate is not 1");
  return {x, y};
}

G1Value readG1(const json &raw) { return readPoint(raw, readNumber, mpz_class(1)); }
G2Value readG2(const json &raw) { return readPoint(raw, readPair, G1Value(1, 0)); }

json writePair(const G1Value &pair) { return json::array({pair.first.get_str(), pair.second.get_str()}); }
json writeG1(const G1Value &point) {
  return point == G1Value() ? json::array({"0", "1", "0"})
                            : json::array({point.first.get_str(), point.second.get_str(), "1"});
}
/// No such point of a proof or a key is at infinity.
json writeG2(const G2Value &point) {
  return json::array({writePair(point.first), writePair(point.second), writePair({1, 0})});
}

json fieldsFor(const Curve &curve) {
  json fields{{"protocol", "groth16"}};
  for (auto [ours, theirs] : curveNames)
    if (curve.name == ours)
      fields["curve"] = theirs;
  return fields;
}

std::string jsonOf(const VerifyingKey &key) {
  const VerifyingPoints &points = key.points;
  json fields = fieldsFor(key.curve);
  fields.update({{"nPublic", points.ic.size() - 1},
                 {"vk_alpha_1", writeG1(points.alpha)},
                 {"vk_beta_2", writeG2(points.beta)},
                 {"vk_gamma_2", writeG2(points.gamma)},
                 {"vk_delta_2", writeG2(points.delta)}});
  std::vector<mpz_class> paired = key.curve.alphaBeta(points);
  for (size_t at = 0; at < paired.size(); at += 2)
    fields["vk_alphabeta_12"][2 * at / paired.size()].push_back(writePair({paired[at], paired[at + 1]}));
  for (const G1Value &point : points.ic)
    fields["IC"].push_back(writeG1(point));
  if (key.circuit)
    fields["quatrain_circuit"] = bindingText(*key.circuit);
  return fields.dump();
}

VerifyingKey verifyingKeyFrom(const char *text) {
  const json fields = json::parse(required(text, "json"));
  VerifyingPoints points{readG1(fields.at("vk_alpha_1")),
                         readG2(fields.at("vk_beta_2")),
                         readG2(fields.at("vk_gamma_2")),
                         readG2(fields.at("vk_delta_2")),
                         {}};
  for (const json &point : fields.at("IC"))
    points.ic.push_back(readG1(point));
  if (points.ic.empty() || (fields.contains("nPublic") && fields.at("nPublic") != points.ic.size() - 1))
    throw Refused("`IC` does not have one point more than `nPublic`");
  std::optional<Digest> circuit;
  if (fields.contains("quatrain_circuit"))
    circuit = parseBinding(fields.at("quatrain_circuit").get_ref<const std::string &>());
  return {curveOf(fields, bn254()), std::move(points), circuit};
}

std::optional<std::string> optionalPath(const char *path) {
  return path ? std::optional<std::string>(path) : std::nullopt;
}

Circuit circuitOf(const Described &described) {
  if (described.executable->program.backend != "groth16")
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
    requireInputs(*required(inputs, "inputs"), vm::everyone);
    Circuit circuit = circuitOf(*inputs->described);
    auto [witness, results] = circuit.solve(inputs->values);
    ProvingJob job{required(key, "key")->key, witness, &circuit};
    admit(job);
    Proof points = prove(job).proof;
    json fields = fieldsFor(circuit.curve());
    fields.update({{"pi_a", writeG1(points.a)}, {"pi_b", writeG2(points.b)}, {"pi_c", writeG1(points.c)}});
    json statement = json::array();
    for (const mpz_class &value : witness.publicValues(key->key.dimensions().publics))
      statement.push_back(value.get_str());
    auto made = std::make_unique<quatrain_proof>(quatrain_proof{fields.dump(), statement.dump()});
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
    const json proof = json::parse(required(proofText, "proof_json"));
    const json values = json::parse(required(statementText, "statement_json"));
    if (&curveOf(proof, verifier.curve) != &verifier.curve)
      throw Refused("the proof and the key are on different curves");
    if (!values.is_array())
      throw Refused("the statement is not a list of public values");
    std::vector<mpz_class> statement;
    for (const json &value : values)
      statement.push_back(readNumber(value));
    verifier.verify({readG1(proof.at("pi_a")), readG2(proof.at("pi_b")), readG1(proof.at("pi_c"))}, statement);
  });
}
