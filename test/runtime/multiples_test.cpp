#include "runtime/crypto/math/msm.h"
#include "runtime/crypto/math/normalize.h"
#include "test/runtime/support/numbers.h"

#include <gtest/gtest.h>

namespace quatrain::test {
namespace {

using namespace math;

/// Bases are known multiples of the generator, so that any sum of theirs is one multiplication.
template <typename G> class Group : public testing::Test {
protected:
  using Fr = typename G::Scalar;
  static constexpr bool isWide = Fr::words > 4;

  static Affine<G> times(const Fr &scalar) { return (Point<G>(Affine<G>::generator()) * scalar).toAffine(); }

  /// With points at infinity, repeated points and opposite ones.
  void makeBases(size_t count) {
    Fr step = randomElements<Fr>(1, 7)[0];
    Affine<G> stepPoint = times(step);
    std::vector<Point<G>> points;
    Point<G> point;
    Fr log = Fr::zero();
    logs.clear();
    for (size_t i = 0; i < count; ++i) {
      if (i % 7 != 1 && i % 7 != 2) {
        point += stepPoint;
        log += step;
      }
      points.push_back(i % 7 == 2 ? -point : i % 7 == 4 ? Point<G>() : point);
      logs.push_back(i % 7 == 2 ? -log : i % 7 == 4 ? Fr::zero() : log);
    }
    bases = normalizeAll<G>(points);
  }

  /// Full-width scalars, equal ones, and those of a typical witness.
  std::vector<std::vector<Fr>> scalarKinds() const {
    std::vector<Fr> wide = randomElements<Fr>(bases.size(), 3), typical;
    mpz_class half = toGmp(Fr::modulus) / 2;
    const mpz_class usual[] = {0, 1, 1, -1, 0, 255, -3, 1, half, half + 1, mpz_class(1) << 126};
    for (size_t i = 0; i < bases.size(); ++i)
      typical.push_back(fromGmp<Fr>(usual[i % std::size(usual)]));
    if (isWide)
      std::copy_n(wide.begin(), bases.size() / 3, typical.rbegin());
    if (isWide)
      return {typical, std::vector(bases.size(), Fr::one())};
    return {wide, typical, std::vector(bases.size(), Fr::one()), std::vector(bases.size(), Fr::zero()),
            std::vector(bases.size(), randomElements<Fr>(1, 4)[0])};
  }

  template <typename Sum> void expectSums(Sum sum) const {
    for (const std::vector<Fr> &scalars : scalarKinds()) {
      std::vector<typename Fr::Integer> integers;
      Fr log = Fr::zero();
      for (size_t i = 0; i < scalars.size(); ++i) {
        integers.push_back(scalars[i].toInteger());
        log += scalars[i] * logs[i];
      }
      EXPECT_EQ(sum(integers).toAffine(), times(log)) << bases.size() << " bases";
    }
  }

  std::vector<Affine<G>> bases;
  std::vector<Fr> logs;
  ParallelFor parallelFor = parallelOn(2);
};

using Groups = testing::Types<Bn254::G1, Bn254::G2, Bls12381::G1, Bls12381::G2, Mnt4753::G1, Mnt4753::G2>;
TYPED_TEST_SUITE(Group, Groups);

TYPED_TEST(Group, ObeysTheGroupLaw) {
  using G = TypeParam;
  auto scalars = randomElements<typename G::Scalar>(2, 1);
  Point<G> generator = Affine<G>::generator(), p = generator * scalars[0], q = generator * scalars[1];
  EXPECT_TRUE(generator.isInGroup());
  EXPECT_TRUE(p.toAffine().isOnCurve());
  EXPECT_FALSE((Affine<G>{G::x, G::y.doubled()}.isOnCurve()));
  EXPECT_EQ((p + q).toAffine(), this->times(scalars[0] + scalars[1]));
  EXPECT_EQ((p * scalars[1]).toAffine(), this->times(scalars[0] * scalars[1]));
  EXPECT_EQ((p + p).toAffine(), this->times(scalars[0].doubled()));
  EXPECT_EQ((Point<G>(p) += p.toAffine()).toAffine(), p.doubled().toAffine());
  EXPECT_EQ((Point<G>() + p + Point<G>()).toAffine(), p.toAffine());
  EXPECT_TRUE((p + -p).isInfinity() && (Point<G>(p) += -p.toAffine()).isInfinity());
  EXPECT_TRUE(Point<G>().doubled().toAffine().isInfinity());
}

TYPED_TEST(Group, SumsMultiples) {
  for (size_t count : this->isWide ? std::vector{0, 1, 45} : std::vector{0, 1, 2, 3, 45, 3001}) {
    this->makeBases(count);
    this->expectSums(
        [&](const auto &scalars) { return Multiples<TypeParam>::sum(this->bases, scalars, this->parallelFor); });
  }
}

TYPED_TEST(Group, SumsMultiplesFromTables) {
  constexpr unsigned bits = TypeParam::Scalar::bits;
  size_t count = this->isWide ? 23 : 301;
  this->makeBases(count);
  std::vector<TableShape> shapes{bestTableShape(count, bits, 1000)};
  // The last has so many buckets that tasks share them out.
  if (!this->isWide)
    shapes.insert(shapes.end(), {bestTableShape(count, bits, 1), bestTableShape(count, bits, 3), {16, 1, 16}});
  for (TableShape shape : shapes) {
    auto table = this->bases, copy = this->bases;
    while (table.size() < shape.copies * count) {
      Multiples<TypeParam>::advanceCopy(copy, shape, this->parallelFor);
      table.insert(table.end(), copy.begin(), copy.end());
    }
    this->expectSums(
        [&](const auto &scalars) { return Multiples<TypeParam>::sum(table, shape, scalars, this->parallelFor); });
  }
}

TYPED_TEST(Group, MultipliesAFixedBase) {
  using G = TypeParam;
  this->makeBases(50);
  this->logs.push_back(-G::Scalar::one());
  this->bases.push_back(-Affine<G>::generator());
  for (size_t expected : {0, this->isWide ? 100 : 40000}) {
    std::vector<Affine<G>> products(this->logs.size(), Affine<G>::generator());
    typename Multiples<G>::FixedBase(Affine<G>::generator(), expected, this->parallelFor)
        .multiply(products, this->logs, this->parallelFor);
    EXPECT_TRUE(products == this->bases) << expected;
  }
}

} // namespace
} // namespace quatrain::test
