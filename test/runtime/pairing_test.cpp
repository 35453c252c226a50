#include "runtime/crypto/math/pairing.h"
#include "test/runtime/support/numbers.h"

#include <gtest/gtest.h>

namespace quatrain::test {
namespace {

using namespace math;

template <typename G> Affine<G> times(const typename G::Scalar &scalar) {
  return (Point<G>(Affine<G>::generator()) * scalar).toAffine();
}

/// The product of the pairings of multiples of the generators.
template <typename Curve> auto pairings(const std::vector<std::array<typename Curve::Fr, 2>> &multiples) {
  std::vector<typename Pairing<Curve>::Pair> pairs;
  for (const auto &[left, right] : multiples)
    pairs.emplace_back(times<typename Curve::G1>(left), times<typename Curve::G2>(right));
  return Pairing<Curve>::product(pairs);
}

template <typename Curve> auto ofGenerators() { return pairings<Curve>({{Curve::Fr::one(), Curve::Fr::one()}}); }

template <typename Curve> class Pairings : public testing::Test {};
using Curves = testing::Types<Bn254, Bls12381, Mnt4753>;
TYPED_TEST_SUITE(Pairings, Curves);

TYPED_TEST(Pairings, AreBilinearAndNotDegenerate) {
  using Fr = typename TypeParam::Fr;
  auto base = ofGenerators<TypeParam>(), one = decltype(base)::one();
  std::vector<Fr> k = randomElements<Fr>(4, 1);
  EXPECT_NE(base, one);
  EXPECT_EQ(power(base, Fr::modulus), one);
  EXPECT_EQ(pairings<TypeParam>({{k[0], k[1]}, {k[2], k[3]}}), power(base, (k[0] * k[1] + k[2] * k[3]).toInteger()));
  EXPECT_EQ(pairings<TypeParam>({{k[0], k[1]}, {-k[1], k[0]}}), one);
  EXPECT_EQ(pairings<TypeParam>({{Fr::zero(), k[0]}, {k[0], Fr::zero()}}), one);
}

TEST(PairingValues, AreThoseOfSnarkjs) {
  auto bn = ofGenerators<Bn254>();
  EXPECT_EQ(bn.even[0].c0, Bn254::Fq::fromHex("262b253feda94cfe0da01bde280a3ed6f87e5feb898578b55e1f63739d870e95"));
  EXPECT_EQ(bn.odd[2].c1, Bn254::Fq::fromHex("f97b5221474526b601f3730a3afa965ceee1b343940c383e5314859e762c97"));
  auto bls = ofGenerators<Bls12381>();
  using Fq = Bls12381::Fq;
  EXPECT_EQ(
      bls.even[0].c0,
      Fq::fromHex("1250ebd871fc0a92a7b2d83168d0d727272d441befa15c503dd8e90ce98db3e7b6d194f60839c508a84305aaca1789b6"));
  EXPECT_EQ(
      bls.odd[2].c1,
      Fq::fromHex("f41e58663bf08cf068672cbd01a7ec73baca4d72ca93544deff686bfd6df543d48eaa24afe47e1efde449383b676631"));
}

TEST(PairingValues, AndMultiplesOnMnt4AreThoseOfArkworks) {
  using Fq = Mnt4753::Fq;
  constexpr Fq fiveY =
      Fq::fromHex("98f8f22e4d7f13a2f489523d3558cae8f2b0095a2adc107a5a06315457fbadaf067ee298f80cc9ad61ce87967c9d32cf"
                  "f56038244b58907c29d8027712e6c370b5cd66b0f12ed7f1dd6bef7d109adb560f32bd22909f8298d7afe066aaef");
  constexpr Fq sevenY1 =
      Fq::fromHex("4020bd61ce7493fbcade9f88733d9a972a7122fbace1f2bb0dab0a399a757b63d382c6847ad84b2556621c94c7627597"
                  "9c94d4d87d5cf32f10679ed8e453cd2ecca6d1dcba925ef19269303405baef22615c5c1a00200566a4bb1b2a7641");
  constexpr Fq first =
      Fq::fromHex("fdea30a4ad6f6b92e8e3f1ef67c1d5cf5a6397599dd8382a4e796b173802210944d2d910342d1c12454e8b1f767e4645"
                  "6341cf177f4adff75ef8e9af43d8fd0fa9d38933b843c77edaa1a7274a25188062221bdb991035a92e31ba548db4");
  constexpr Fq last =
      Fq::fromHex("a9ed8a1f78207fe2751666e90a1acee482fcdbf424c7216099313dfd91bcbf13ba258af7adca2484a18854e8e3bd1dd5"
                  "57b1f254a80fbf10f9558edd85229e993dbf7b8820358055ca8b8177708ecd2a0c4236bcd763981855093d7ec93c");
  EXPECT_EQ(times<Mnt4753::G1>(Mnt4753::Fr::fromSmall(5)).y, fiveY);
  EXPECT_EQ(times<Mnt4753::G2>(Mnt4753::Fr::fromSmall(7)).y.c1, sevenY1);
  auto value = ofGenerators<Mnt4753>();
  EXPECT_EQ(value.even[0].c0, first);
  EXPECT_EQ(value.odd[0].c1, last);
}

} // namespace
} // namespace quatrain::test
