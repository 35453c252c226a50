// A `.ptau` for tests.
#pragma once

#include "runtime/proofs/groth16/powers.h"
#include "runtime/proofs/groth16/setup.h"

namespace quatrain::test {

/// On BN254, with Lagrange bases that come from their formula. Gives the path.
inline std::string writePowers(const std::string &path, uint32_t logSize, bool isPrepared = true,
                               const math::Bn254::Fr &tau = groth16::randomScalar<math::Bn254::Fr>()) {
  using namespace groth16;
  using math::Bn254;
  using Fr = Bn254::Fr;
  using enum PowersSection;
  ParallelFor parallelFor = parallelOn(0);
  Fr alpha = randomScalar<Fr>(), beta = randomScalar<Fr>();
  size_t size = size_t{1} << logSize;
  std::vector<Fr> powers(2 * size - 1), bases(4 * size - 1);
  math::fillPowers<Fr>(powers, Fr::one(), tau, parallelFor);
  for (size_t n = 1; n <= 2 * size; n *= 2)
    fillLagrange<Fr>({&bases[n - 1], n}, tau, (power(tau, math::Limbs<1>{n}) - Fr::one()) * Fr::fromSmall(n).inverse(),
                     Fr::one(), math::rootOfUnity<Fr>(std::countr_zero(n)), parallelFor);
  SectionWriter writer(ptauFormat, path, 0);
  writer.begin(uint32_t(Header));
  writer.prime(bn254().basePrime);
  writer.write(bytesOf(std::array{logSize, logSize}));
  auto put = [&]<typename G>(G, PowersSection section, std::vector<Fr> scalars, size_t count, const Fr &factor) {
    std::vector<Affine<G>> points(count);
    scaleAll(scalars.data(), scalars.data(), factor, count);
    typename Multiples<G>::FixedBase(Affine<G>::generator(), count, parallelFor)
        .multiply(points, std::span(scalars).first(count), parallelFor);
    writer.begin(uint32_t(section));
    writer.write(bytesOfAll(points));
  };
  put(Bn254::G1(), TauG1, powers, 2 * size - 1, Fr::one());
  put(Bn254::G2(), TauG2, powers, size, Fr::one());
  put(Bn254::G1(), AlphaTauG1, powers, size, alpha);
  put(Bn254::G1(), BetaTauG1, powers, size, beta);
  put(Bn254::G2(), BetaG2, powers, 1, beta);
  if (isPrepared) {
    put(Bn254::G1(), LagrangeG1, bases, 4 * size - 1, Fr::one());
    put(Bn254::G2(), LagrangeG2, bases, 2 * size - 1, Fr::one());
    put(Bn254::G1(), AlphaLagrangeG1, bases, 2 * size - 1, alpha);
    put(Bn254::G1(), BetaLagrangeG1, bases, 2 * size - 1, beta);
  }
  writer.finish();
  return path;
}

} // namespace quatrain::test
