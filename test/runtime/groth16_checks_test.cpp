#include "runtime/proofs/groth16/key_check.h"
#include "test/runtime/support/circuits.h"
#include "test/runtime/support/powers.h"

namespace quatrain::test {
namespace {

using namespace groth16;
using math::Bls12381;
using math::Bn254;
using Fr = Bn254::Fr;
using G1 = Bn254::G1;
using G2 = Bn254::G2;

/// It is on the curve of BLS12-381's G1.
const Affine<Bls12381::G1> ofOrderThree{{}, Bls12381::Fq::fromSmall(2)};

/// It is on BN254's twist, and its order divides the cofactor.
Point<G2> outsideG2() {
  Affine<G2> point{Bn254::Fq2::one(),
                   {*toElement<Bn254::Fq>(
                        mpz_class("18278151005453108793778860132295291098363647455926340152056652516292830556603")),
                    *toElement<Bn254::Fq>(
                        mpz_class("5912654199736721486680175016176231956195085055698687135131307249486702594212"))}};
  return Point<G2>(point) * Fr::modulus;
}

/// The file with `addend` added to the point that starts `offset` bytes into a section.
template <typename G>
std::string shifted(Format format, const std::string &file, auto section, size_t offset,
                    const Point<G> &addend = Affine<G>::generator()) {
  offset += sectionOffset(format, file, uint32_t(section));
  return patched(file, offset, bytesOf((addend + load<Affine<G>>(&file[offset])).toAffine()));
}

/// Gives the basis a type that no reader knows.
std::string withoutBasis(const std::string &key) {
  return patched(key, sectionOffset(zkeyFormat, key, uint32_t(KeySection::Basis)) - 12, "\x63");
}

/// Where the points of a BN254 key's header start.
constexpr size_t alpha1 = 84, beta1 = alpha1 + 64, beta2 = beta1 + 64, gamma2 = beta2 + 128, delta1 = gamma2 + 128,
                 delta2 = delta1 + 64;

class KeyChecks : public WithFiles {
protected:
  const Chain chain{.steps = 6};
  const Circuit circuit = chain.circuit();
};

class EachKeyCheck : public KeyChecks, public testing::WithParamInterface<std::string> {
protected:
  std::string keyFor(const Chain &other) const {
    setup(other.circuit(), path("key"), powers);
    return GetParam() == "basis" ? read("key") : withoutBasis(read("key"));
  }
  auto checking(const std::string &file) const {
    return [=, this] { checkKey(keyFromBytes(file), circuit, powers); };
  }

  const std::optional<std::string> powers =
      GetParam() == "ptau" ? std::optional(writePowers(path("powers"), 3)) : std::nullopt;
};
INSTANTIATE_TEST_SUITE_P(, EachKeyCheck, testing::Values("basis", "ptau", "nothing"));

TEST_P(EachKeyCheck, FindsAnyChangedPoint) {
  using enum KeySection;
  std::string file = keyFor(chain);
  EXPECT_NO_THROW(checking(file)());
  for (size_t offset : {alpha1, beta1, delta1})
    EXPECT_TRUE(fails(1, "tampered", checking(shifted<G1>(zkeyFormat, file, Header, offset)))) << offset;
  for (size_t offset : {beta2, gamma2, delta2})
    EXPECT_TRUE(fails(1, "tampered", checking(shifted<G2>(zkeyFormat, file, Header, offset)))) << offset;
  for (KeySection section : {Ic, A, B1, B2, Private, H})
    for (size_t index : {uint64_t{0}, pointCount(circuit.dimensions(), section) - 1}) {
      std::string bad = section == B2 ? shifted<G2>(zkeyFormat, file, section, 128 * index)
                                      : shifted<G1>(zkeyFormat, file, section, 64 * index);
      EXPECT_TRUE(fails(1, "tampered", checking(bad))) << uint32_t(section) << " " << index;
    }
  std::string bothB = shifted<G2>(zkeyFormat, shifted<G1>(zkeyFormat, file, B1, 128), B2, 256);
  EXPECT_TRUE(fails(1, "tampered", checking(bothB)));
  EXPECT_TRUE(fails(1, "outside the subgroup", checking(shifted(zkeyFormat, file, B2, 256, outsideG2()))));
  EXPECT_TRUE(fails(1, "outside the subgroup", checking(shifted(zkeyFormat, file, Header, delta2, outsideG2()))));
  size_t delta = sectionOffset(zkeyFormat, file, uint32_t(Header)) + delta1;
  EXPECT_TRUE(fails(1, "infinity", checking(patched(file, delta, std::string(64 + 128, '\0')))));
}

TEST_P(EachKeyCheck, FindsACircuitThatDiffersOnlyInC) {
  std::string other = keyFor({.steps = 6, .addend = 2});
  if (GetParam() == "basis") {
    EXPECT_TRUE(fails(1, "bound to other constraints", checking(other)));
    other = patched(other, sectionOffset(zkeyFormat, other, uint32_t(KeySection::Basis)), bytesOf(circuit.digest()));
  }
  EXPECT_TRUE(fails(1, "do not fit the constraints", checking(other)));
}

TEST_F(KeyChecks, FindAChangedBasis) {
  setUpKey(chain);
  std::string file = read("key");
  auto checking = [&](const std::string &bad) { return [=, this] { checkKey(keyFromBytes(bad), circuit); }; };
  constexpr size_t tau = sizeof(Digest), topPower = tau + 128, lagrange = topPower + 128;
  constexpr KeySection basis = KeySection::Basis;
  for (size_t offset : {tau, topPower}) {
    EXPECT_TRUE(fails(1, "Lagrange basis", checking(shifted<G2>(zkeyFormat, file, basis, offset))));
    EXPECT_TRUE(fails(1, "outside the subgroup", checking(shifted(zkeyFormat, file, basis, offset, outsideG2()))));
  }
  std::string bad = shifted<G1>(zkeyFormat, file, basis, lagrange);
  EXPECT_TRUE(fails(1, "Lagrange basis", checking(bad)));
  std::string sameSum = shifted<G1>(zkeyFormat, bad, basis, lagrange + 64, -Affine<G1>::generator());
  EXPECT_TRUE(fails(1, "Lagrange basis", checking(sameSum)));
}

TEST_F(KeyChecks, FindAKeyOfOtherPowers) {
  setup(circuit, path("key"), writePowers(path("first"), 3));
  std::string second = writePowers(path("second"), 3);
  EXPECT_TRUE(fails(1, "not that of the `.ptau`", [&] { checkKey(keyFromBytes(read("key")), circuit, second); }));
}

TEST_F(KeyChecks, FindAPartOfOrderThreeInEachSection) {
  using enum KeySection;
  Chain onBls{bls12381(), 6};
  setUpKey(onBls);
  for (KeySection section : {Ic, A, B1, Private, H, Basis}) {
    size_t offset = section == Basis ? sizeof(Digest) + 2 * bls12381().g2Bytes() : 0;
    ProvingKey key = keyFromBytes(shifted<Bls12381::G1>(zkeyFormat, read("key"), section, offset, ofOrderThree));
    EXPECT_TRUE(fails(1, "section " + std::to_string(uint32_t(section)) + " is on the curve, but outside",
                      [&] { checkKey(key, onBls.circuit()); }));
  }
}

TEST_F(KeyChecks, PassHonestKeysOfEachShapeAndCurve) {
  for (const Chain &each : {Chain{.steps = 0, .publics = 0}, Chain{.steps = 5, .publics = 6}, Chain{.steps = 700},
                            Chain{bls12381(), 3}, Chain{mnt4753(), 1}}) {
    EXPECT_NO_THROW(checkKey(setUpKey(each), each.circuit())) << each.steps;
    EXPECT_NO_THROW(checkKey(keyFromBytes(withoutBasis(read("key"))), each.circuit())) << each.steps;
  }
}

TEST(Subgroups, BucketsFindPartsOfOrderThreeThatCancel) {
  using G = Bls12381::G1;
  std::vector<Point<G>> multiples{Affine<G>::generator()};
  while (multiples.size() < 1000)
    multiples.push_back(multiples.back() + multiples[0]);
  std::vector<Affine<G>> points = math::normalizeAll<G>(multiples);
  points[7] = {};
  EXPECT_TRUE(areInGroup<G>(points, parallelOn(0)));
  for (size_t index : {999, 0, 500}) {
    points[index] = (multiples[index] + ofOrderThree).toAffine();
    for (int trial = 0; trial < 4; ++trial)
      EXPECT_FALSE(areInGroup<G>(points, parallelOn(0))) << index;
  }
}

TEST_F(KeyChecks, FindAChangedPointInEachSectionOfPowers) {
  using enum PowersSection;
  writePowers(path("powers"), 3);
  std::string file = read("powers");
  auto with = [&](const std::string &bad) { return [=, this] { setup(circuit, path("key"), write("bad", bad)); }; };
  EXPECT_NO_THROW(with(file)());
  const std::pair<PowersSection, std::vector<size_t>> places[] = {{TauG1, {0, 1, 8, 14}},
                                                                  {TauG2, {0, 1, 7}},
                                                                  {AlphaTauG1, {0, 7}},
                                                                  {BetaTauG1, {0, 7}},
                                                                  {BetaG2, {0}},
                                                                  {LagrangeG1, {7, 14, 15, 30}},
                                                                  {LagrangeG2, {7, 14}},
                                                                  {AlphaLagrangeG1, {7, 14}},
                                                                  {BetaLagrangeG1, {7, 14}}};
  for (const auto &[section, indices] : places)
    for (size_t index : indices) {
      bool isInG2 = section == TauG2 || section == BetaG2 || section == LagrangeG2;
      std::string bad = isInG2 ? shifted<G2>(ptauFormat, file, section, 128 * index)
                               : shifted<G1>(ptauFormat, file, section, 64 * index);
      EXPECT_TRUE(fails(1, "inconsistent", with(bad))) << uint32_t(section) << " " << index;
      if (isInG2)
        EXPECT_TRUE(fails(1, "outside", with(shifted(ptauFormat, file, section, 128 * index, outsideG2()))));
    }

  // This adds a point to the term in X^15 alone, so proofs would still verify.
  Fr root = math::rootOfUnity<Fr>(4), weight = Fr::one();
  for (size_t index = 15; index < 31; ++index, weight *= root)
    file = shifted(ptauFormat, file, LagrangeG1, 64 * index, Point<G1>(Affine<G1>::generator()) * weight);
  EXPECT_TRUE(fails(1, "section 12 does not hold", with(file)));

  writePowers(path("powers"), 3, true, Fr::zero());
  EXPECT_TRUE(fails(1, "known to all", with(read("powers"))));
}

TEST(SparseSystem, SolvesDenseAndDependentEquationsOrSaysThatItCannot) {
  using System = SparseSystem<Fr>;
  constexpr size_t unknowns = 12;
  std::vector<Fr> solution = randomWeights<Fr>(unknowns);
  std::vector<Combination<Fr>> rows(20);
  for (size_t row = 0; row < rows.size(); ++row)
    for (uint32_t unknown = 0; unknown < unknowns; ++unknown)
      if ((row * row + size_t{5} * unknown) % 7 < 4 && row > 0)
        rows[row].emplace_back(unknown, Fr::fromSmall(1 + (row % 9 * unknown) % 11));
  auto solve = [&](const Fr &error) {
    System system(unknowns);
    for (const Combination<Fr> &row : rows) {
      std::vector<System::Entry> entries;
      for (const auto &[unknown, value] : row)
        entries.push_back({unknown, value});
      system.add(entries, valueOf(row, solution) + (&row == &rows.back() ? error : Fr::zero()));
    }
    return std::move(system).solve();
  };
  std::optional<std::vector<Fr>> found = solve(Fr::zero());
  ASSERT_TRUE(found);
  for (const Combination<Fr> &row : rows)
    EXPECT_EQ(valueOf(row, *found), valueOf(row, solution));
  rows.push_back(rows[3]);
  EXPECT_FALSE(solve(Fr::one()));
}

} // namespace
} // namespace quatrain::test
