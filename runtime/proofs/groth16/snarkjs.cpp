#include "runtime/proofs/groth16/snarkjs.h"

#include <nlohmann/json.hpp>

namespace quatrain::groth16::snarkjs {
namespace {

using Json = nlohmann::json;
/// Keeps the order of members, and takes linear time to find one.
using Written = nlohmann::ordered_json;

/// Ours, and snarkjs's.
constexpr std::pair<const char *, const char *> curveNames[] = {
    {"bn254", "bn128"}, {"bls12-381", "bls12381"}, {"mnt4-753", "mnt4753"}};
/// Longer than any field's elements, and short enough to convert quickly.
constexpr size_t mostDigits = 300;
constexpr size_t mostNesting = 256;

/// The library's own builder rounds a long integer, and keeps the last of two members with one name. This one holds a
/// number that is no 64-bit integer as its text, and refuses the second member.
class ExactBuilder final : public Json::json_sax_t {
public:
  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(int64_t value) override { return add(value); }
  bool number_unsigned(uint64_t value) override { return add(value); }
  bool number_float(double, const std::string &text) override { return add(text); }
  bool string(std::string &text) override { return add(text); }
  bool binary(binary_t &) override { return false; }
  bool start_object(size_t) override { return open(Json::object()); }
  bool start_array(size_t) override { return open(Json::array()); }
  bool end_object() override { return end_array(); }
  bool end_array() override {
    path.pop_back();
    return true;
  }
  bool key(std::string &name) override {
    if (path.back()->contains(name))
      throw Refused("an object has two members with one name");
    member = &(*path.back())[name];
    return true;
  }
  bool parse_error(size_t offset, const std::string &, const Json::exception &) override {
    throw Refused("it is not valid JSON, or has too large a number, at byte " + std::to_string(offset));
  }

  Json root;

private:
  bool add(Json value) {
    if (!path.empty() && path.back()->is_array())
      member = &path.back()->emplace_back();
    *member = std::move(value);
    return true;
  }
  bool open(Json empty) {
    if (path.size() == mostNesting)
      throw Refused("the JSON is nested too deeply");
    add(std::move(empty));
    path.push_back(member);
    return true;
  }

  std::vector<Json *> path;
  Json *member = &root;
};

Json parse(std::string_view text) {
  ExactBuilder builder;
  Json::sax_parse(text, &builder);
  return std::move(builder.root);
}

const Json &memberOf(const Json &fields, const std::string &name, const std::string &what) {
  if (!fields.contains(name))
    throw Refused("it is not " + what + ": it has no `" + name + "`");
  return fields[name];
}

const Curve *curveOf(const Json &fields) {
  if (fields.contains("protocol") && fields["protocol"] != "groth16")
    throw Refused("its protocol is not `groth16`");
  if (!fields.contains("curve"))
    return nullptr;
  for (auto [ours, theirs] : curveNames)
    if (fields["curve"] == ours || fields["curve"] == theirs)
      return &curveNamed(ours);
  throw Refused("its curve is not one of bn128, bls12381, mnt4753");
}

mpz_class readNumber(const Json &raw, const std::string &place) {
  std::string text = raw.is_string() ? raw.get<std::string>() : raw.is_number_unsigned() ? raw.dump() : "";
  bool isHex = text.starts_with("0x");
  text.erase(0, isHex ? 2 : 0);
  if (text.empty() || text.size() > mostDigits ||
      text.find_first_not_of(isHex ? "0123456789abcdefABCDEF" : "0123456789") != text.npos)
    throw Refused("`" + place + "` is not an element of a field, written as a decimal string");
  return mpz_class(text, isHex ? 16 : 10);
}

const Json &list(const Json &raw, size_t size, const std::string &place) {
  if (!raw.is_array() || raw.size() != size)
    throw Refused("`" + place + "` is not a list of " + std::to_string(size));
  return raw;
}

G1Value readPair(const Json &raw, const std::string &place) {
  return {readNumber(list(raw, 2, place)[0], place), readNumber(raw[1], place)};
}

/// Projective coordinates whose third is 1, or else 0, 1, 0 for the point at infinity.
template <typename Coordinate>
std::pair<Coordinate, Coordinate> readPoint(const Json &raw, const std::string &place,
                                            Coordinate (*read)(const Json &, const std::string &),
                                            const Coordinate &one) {
  Coordinate x = read(list(raw, 3, place)[0], place), y = read(raw[1], place), z = read(raw[2], place), zero{};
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
  const Json fields = parse(text);
  auto read = [&](auto reader, const char *name) { return reader(memberOf(fields, name, "a proof"), name); };
  return {{read(readG1, "pi_a"), read(readG2, "pi_b"), read(readG1, "pi_c")}, curveOf(fields)};
}

std::vector<mpz_class> readStatement(std::string_view text) {
  const Json values = parse(text);
  if (!values.is_array())
    throw Refused("it is not a list of public values");
  std::vector<mpz_class> statement;
  for (const Json &value : values)
    statement.push_back(readNumber(value, "[" + std::to_string(statement.size()) + "]"));
  return statement;
}

VerifyingKey readVerifyingKey(std::string_view text) {
  const Json fields = parse(text);
  auto read = [&](auto reader, const char *name) { return reader(memberOf(fields, name, "a verifying key"), name); };
  VerifyingPoints points{read(readG1, "vk_alpha_1"),
                         read(readG2, "vk_beta_2"),
                         read(readG2, "vk_gamma_2"),
                         read(readG2, "vk_delta_2"),
                         {}};
  const Json &ic = memberOf(fields, "IC", "a verifying key");
  if (!ic.is_array() || ic.empty() || (fields.contains("nPublic") && fields["nPublic"] != ic.size() - 1))
    throw Refused("`IC` does not have one point more than `nPublic`");
  for (const Json &point : ic)
    points.ic.push_back(readG1(point, "IC[" + std::to_string(points.ic.size()) + "]"));
  std::optional<Digest> circuit;
  if (auto binding = fields.find("quatrain_circuit"); binding != fields.end())
    circuit = parseBinding(binding->is_string() ? binding->get<std::string>() : "");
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
