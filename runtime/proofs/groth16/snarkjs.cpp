#include "runtime/proofs/groth16/snarkjs.h"

#include "runtime/core/json.h"

#include <nlohmann/json.hpp>

namespace quatrain::groth16::snarkjs {
namespace {

/// Keeps the order of members, and takes linear time to find one.
using Written = nlohmann::ordered_json;

/// Ours, and snarkjs's.
constexpr std::pair<const char *, const char *> curveNames[] = {
    {"bn254", "bn128"}, {"bls12-381", "bls12381"}, {"mnt4-753", "mnt4753"}};
/// Longer than any field's elements, and short enough to convert quickly.
constexpr size_t mostDigits = 300;

const Json &memberOf(const Json &fields, const std::string &name, const std::string &what) {
  if (const Json *member = fields.find(name))
    return *member;
  throw Refused("it is not " + what + ": it has no `" + name + "`");
}

const Curve *curveOf(const Json &fields) {
  if (const Json *protocol = fields.find("protocol"); protocol && protocol->text != "groth16")
    throw Refused("its protocol is not `groth16`");
  const Json *curve = fields.find("curve");
  if (!curve)
    return nullptr;
  for (auto [ours, theirs] : curveNames)
    if (curve->text == ours || curve->text == theirs)
      return &curveNamed(ours);
  throw Refused("its curve is not one of bn128, bls12381, mnt4753");
}

mpz_class readNumber(const Json &raw, const std::string &place) {
  std::string text = raw.text;
  bool isHex = text.starts_with("0x");
  text.erase(0, isHex ? 2 : 0);
  if (text.empty() || text.size() > mostDigits ||
      text.find_first_not_of(isHex ? "0123456789abcdefABCDEF" : "0123456789") != text.npos)
    throw Refused("`" + place + "` is not an element of a field, written as a decimal string");
  return mpz_class(text, isHex ? 16 : 10);
}

const std::vector<Json> &list(const Json &raw, size_t size, const std::string &place) {
  if (raw.kind != Json::Kind::List || raw.items.size() != size)
    throw Refused("`" + place + "` is not a list of " + std::to_string(size));
  return raw.items;
}

G1Value readPair(const Json &raw, const std::string &place) {
  return {readNumber(list(raw, 2, place)[0], place), readNumber(raw.items[1], place)};
}

/// Projective coordinates whose third is 1, or else 0, 1, 0 for the point at infinity.
template <typename Coordinate>
std::pair<Coordinate, Coordinate> readPoint(const Json &raw, const std::string &place,
                                            Coordinate (*read)(const Json &, const std::string &),
                                            const Coordinate &one) {
  Coordinate x = read(list(raw, 3, place)[0], place), y = read(raw.items[1], place), z = read(raw.items[2], place),
             zero{};
  if (x == zero && y == one && z == zero)
    return {};
  if (z != one)
    throw Refused("the third coordinate of `" + place + "` is not 1");
  if (x == zero && y == zero)
    throw Refused("`" + place + "` is not on the curve");
  return {x, y};
}

G1Value readG1(const Json &raw, const std::string &place) { return readPoint(raw, place, readNumber, mpz_class(1)); }
G2Value readG2(const Json &raw, const std::string &place) { return readPoint(raw, place, readPair, G1Value(1, 0)); }

Written writePair(const G1Value &pair) { return Written::array({pair.first.get_str(), pair.second.get_str()}); }
Written writeG1(const G1Value &point) {
  return point == G1Value() ? Written::array({"0", "1", "0"})
                            : Written::array({point.first.get_str(), point.second.get_str(), "1"});
}
Written writeG2(const G2Value &point) {
  return point == G2Value() ? Written::array({writePair({0, 0}), writePair({1, 0}), writePair({0, 0})})
                            : Written::array({writePair(point.first), writePair(point.second), writePair({1, 0})});
}

void nameCurve(Written &fields, const Curve *curve) {
  fields["protocol"] = "groth16";
  for (auto [ours, theirs] : curveNames)
    if (curve && curve->name == ours)
      fields["curve"] = theirs;
}

} // namespace

ProofFile readProof(std::string_view text) {
  const Json fields = Json::parse(text);
  auto read = [&](auto reader, const char *name) { return reader(memberOf(fields, name, "a proof"), name); };
  return {{read(readG1, "pi_a"), read(readG2, "pi_b"), read(readG1, "pi_c")}, curveOf(fields)};
}

std::vector<mpz_class> readStatement(std::string_view text) {
  const Json values = Json::parse(text);
  if (values.kind != Json::Kind::List)
    throw Refused("it is not a list of public values");
  std::vector<mpz_class> statement;
  for (const Json &value : values.items)
    statement.push_back(readNumber(value, "[" + std::to_string(statement.size()) + "]"));
  return statement;
}

VerifyingKey readVerifyingKey(std::string_view text) {
  const Json fields = Json::parse(text);
  auto read = [&](auto reader, const char *name) { return reader(memberOf(fields, name, "a verifying key"), name); };
  VerifyingPoints points{read(readG1, "vk_alpha_1"),
                         read(readG2, "vk_beta_2"),
                         read(readG2, "vk_gamma_2"),
                         read(readG2, "vk_delta_2"),
                         {}};
  const Json &ic = memberOf(fields, "IC", "a verifying key");
  const Json *count = fields.find("nPublic");
  if (ic.kind != Json::Kind::List || ic.items.empty() ||
      (count && (count->kind != Json::Kind::Number || count->text != std::to_string(ic.items.size() - 1))))
    throw Refused("`IC` does not have one point more than `nPublic`");
  for (const Json &point : ic.items)
    points.ic.push_back(readG1(point, "IC[" + std::to_string(points.ic.size()) + "]"));
  std::optional<Digest> circuit;
  if (const Json *binding = fields.find("quatrain_circuit"))
    circuit = parseBinding(binding->text);
  const Curve *curve = curveOf(fields);
  return {curve ? *curve : bn254(), std::move(points), circuit};
}

std::string write(const ProofFile &proof, int indent) {
  Written fields{
      {"pi_a", writeG1(proof.points.a)}, {"pi_b", writeG2(proof.points.b)}, {"pi_c", writeG1(proof.points.c)}};
  nameCurve(fields, proof.curve);
  return fields.dump(indent);
}

std::string write(const std::vector<mpz_class> &statement, int indent) {
  Written values = Written::array();
  for (const mpz_class &value : statement)
    values.push_back(value.get_str());
  return values.dump(indent);
}

std::string write(const VerifyingKey &key, int indent) {
  const VerifyingPoints &points = key.points;
  Written fields;
  nameCurve(fields, &key.curve);
  fields["nPublic"] = points.ic.size() - 1;
  fields["vk_alpha_1"] = writeG1(points.alpha);
  fields["vk_beta_2"] = writeG2(points.beta);
  fields["vk_gamma_2"] = writeG2(points.gamma);
  fields["vk_delta_2"] = writeG2(points.delta);
  std::vector<mpz_class> paired = key.curve.alphaBeta(points);
  for (size_t at = 0; at < paired.size(); at += 2)
    fields["vk_alphabeta_12"][2 * at / paired.size()].push_back(writePair({paired[at], paired[at + 1]}));
  for (const G1Value &point : points.ic)
    fields["IC"].push_back(writeG1(point));
  if (key.circuit)
    fields["quatrain_circuit"] = bindingText(*key.circuit);
  return fields.dump(indent);
}

} // namespace quatrain::groth16::snarkjs
