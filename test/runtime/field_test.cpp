#include "runtime/crypto/math/ntt.h"
#include "test/runtime/support/numbers.h"

#include <gtest/gtest.h>

namespace quatrain::test {
namespace {

using namespace math;

/// Values at the edges, both as numbers and as Montgomery forms, and some others.
template <typename F> std::vector<F> samples() {
  mpz_class prime = toGmp(F::modulus), one = 1;
  std::vector<mpz_class> edges{0, 1, 2, -1, -2, prime / 2, prime / 2 + 1};
  for (unsigned bits : {52U, 64U, 104U, 128U, F::bits - 1})
    edges.insert(edges.end(), {one << bits, (one << bits) - 1, -(one << bits)});
  std::vector<F> values = randomElements<F>(9, 1);
  for (const mpz_class &edge : edges)
    values.insert(values.end(), {fromGmp<F>(edge), F{reduced<F>(edge)}});
  return values;
}

/// The number that a Montgomery form stands for, by GMP alone.
template <typename F> mpz_class meaning(const F &element) {
  static const mpz_class prime = toGmp(F::modulus), overRadix = [] {
    mpz_class radix = mpz_class(1) << 64 * F::words;
    mpz_invert(radix.get_mpz_t(), radix.get_mpz_t(), prime.get_mpz_t());
    return radix;
  }();
  return toGmp(element.montgomery) * overRadix % prime;
}

template <typename F> bool is(const F &element, const mpz_class &value) {
  return element.isReduced() && meaning(element) == toGmp(reduced<F>(value));
}

template <typename F> class Field : public testing::Test {};
using Fields = testing::Types<Bn254::Fq, Bn254::Fr, Bls12381::Fq, Bls12381::Fr, Mnt4753::Fq, Mnt4753::Fr>;
TYPED_TEST_SUITE(Field, Fields);

TYPED_TEST(Field, AgreesWithGmpOnEachPairOfEdgeValues) {
  using F = TypeParam;
  onEachInstructionSet([](int level) {
    std::vector<F> values = samples<F>(), products(values.size());
    for (const F &a : values) {
      mpz_class x = meaning(a);
      ASSERT_EQ(toGmp(a), x);
      ASSERT_TRUE(is(-a, -x));
      ASSERT_EQ(a * a.inverse(), a.isZero() ? F::zero() : F::one());
      multiplyAll(products.data(), std::vector(values.size(), a).data(), values.data(), values.size());
      for (size_t i = 0; i < values.size(); ++i) {
        mpz_class y = meaning(values[i]);
        ASSERT_TRUE(is(a + values[i], x + y) && is(a - values[i], x - y)) << x << " and " << y;
        ASSERT_TRUE(is(a * values[i], x * y) && is(products[i], x * y)) << x << " and " << y << " at level " << level;
      }
    }
  });
}

TYPED_TEST(Field, ReducesOrRefusesLargeIntegers) {
  using F = TypeParam;
  typename F::Integer greatest;
  greatest.fill(UINT64_MAX);
  onEachInstructionSet([&](int) { EXPECT_TRUE(is(F::fromInteger(greatest), toGmp(greatest))); });
  EXPECT_FALSE(F::fromCanonical(F::modulus));
  EXPECT_EQ(F::fromCanonical(reduced<F>(-1)), -F::one());
}

TYPED_TEST(Field, InvertsArraysOfAnyLength) {
  using F = TypeParam;
  onEachInstructionSet([](int) {
    for (size_t count : {0, 1, 2, 3, 7, 8, 33, 101}) {
      std::vector<F> values = randomElements<F>(count, count), inverses = values, scratch(count);
      invertAll(inverses.data(), scratch.data(), count);
      for (size_t i = 0; i < count; ++i)
        ASSERT_EQ(values[i] * inverses[i], F::one()) << i << " of " << count;
    }
  });
}

template <typename Base, int NonResidue> void checkExtension(Fp2<Base, NonResidue>) {
  using F = Fp2<Base, NonResidue>;
  onEachInstructionSet([](int) {
    std::vector<Base> parts = samples<Base>();
    size_t count = parts.size();
    std::vector<F> a, b, products(count), squares(count), scratch(count);
    for (size_t i = 0; i < count; ++i) {
      a.push_back({parts[i], parts[(i + 5) % count]});
      b.push_back({parts[3 * i % count], parts[count - 1 - i]});
    }
    std::vector<F> inverses = a;
    multiplyAll(products.data(), a.data(), b.data(), count);
    squareAll(squares.data(), a.data(), count);
    invertAll(inverses.data(), scratch.data(), count);
    for (size_t i = 0; i < count; ++i) {
      mpz_class a0 = meaning(a[i].c0), a1 = meaning(a[i].c1), b0 = meaning(b[i].c0), b1 = meaning(b[i].c1);
      ASSERT_TRUE(is(products[i].c0, a0 * b0 + NonResidue * a1 * b1) && is(products[i].c1, a0 * b1 + a1 * b0)) << i;
      ASSERT_TRUE(is(squares[i].c0, a0 * a0 + NonResidue * a1 * a1) && is(squares[i].c1, 2 * a0 * a1)) << i;
      ASSERT_TRUE(a[i] * b[i] == products[i] && a[i].squared() == squares[i]) << i;
      ASSERT_TRUE(a[i] * inverses[i] == F::one() && a[i].inverse() == inverses[i]) << i;
    }
  });
}

template <typename Curve> class CurveFields : public testing::Test {};
using Curves = testing::Types<Bn254, Bls12381, Mnt4753>;
TYPED_TEST_SUITE(CurveFields, Curves);

TYPED_TEST(CurveFields, TheExtensionAgreesWithGmp) { checkExtension(typename TypeParam::Fq2{}); }

TYPED_TEST(CurveFields, TheTransformEvaluatesAndInterpolates) {
  using F = typename TypeParam::Fr;
  ParallelFor parallelFor = parallelOn(2);
  for (unsigned logSize : {0, 1, 2, 5, 8, 9, 13, 15}) {
    size_t size = size_t{1} << logSize;
    F root = rootOfUnity<F>(logSize);
    ASSERT_EQ(power(root, Limbs<1>{std::max<size_t>(size / 2, 1)}), size == 1 ? F::one() : -F::one());
    std::vector<F> coefficients = randomElements<F>(size, logSize), values = coefficients;
    Ntt<F>(logSize, root, parallelFor).toReversed(values.data(), parallelFor);
    for (size_t i = 0; i < size; i += size <= 32 ? 1 : size / 3) {
      F point = power(root, Limbs<1>{i}), expected = F::zero();
      for (size_t place = size; place-- > 0;)
        expected = expected * point + coefficients[place];
      ASSERT_EQ(values[reverseBits(i, logSize)], expected) << i << " of " << size;
    }
    Ntt<F>(logSize, root.inverse(), parallelFor).fromReversed(values.data(), parallelFor);
    for (size_t i = 0; i < size; ++i)
      ASSERT_EQ(values[i], coefficients[i] * F::fromSmall(size)) << i << " of " << size;
  }
}

TEST(RootsOfUnity, AreThoseOfSnarkjs) {
  EXPECT_EQ(rootOfUnity<Bn254::Fr>(10),
            Bn254::Fr::fromHex("6fd19c17017a420ebbebc2bb08771e339ba79c0a8d2d7ab11f995e1bc2e5912"));
  EXPECT_EQ(rootOfUnity<Bls12381::Fr>(10),
            Bls12381::Fr::fromHex("2f27b09858f43cef3ed6d55a6350721d79efd6b0570bf109d58a5af42d010ff9"));
}

} // namespace
} // namespace quatrain::test
