// The definitions behind curve.h, for the file of each curve to instantiate.
#pragma once

#include "runtime/groth16/ceremony.h"
#include "runtime/groth16/prover.h"
#include "runtime/groth16/setup.h"

namespace quatrain::groth16 {

template <typename C> class CurveOf final : public Curve {
public:
  using G1 = typename C::G1;
  using G2 = typename C::G2;
  using Fr = typename C::Fr;

  CurveOf() {
    name = C::name;
    basePrime = toNumber(C::Fq::modulus);
    scalarPrime = toNumber(Fr::modulus);
  }

  void setup(const Circuit &circuit, const std::string &path, unsigned threads) const override {
    TrapdoorSetup<C>(circuit, threads).write(path);
  }

  void setupFromPowers(const Circuit &circuit, const std::string &ptauPath, const std::string &path,
                       unsigned threads) const override {
    if constexpr (math::isZero(g2Cofactor<C>))
      throw Refused("a `.ptau` file cannot serve " + name + ": snarkjs has no ceremony on that curve");
    else
      CeremonySetup<C>(circuit, ptauPath, threads).write(path);
  }

  void preprocess(const ProvingKey &key, const std::string &path, uint64_t budget, unsigned threads) const override {
    TablesWriter writer(key, path, budget);
    checkPoints(key);
    ParallelFor parallelFor = parallelOn(threads);
    for (KeySection section : baseSections)
      (section == KeySection::B2 ? writeTable<G2> : writeTable<G1>)(writer, key, section, parallelFor);
    writer.finish();
  }

  std::optional<ProvingResult> prove(const ProvingJob &job) const override { return Prover<C>(job).prove(); }

  std::optional<uint32_t> firstBrokenConstraint(const Circuit &circuit, const Witness &witness) const override {
    return groth16::firstBrokenConstraint<Fr>(circuit, witness);
  }

  std::optional<uint32_t> firstDifferentRow(const ProvingKey &key, const Circuit &circuit) const override {
    return groth16::firstDifferentRow<Fr>(key, circuit);
  }

  void checkPoints(const ProvingKey &key) const override {
    for (KeySection section : baseSections) {
      if (!(section == KeySection::B2 ? areOnCurve<G2> : areOnCurve<G1>)(key.points(section)))
        zkeyFormat.refuse("a point of section " + std::to_string(uint32_t(section)) + " is not on the curve");
      key.release(key.points(section));
    }
  }

  VerifyingPoints verifyingPoints(const ProvingKey &key) const override { return Verifier<C>(key).points(); }

  void checkPoints(const VerifyingPoints &points) const override { Verifier<C>(points).checkKey(); }

  bool accepts(const VerifyingPoints &points, const Proof &proof,
               const std::vector<mpz_class> &statement) const override {
    return Verifier<C>(points).accepts(proof, statement);
  }

  std::vector<mpz_class> alphaBeta(const VerifyingPoints &points) const override {
    return Verifier<C>(points).alphaBeta();
  }
};

} // namespace quatrain::groth16
