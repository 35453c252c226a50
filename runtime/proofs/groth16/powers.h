// The powers of tau of a public ceremony, and the check that they are consistent.
#pragma once

#include "runtime/proofs/groth16/batching.h"
#include "runtime/proofs/groth16/subgroups.h"

namespace quatrain::groth16 {

enum class PowersSection : uint32_t {
  Header = 1,
  TauG1,
  TauG2,
  AlphaTauG1,
  BetaTauG1,
  BetaG2,
  LagrangeG1 = 12,
  LagrangeG2,
  AlphaLagrangeG1,
  BetaLagrangeG1
};

/// A `.ptau` that is large enough for a circuit, and consistent up to that circuit's size. Throws `Refused`.
template <typename C> class Powers {
public:
  using G1 = typename C::G1;
  using G2 = typename C::G2;
  using Fr = typename C::Fr;
  using enum PowersSection;

  Powers(const std::string &path, const Circuit &circuit, ParallelFor parallelFor)
      : file(path, ptauFormat.kind()), sections(ptauFormat, file.bytes()), parallelFor(std::move(parallelFor)) {
    Cursor header = sections.cursor(uint32_t(Header));
    if (header.prime() != circuit.curve().basePrime)
      throw Refused("the `.ptau` file is for another curve than the circuit's " + circuit.curve().name);
    uint32_t power = header.read<uint32_t>(), needed = std::countr_zero(circuit.dimensions().domain);
    if (power < needed)
      throw Refused("the `.ptau` file is too small: it has power " + std::to_string(power) +
                    ", and the circuit needs " + std::to_string(needed));
    if (!sections.has(uint32_t(LagrangeG1)))
      throw Refused("the `.ptau` file is not prepared for phase 2: run `snarkjs powersoftau prepare phase2` on it");
    check(circuit.dimensions().domain);
  }

  template <typename G> std::vector<Affine<G>> points(PowersSection section, uint64_t first, uint64_t count) const {
    Cursor cursor = sections.cursor(uint32_t(section));
    cursor.take(first * sizeof(Affine<G>));
    std::string_view bytes = cursor.take(count * sizeof(Affine<G>));
    std::vector<Affine<G>> copied = copyPoints<G>(bytes);
    file.release(bytes);
    return copied;
  }

  template <typename G> Affine<G> point(PowersSection section, uint64_t index) const {
    return points<G>(section, index, 1)[0];
  }

  template <typename G> std::vector<Affine<G>> lagrangeBasis(PowersSection section, uint64_t size) const {
    return points<G>(section, size - 1, size);
  }

  /// The bytes where tau^index in G1 is, or would be if its section went on.
  Affine<G1> uncheckedPower(uint64_t index) const {
    Cursor cursor(ptauFormat, file.bytes());
    cursor.take(sections.body(uint32_t(TauG1)).data() - file.bytes().data());
    cursor.take(index * sizeof(Affine<G1>));
    return cursor.read<Affine<G1>>();
  }

private:
  /// With a random r, each section is summed as the polynomial 1 + r X + r^2 X^2 + ... at tau: from its powers by the
  /// coefficients, and from its Lagrange basis by the values.
  void check(size_t n) const {
    Fr r = randomScalar<Fr>();
    std::vector<Fr> coefficients(2 * n);
    math::fillPowers<Fr>(coefficients, Fr::one(), r, parallelFor);
    std::span<const Fr> low = std::span(coefficients).first(n), most = std::span(coefficients).first(2 * n - 1);
    std::vector<Fr> values = evaluate<Fr>(low, n, parallelFor);

    Point<G2> inG2 = sum<G2>(TauG2, 0, low), tau = point<G2>(TauG2, 1), g2 = Affine<G2>::generator();
    auto sumOfPowers = [&](PowersSection section, std::span<const Fr> weights) {
      Point<G1> total = sum<G1>(section, 0, weights), last = point<G1>(section, weights.size() - 1);
      Point<G1> allButFirst = total - point<G1>(section, 0), allButLast = total - last * weights.back();
      require(areEqual<C>({{allButFirst, g2}}, {{allButLast * r, tau}}), section, "the powers of one tau");
      return total;
    };
    auto requireBasis = [&]<typename G>(PowersSection section, const Point<G> &total) {
      require((sum<G>(section, n - 1, values) - total).isInfinity(), section, "the Lagrange basis of its powers");
    };

    Point<G1> whole = sumOfPowers(TauG1, most);
    require(point<G1>(TauG1, 0) == Affine<G1>::generator(), TauG1, "the powers of one tau");
    Point<G1> inG1 = weighedSum<G1>(device::Mapped::of(points<G1>(TauG1, 0, n)), low, parallelFor);
    require(areTwins<C>(inG1, inG2), TauG2, "the powers of one tau");
    requireBasis(LagrangeG1, inG1);
    requireBasis(LagrangeG2, inG2);
    requireBasis(AlphaLagrangeG1, sumOfPowers(AlphaTauG1, low));
    requireBasis(BetaLagrangeG1, sumOfPowers(BetaTauG1, low));
    require(areTwins<C>(point<G1>(BetaTauG1, 0), sum<G2>(BetaG2, 0, low.first(1))), BetaG2, "the beta of section 5");

    // H comes from the basis of size 2n. In a file with no more powers, snarkjs takes tau^(2n - 1) as 0. No proof uses
    // that term, but any other point in its place would come out of the set-up divided by delta, and could forge.
    Point<G1> top = sum<G1>(LagrangeG1, 2 * n - 1, evaluate<Fr>(coefficients, 2 * n, parallelFor)) - whole;
    Point<G1> belowTop = Point<G1>(point<G1>(TauG1, 2 * n - 2)) * coefficients.back();
    require(top.isInfinity() || areEqual<C>({{top, g2}}, {{belowTop, tau}}), LagrangeG1,
            "the Lagrange basis of its powers");

    auto isTrivial = [&](PowersSection section, size_t index) {
      Affine<G1> secret = point<G1>(section, index);
      return secret.isInfinity() || secret == Affine<G1>::generator() || secret == -Affine<G1>::generator();
    };
    if (isTrivial(TauG1, n) || isTrivial(AlphaTauG1, 0) || isTrivial(BetaTauG1, 0))
      throw Refused("the `.ptau` file has had no contribution, so its secrets are known to all");
  }

  /// Also checks that the points are in the group.
  template <typename G> Point<G> sum(PowersSection section, uint64_t first, std::span<const Fr> weights) const {
    std::vector<Affine<G>> terms = points<G>(section, first, weights.size());
    requireInGroup<C, G>(ptauFormat, uint32_t(section), terms, parallelFor);
    return weighedSum<G>(device::Mapped::of(terms), weights, parallelFor);
  }

  static void require(bool holds, PowersSection section, const std::string &content) {
    if (!holds)
      throw Refused("the `.ptau` file is inconsistent: section " + std::to_string(uint32_t(section)) +
                    " does not hold " + content);
  }

  InputFile file;
  Sections sections;
  ParallelFor parallelFor;
};

} // namespace quatrain::groth16
