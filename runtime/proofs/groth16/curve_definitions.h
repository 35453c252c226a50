// The definitions behind curve.h, for the file of each curve to instantiate.
#pragma once

#include "runtime/proofs/groth16/ceremony.h"
#include "runtime/proofs/groth16/key_check.h"
#include "runtime/proofs/groth16/prover.h"
#include "runtime/proofs/groth16/setup.h"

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

  void setup(const Circuit &circuit, const std::string &path, KeyUse use, unsigned threads) const override {
    TrapdoorSetup<C>(circuit, threads).write(path, use);
  }

  void setupFromPowers(const Circuit &circuit, const std::string &ptauPath, const std::string &path,
                       unsigned threads) const override {
    if constexpr (hasCeremonies)
      CeremonySetup<C>(circuit, ptauPath, threads).write(path);
    else
      refusePowers();
  }

  Digest preprocess(const ProvingKey &key, const std::string &path, uint64_t budget, unsigned threads) const override {
    TablesWriter writer(key, path, budget);
    for (KeySection section : baseSections)
      computeTable(key, section, writer.shape(section), threads, [&](std::string_view copy) { writer.write(copy); });
    return writer.finish();
  }

  std::optional<ProvingResult> prove(const ProvingJob &job) const override { return Prover<C>(job).prove(); }

  std::optional<uint32_t> firstBrokenConstraint(const Circuit &circuit, const Witness &witness) const override {
    return groth16::firstBrokenConstraint<Fr>(circuit, witness);
  }

  std::optional<uint32_t> firstDifferentRow(const ProvingKey &key, const Circuit &circuit) const override {
    return groth16::firstDifferentRow<Fr>(key, circuit);
  }

  Digest digestOf(const Circuit &circuit) const override { return groth16::digestOf<Fr>(circuit); }

  void checkPoints(const ProvingKey &key, unsigned threads) const override { KeyCheck<C>(key, threads).checkPoints(); }

  void checkPairings(const ProvingKey &key, const Circuit &circuit, const std::optional<std::string> &ptauPath,
                     unsigned threads) const override {
    KeyCheck<C> check(key, threads);
    if (!ptauPath)
      key.basis() ? check.checkAgainstOwnBasis(circuit) : check.checkWithoutBasis(circuit);
    else if constexpr (hasCeremonies)
      check.checkAgainstPowers(circuit, *ptauPath);
    else
      refusePowers();
  }

  /// Computes them again: to test each copy's subgroup, and then a random sum of it, would cost as much.
  void checkTables(const ProvingKey &key, const Tables &tables, unsigned threads) const override {
    for (KeySection section : baseSections) {
      std::string_view rest = tables.points(section);
      computeTable(key, section, tables.shape(section), threads, [&](std::string_view copy) {
        if (!rest.starts_with(copy))
          throw Refused("the tables have been tampered with: they are not multiples of the proving key's points");
        rest.remove_prefix(copy.size());
      });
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

private:
  static constexpr bool hasCeremonies = !math::isZero(g2Cofactor<C>);

  [[noreturn]] void refusePowers() const {
    throw Refused("a `.ptau` file cannot serve " + name + ": snarkjs has no ceremony on that curve");
  }

  static void computeTable(const ProvingKey &key, KeySection section, math::TableShape shape, unsigned threads,
                           const std::function<void(std::string_view)> &take) {
    (section == KeySection::B2 ? forEachCopy<G2> : forEachCopy<G1>)(key, section, shape, parallelOn(threads), take);
  }
};

} // namespace quatrain::groth16
