// A key from a trapdoor that this process draws, and then forgets.
#pragma once

#include "runtime/crypto/math/ntt.h"
#include "runtime/proofs/groth16/key_writer.h"

namespace quatrain::groth16 {

/// `out[i] = scale * x / (tau - x)` for `x = first * ratio^i`. With a scale of (tau^n - 1) / n, that is the Lagrange
/// polynomial of `x` among the n-th roots of unity, at `tau`.
template <typename Fr>
void fillLagrange(std::span<Fr> out, const Fr &tau, const Fr &scale, const Fr &first, const Fr &ratio,
                  const ParallelFor &parallelFor) {
  math::fillPowers(out, first, ratio, parallelFor);
  inPieces(parallelFor, out.size(), arrayPiece, [&](size_t start, size_t count) {
    SecretVector<Fr> gaps(count), scratch(count);
    for (size_t i = 0; i < count; ++i)
      gaps[i] = tau - out[start + i];
    invertAll(gaps.data(), scratch.data(), count);
    multiplyAll(&out[start], &out[start], gaps.data(), count);
    scaleAll(&out[start], &out[start], scale, count);
  });
}

template <typename C> class TrapdoorSetup {
public:
  using G1 = typename C::G1;
  using G2 = typename C::G2;
  using Fr = typename C::Fr;

  TrapdoorSetup(const Circuit &circuit, unsigned threads)
      : circuit(circuit), size(circuit.dimensions()), parallelFor(parallelOn(threads)),
        device(deviceFor(circuit.curve(), size)) {
    for (Fr *secret : {&alpha, &beta, &gamma, &delta})
      *secret = randomScalar<Fr>();
    do
      tau = randomScalar<Fr>();
    while (vanishing(2 * uint64_t{size.domain}).isZero());
  }

  void write(const std::string &path, KeyUse use) {
    auto inG1 = [](const Fr &scalar) { return (Point<G1>(Affine<G1>::generator()) * scalar).toAffine(); };
    auto inG2 = [](const Fr &scalar) { return (Point<G2>(Affine<G2>::generator()) * scalar).toAffine(); };
    KeyWriter<C> writer(circuit, path, {inG1(alpha), inG1(beta), inG2(beta), inG2(gamma), inG1(delta), inG2(delta)});

    Fr shift = math::rootOfUnity<Fr>(std::countr_zero(size.domain) + 1), root = shift.squared();
    SecretVector<Fr> lagrange(size.domain);
    fillLagrange<Fr>(lagrange, tau, vanishing(size.domain), Fr::one(), root, parallelFor);
    std::array<SecretVector<Fr>, 3> columns;
    for (SecretVector<Fr> &column : columns)
      column.resize(size.wires);
    forEachTerm<Fr>(circuit, [&](Matrix matrix, uint32_t row, uint32_t wire, const Fr &coefficient) {
      columns[size_t(matrix)][wire] += coefficient * lagrange[row];
    });

    auto &[a, b, combined] = columns;
    Secret<Fr> overGamma{gamma.inverse()}, overDelta{delta.inverse()};
    inPieces(parallelFor, size.wires, arrayPiece, [&](size_t first, size_t count) {
      for (size_t wire = first; wire < first + count; ++wire)
        combined[wire] = (beta * a[wire] + alpha * b[wire] + combined[wire]) *
                         (wire <= size.publics ? overGamma.value : overDelta.value);
    });
    SecretVector<Fr> quotients(size.domain);
    fillLagrange<Fr>(quotients, tau, vanishing(2 * uint64_t{size.domain}) * overDelta.value, shift, root, parallelFor);

    using enum KeySection;
    std::span<const Fr> byWire = combined;
    {
      bool hasBasis = use == KeyUse::Shared;
      auto generator = fixedBase<G1>(3 * size_t{size.wires} + size.domain + (hasBasis ? size.domain : 0));
      const std::pair<KeySection, std::span<const Fr>> sections[] = {{Ic, byWire.first(size.publics + 1)},
                                                                     {A, a},
                                                                     {B1, b},
                                                                     {Private, byWire.subspan(size.publics + 1)},
                                                                     {H, quotients}};
      for (const auto &[section, scalars] : sections) {
        writer.begin(section);
        writeMultiples(writer, *generator, scalars);
      }
      if (hasBasis) {
        writer.beginBasis(circuit, inG2(tau), inG2(power(tau, math::Limbs<1>{size.domain - 1})));
        writeMultiples(writer, *generator, lagrange);
      }
    }
    writer.begin(B2);
    writeMultiples(writer, *fixedBase<G2>(size.wires), b);
    // No ceremony stands behind this key, so it has no circuit hash.
    writer.begin(Contributions);
    writer.write(std::string(circuitHashBytes, '\0'));
    writer.number(0);
    writer.finish();
  }

private:
  /// (tau^n - 1) / n.
  Fr vanishing(uint64_t n) const { return (power(tau, math::Limbs<1>{n}) - Fr::one()) * Fr::fromSmall(n).inverse(); }

  template <typename G> std::unique_ptr<device::FixedBase<G>> fixedBase(size_t multiples) const {
    return device.kernels<device::GroupKernels<G>>().fixedBase(Affine<G>::generator(), multiples, parallelFor);
  }

  template <typename G>
  void writeMultiples(KeyWriter<C> &writer, const device::FixedBase<G> &generator, std::span<const Fr> scalars) const {
    size_t piece = device.isCpu() ? 1 << 16 : 1 << 20;
    std::vector<Affine<G>> points;
    for (size_t done = 0; done < scalars.size(); done += piece) {
      points.resize(std::min(piece, scalars.size() - done));
      generator.multiply(points, scalars.subspan(done, points.size()), parallelFor);
      writer.write(bytesOfAll(points));
    }
  }

  const Circuit &circuit;
  Dimensions size;
  ParallelFor parallelFor;
  device::Device device;
  Secret<std::array<Fr, 5>> trapdoor;
  Fr &tau = trapdoor.value[0], &alpha = trapdoor.value[1], &beta = trapdoor.value[2], &gamma = trapdoor.value[3],
     &delta = trapdoor.value[4];
};

} // namespace quatrain::groth16
