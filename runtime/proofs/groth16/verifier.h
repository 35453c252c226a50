// The verifier's equation, and the checks on all that it is given.
#pragma once

#include "runtime/crypto/math/pairing.h"
#include "runtime/proofs/groth16/elements.h"

namespace quatrain::groth16 {

template <typename C> class Verifier {
public:
  using G1 = typename C::G1;
  using G2 = typename C::G2;
  using Fr = typename C::Fr;
  using Pairing = math::Pairing<C>;

  /// Checks only that the points are on the curve.
  explicit Verifier(const VerifyingPoints &points)
      : alpha(toPoint(points.alpha, ofKey("alpha"))), beta(toPoint(points.beta, ofKey("beta"))),
        gamma(toPoint(points.gamma, ofKey("gamma"))), delta(toPoint(points.delta, ofKey("delta"))) {
    if (points.ic.empty())
      throw Refused("the verifying key has no IC points");
    for (const G1Value &value : points.ic)
      ic.push_back(toPoint(value, ofKey("IC[" + std::to_string(ic.size()) + "]")));
  }

  explicit Verifier(const ProvingKey &key) : ic(copyPoints<G1>(key.points(KeySection::Ic))) {
    auto header = load<HeaderPoints<C>>(key.headerPoints().data());
    alpha = header.alpha;
    beta = header.beta2;
    gamma = header.gamma;
    delta = header.delta2;
    if (!alpha.isOnCurve() || !header.beta1.isOnCurve() || !beta.isOnCurve() || !gamma.isOnCurve() ||
        !header.delta1.isOnCurve() || !delta.isOnCurve() || !areOnCurve<G1>(key.points(KeySection::Ic)))
      zkeyFormat.refuse("a point of its verifying key is not on the curve");
    // Without these, nothing would blind the witness.
    if (header.delta1.isInfinity() || delta.isInfinity())
      zkeyFormat.refuse("its delta is the point at infinity");
  }

  /// Throws `Refused` unless the key is one under which proofs mean something.
  void checkKey() const {
    auto check = [](const auto &point, const std::string &name) {
      requireInGroup(point, ofKey(name));
      if (point.isInfinity())
        throw Refused(ofKey(name) + " is the point at infinity");
    };
    check(alpha, "alpha");
    check(beta, "beta");
    check(gamma, "gamma");
    check(delta, "delta");
    for (size_t i = 0; i < ic.size(); ++i) {
      requireInGroup(ic[i], ofKey("IC[" + std::to_string(i) + "]"));
      Watch::checkpoint();
    }
    if (gamma == delta || gamma == -delta)
      throw Refused(std::string("the verifying key's gamma equals its delta") + (gamma == delta ? "" : " negated") +
                    ", so anyone can forge proofs: its ceremony needs a contribution (`snarkjs zkey contribute`)");
  }

  bool accepts(const Proof &proof, const std::vector<mpz_class> &statement) const {
    if (statement.size() + 1 != ic.size())
      throw Refused("the statement has the wrong length: the number of its public values is " +
                    std::to_string(statement.size()) + ", and the key takes " + std::to_string(ic.size() - 1));
    std::vector<typename Fr::Integer> wires{{1}};
    for (const mpz_class &number : statement) {
      std::optional<Fr> value = toElement<Fr>(number);
      if (!value)
        throw Refused("public value " + std::to_string(wires.size() - 1) +
                      (number < 0 ? " is negative" : " is not below the prime of the field"));
      wires.push_back(value->toInteger());
    }
    auto checked = [](const auto &value, const std::string &name) {
      auto point = toPoint(value, "the proof's " + name);
      requireInGroup(point, "the proof's " + name);
      return point;
    };
    Affine<G1> a = checked(proof.a, "A");
    Affine<G2> b = checked(proof.b, "B");
    return holds(a, b, checked(proof.c, "C"), wires);
  }

  /// `wires` start with wire 0 and the public values.
  bool holds(const Affine<G1> &a, const Affine<G2> &b, const Affine<G1> &c,
             std::span<const typename Fr::Integer> wires) const {
    Affine<G1> inputs = sumOfMultiples<G1>(ic, wires.first(ic.size()), parallelOn(1)).toAffine();
    const typename Pairing::Pair pairs[] = {{-a, b}, {alpha, beta}, {inputs, gamma}, {c, delta}};
    return Pairing::product(pairs) == Pairing::Value::one();
  }

  std::vector<mpz_class> alphaBeta() const {
    const typename Pairing::Pair pairs[] = {{alpha, beta}};
    auto value = Pairing::product(pairs);
    std::vector<mpz_class> numbers;
    for (const auto &half : {value.even, value.odd})
      for (const auto &[c0, c1] : half)
        numbers.insert(numbers.end(), {toValue(c0), toValue(c1)});
    return numbers;
  }

  VerifyingPoints points() const {
    VerifyingPoints values{toValue(alpha), toValue(beta), toValue(gamma), toValue(delta), {}};
    for (const Affine<G1> &point : ic)
      values.ic.push_back(toValue(point));
    return values;
  }

  static mpz_class toValue(const typename C::Fq &x) { return toNumber(x.toInteger()); }
  static G1Value toValue(const Affine<G1> &p) { return {toValue(p.x), toValue(p.y)}; }
  static G2Value toValue(const Affine<G2> &p) {
    return {{toValue(p.x.c0), toValue(p.x.c1)}, {toValue(p.y.c0), toValue(p.y.c1)}};
  }

  /// For a point on the curve.
  template <typename G> static bool isInGroup(const Affine<G> &point) {
    return (std::is_same_v<G, G1> && !math::PairingParameters<C>::g1HasCofactor) || Point<G>(point).isInGroup();
  }

private:
  static std::string ofKey(const std::string &name) { return "the verifying key's " + name; }

  static typename C::Fq toCoordinate(const mpz_class &number, const std::string &name) {
    auto value = toElement<typename C::Fq>(number);
    if (!value)
      throw Refused(name + " has a coordinate that is not reduced: it is negative, or not below the prime");
    return *value;
  }

  static typename C::Fq2 toCoordinate(const std::pair<mpz_class, mpz_class> &parts, const std::string &name) {
    return {toCoordinate(parts.first, name), toCoordinate(parts.second, name)};
  }

  template <typename Value> static auto toPoint(const Value &value, const std::string &name) {
    using G = std::conditional_t<std::is_same_v<Value, G1Value>, G1, G2>;
    Affine<G> point{toCoordinate(value.first, name), toCoordinate(value.second, name)};
    if (!point.isOnCurve())
      throw Refused(name + " is not on the curve");
    return point;
  }

  template <typename G> static void requireInGroup(const Affine<G> &point, const std::string &name) {
    if (!isInGroup(point))
      throw Refused(name + " is on the curve, but outside the subgroup");
  }

  Affine<G1> alpha;
  Affine<G2> beta, gamma, delta;
  std::vector<Affine<G1>> ic;
};

} // namespace quatrain::groth16
