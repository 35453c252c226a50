// Whether a key's points are those of a circuit. docs/internals/groth16.md numbers the equations, and says why they
// suffice.
#pragma once

#include "model/memory.h"
#include "runtime/proofs/groth16/powers.h"
#include "runtime/proofs/groth16/relaxed_witness.h"

namespace quatrain::groth16 {

/// For a key whose sizes and matrices are the circuit's. Each method throws `Refused`, and `checkPoints` comes first.
template <typename C> class KeyCheck {
public:
  using G1 = typename C::G1;
  using G2 = typename C::G2;
  using Fr = typename C::Fr;
  using enum KeySection;

  KeyCheck(const ProvingKey &key, unsigned threads)
      : key(key), size(key.dimensions()), header(load<HeaderPoints<C>>(key.headerPoints().data())),
        parallelFor(parallelOn(threads)) {}

  /// All that needs no circuit.
  void checkPoints() const {
    requireInGroup<C, G1>(zkeyFormat, uint32_t(Header), std::array{header.alpha, header.beta1, header.delta1},
                          parallelFor);
    requireInGroup<C, G2>(zkeyFormat, uint32_t(Header), std::array{header.beta2, header.gamma, header.delta2},
                          parallelFor);
    if (header.alpha.isInfinity() || header.beta2.isInfinity() || header.gamma.isInfinity() ||
        header.delta2.isInfinity())
      zkeyFormat.refuse("its alpha, beta, gamma or delta is the point at infinity");
    // Equation 1.
    require(areTwins<C>(header.beta1, header.beta2), "its beta differs between the two groups");
    require(areTwins<C>(header.delta1, header.delta2), "its delta differs between the two groups");
    for (KeySection section : {Ic, A, B1, Private, H})
      checkSection<G1>(section, key.points(section));
    checkSection<G2>(B2, key.points(B2));
  }

  void checkAgainstOwnBasis(const Circuit &circuit) const {
    auto [tau, topPower] = load<std::array<Affine<G2>, 2>>(key.basis()->powers.data());
    checkSection<G2>(Basis, key.basis()->powers);
    checkSection<G1>(Basis, key.basis()->lagrange);
    checkAgainstBasis(circuit, key.mapped(key.basis()->lagrange), tau, topPower);
  }

  void checkAgainstPowers(const Circuit &circuit, const std::string &ptauPath) const {
    using enum PowersSection;
    Powers<C> powers(ptauPath, circuit, parallelFor);
    require(header.alpha == powers.template point<G1>(AlphaTauG1, 0) &&
                header.beta2 == powers.template point<G2>(BetaG2, 0) && header.gamma == Affine<G2>::generator(),
            "its alpha, beta or gamma is not that of the `.ptau` file");
    auto lagrange = powers.template lagrangeBasis<G1>(LagrangeG1, size.domain);
    checkAgainstBasis(circuit, device::Mapped::of(lagrange), powers.template point<G2>(TauG2, 1),
                      powers.template point<G2>(TauG2, size.domain - 1));
  }

  /// Equations 2 and 8: the verifier's equation, with a relaxed witness in place of a witness.
  void checkWithoutBasis(const Circuit &circuit) const {
    RelaxedWitness<Fr> witness = relaxedWitness(circuit);
    const std::vector<Fr> &t = witness.t;
    Pairings<C> left{{header.alpha, sum<G2>(B2, t)}, {sum<G1>(A, t), header.beta2}};
    std::vector<Fr> quotients(size.domain);
    for (const auto &[x, y] : witness.products) {
      left.emplace_back(sum<G1>(A, x), sum<G2>(B2, y));
      if (&y == &witness.products[0].y)
        requireSameB(sum<G1>(B1, y), left.back().second);
      addQuotient(quotients, rowValues(circuit, x)[0], rowValues(circuit, y)[1]);
    }
    Pairings<C> right = wirePairings(t);
    right.emplace_back(sum<G1>(H, quotients), header.delta2);
    require(areEqual<C>(left, right), "its points do not fit the constraints");
  }

private:
  /// `lagrange` is said to be the Lagrange basis of the domain at tau, and `topPower` tau^(n - 1).
  void checkAgainstBasis(const Circuit &circuit, const device::Mapped &lagrange, const Point<G2> &tau,
                         const Point<G2> &topPower) const {
    size_t n = size.domain;
    auto atTau = [&](const std::vector<Fr> &values) { return weighedSum<G1>(lagrange, values, parallelFor); };
    auto times = [&](std::vector<Fr> values, const Fr &ratio) {
      Fr factor = Fr::one();
      for (Fr &value : values)
        value *= std::exchange(factor, factor * ratio);
      return values;
    };
    Fr shift = math::rootOfUnity<Fr>(std::countr_zero(n) + 1), root = shift.squared();

    // Equations 3 and 4. On the domain, X^(n - 1) is 1 / X.
    std::vector<Fr> h = randomWeights<Fr>(n - 1), values = evaluate<Fr>(h, n, parallelFor), ones(n, Fr::one());
    Point<G1> hAtTau = atTau(values), tauH = atTau(times(std::move(values), root));
    require(atTau(ones).toAffine() == Affine<G1>::generator() && areEqual<C>({{tauH, g2}}, {{hAtTau, tau}}) &&
                areTwins<C>(atTau(times(ones, root.inverse())), topPower),
            "its Lagrange basis is not that of its tau");

    // Equation 5. On the coset, X^n - 1 is -2.
    Point<G1> quotient = -sum<G1>(H, evaluate<Fr>(h, n, parallelFor, shift)).doubled();
    require(areEqual<C>({{quotient, header.delta2}, {hAtTau, g2}}, {{tauH, topPower}}), "its points H are wrong");
    require(!tau.isInfinity() && !quotient.isInfinity(), "its tau is 0 or a root of unity");

    // Equations 2, 6 and 7.
    std::vector<Fr> t = randomWeights<Fr>(size.wires);
    auto [aRows, bRows, cRows] = rowValues(circuit, t);
    Point<G1> a = sum<G1>(A, t), b = sum<G1>(B1, t);
    Point<G2> bInG2 = sum<G2>(B2, t);
    require((a - atTau(aRows)).isInfinity(), "its points A are wrong");
    require((b - atTau(bRows)).isInfinity(), "its points B are wrong");
    requireSameB(b, bInG2);
    require(areEqual<C>({{a, header.beta2}, {header.alpha, bInG2}, {atTau(cRows), g2}}, wirePairings(t)),
            "its points for the public and private wires do not fit the constraints");
  }

  /// More products give each wire more unknowns, and so a system that is easier to solve, but each costs a proof.
  static RelaxedWitness<Fr> relaxedWitness(const Circuit &circuit) {
    auto [a, b, c] = circuit.countTerms();
    for (size_t pairs : {1, 2, 4, 8}) {
      // An entry with its places in a column and in the queue; and for each unknown, its column and three values.
      requireMemory(((a + b) * pairs + c) * (sizeof(Fr) + 32) +
                    uint64_t{circuit.shape().wires} * (2 * pairs + 1) * (3 * sizeof(Fr) + 64));
      if (auto witness = drawRelaxedWitness<Fr>(circuit, pairs))
        return std::move(*witness);
    }
    throw Refused(
        "the proving key carries no Lagrange basis, and its circuit is too dense to check it without one: "
        "run `quatrain check-key` with its `--ptau`, make a new key, or give `--trust-key` if you trust its maker");
  }

  /// Adds the scalars for H that the prover would compute from these values of A and B.
  void addQuotient(std::vector<Fr> &total, std::vector<Fr> a, std::vector<Fr> b) const {
    using Rows = device::Array<Fr>;
    auto scalars = device::FieldKernels<Fr>::onCpu().quotient({Rows::borrowing(a), Rows::borrowing(b)}, parallelFor);
    for (size_t i = 0; i < total.size(); ++i)
      total[i] += Fr::fromInteger(scalars.data[i]);
  }

  Pairings<C> wirePairings(std::span<const Fr> t) const {
    return {{sum<G1>(Ic, t.first(size.publics + 1)), header.gamma},
            {sum<G1>(Private, t.subspan(size.publics + 1)), header.delta2}};
  }

  template <typename G> Point<G> sum(KeySection section, std::span<const Fr> weights) const {
    return weighedSum<G>(key.mapped(key.points(section)), weights, parallelFor);
  }

  template <typename G> void checkSection(KeySection section, std::string_view bytes) const {
    requireInGroup<C, G>(zkeyFormat, uint32_t(section), copyPoints<G>(bytes), parallelFor);
    key.release(bytes);
  }

  static void requireSameB(const Point<G1> &inG1, const Point<G2> &inG2) {
    require(areTwins<C>(inG1, inG2), "its points B differ between the two groups");
  }

  static void require(bool holds, const std::string &fault) {
    if (!holds)
      throw Refused("the proving key is for another circuit, or has been tampered with: " + fault);
  }

  const ProvingKey &key;
  Dimensions size;
  HeaderPoints<C> header;
  ParallelFor parallelFor;
  const Point<G2> g2 = Affine<G2>::generator();
};

} // namespace quatrain::groth16
