// The record of a ceremony, as `snarkjs zkey verify` checks it: the circuit's hash, and a contribution's proof.
#pragma once

#include "runtime/core/hasher.h"
#include "runtime/crypto/math/curves.h"
#include "runtime/proofs/groth16/elements.h"
#include "runtime/proofs/groth16/seeded_stream.h"

namespace quatrain::groth16 {

/// The order of the twist over that of G2, for the curves that snarkjs has.
template <typename C> constexpr math::Limbs<8> g2Cofactor = {};
template <>
inline constexpr auto g2Cofactor<math::Bn254> =
    math::fromHex<8>("30644e72e131a029b85045b68181585e06ceecda572a2489345f2299c0f9fa8d");
template <>
inline constexpr auto g2Cofactor<math::Bls12381> =
    math::fromHex<8>("5d543a95414e7f1091d50792876a202cd91de4547085abaa68a205b2e5a7ddfa"
                     "628f1cb4d9e82ef21537e293a6691ae1616ec6e786f0c70cf1c38e31c7238e5");

/// The base prime is 3 modulo 4, and Fq2 adjoins the root of -1.
template <typename C> class Transcript {
public:
  using G1 = typename C::G1;
  using G2 = typename C::G2;
  using Fq = typename C::Fq;
  using Fq2 = typename C::Fq2;

  /// Each coordinate is hashed as one big-endian number, in which c1 is the high half.
  template <typename G> void add(const Affine<G> &point) {
    for (const auto &coordinate : {point.x, point.y}) {
      auto parts = std::bit_cast<std::array<Fq, std::is_same_v<G, G1> ? 1 : 2>>(coordinate);
      for (Fq &part : parts)
        part.montgomery = part.toInteger();
      addReversed(parts);
    }
  }

  void addCount(uint32_t count) { addReversed(count); }

  template <typename G> void addAll(const std::vector<Affine<G>> &points) {
    for (size_t i = 0; i < points.size(); ++i) {
      add(points[i]);
      if (i % arrayPiece == 0)
        Watch::checkpoint();
    }
  }

  /// Ends the circuit's hash, and gives the key's last section: that hash, and the one contribution of `delta`.
  std::string finish(const typename C::Fr &delta) {
    std::string circuitHash(bytesOf(hasher.finish<64>()));
    Point<G1> generator = Affine<G1>::generator(), base = generator * randomScalar<typename C::Fr>();
    Affine<G1> s = base.toAffine(), sDelta = (base * delta).toAffine();
    Transcript challenge;
    challenge.hasher.update(circuitHash);
    challenge.add(s);
    challenge.add(sDelta);
    std::string challengeHash(bytesOf(challenge.hasher.template finish<64>())), section = circuitHash;
    section += bytesOf(uint32_t{1});
    section += bytesOf(std::array{(generator * delta).toAffine(), s, sDelta});
    section += bytesOf((hashToG2(challengeHash) * delta).toAffine());
    section += challengeHash;
    // It is not a beacon, and has no name.
    section += bytesOf(std::array<uint32_t, 2>{});
    return section;
  }

  static Point<G2> hashToG2(std::string_view hash) {
    SeededStream stream(hash);
    Fq2 b = G2::y.squared() - G2::x.squared() * G2::x;
    for (;;) {
      Fq2 x{draw(stream), draw(stream)};
      bool wantsGreater = stream.next32() & 1;
      if (std::optional<Fq2> y = squareRoot(x.squared() * x + b)) {
        const Fq &leading = y->c1.isZero() ? y->c0 : y->c1;
        bool isGreater = math::isLess((-leading).toInteger(), leading.toInteger());
        return Point<G2>({x, isGreater == wantsGreater ? *y : -*y}) * g2Cofactor<C>;
      }
    }
  }

  /// What snarkjs makes of `p + q` when `p` is any bytes. Its words wrap around, and it subtracts the prime only once,
  /// so the result depends on each step of its Jacobian formula.
  static Affine<G1> unreducedSum(const Affine<G1> &p, const Affine<G1> &q) {
    using Number = mpz_class;
    const Number prime = toNumber(Fq::modulus), radix = Number(1) << 64 * Fq::words;
    Number inverse;
    mpz_invert(inverse.get_mpz_t(), Number(radix - prime).get_mpz_t(), radix.get_mpz_t());
    auto plus = [&](const Number &a, const Number &b) -> Number { return (a + b - (a + b >= prime) * prime) % radix; };
    auto minus = [&](const Number &a, const Number &b) -> Number { return (a - b + (a < b) * prime + radix) % radix; };
    auto twice = [&](const Number &a) { return plus(a, a); };
    auto times = [&](const Number &a, const Number &b) {
      return plus((a * b + a * b * inverse % radix * prime) / radix, 0);
    };
    auto element = [&](const Number &a) { return Fq{toElement<Fq>(a % prime)->toInteger()}; };
    Number x1 = toNumber(p.x.montgomery), y1 = toNumber(p.y.montgomery);
    Number run = minus(toNumber(q.x.montgomery), x1), rise = twice(minus(toNumber(q.y.montgomery), y1));
    Number square = twice(twice(times(run, run))), cube = times(run, square), scaledX = times(x1, square);
    Number x = minus(minus(times(rise, rise), cube), twice(scaledX));
    Number y = minus(times(minus(scaledX, x), rise), twice(times(y1, cube)));
    Fq overZ = element(twice(run)).inverse();
    return {element(x) * overZ.squared(), element(y) * overZ.squared() * overZ};
  }

private:
  template <typename T> void addReversed(const T &value) {
    auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
    std::ranges::reverse(bytes);
    hasher.update(bytesOf(bytes));
  }

  /// The stream gives the Montgomery form.
  static Fq draw(SeededStream &stream) {
    for (Fq value;;) {
      for (uint64_t &word : value.montgomery)
        word = stream.next64();
      value.montgomery.back() &= UINT64_MAX >> (64 * Fq::words - Fq::bits);
      if (value.isReduced())
        return value;
    }
  }

  /// A root of the value, or else of its negative.
  static Fq rootUpToSign(const Fq &value) { return value * power(value, math::shiftedRight(Fq::modulus, 2)); }

  /// A root x0 + x1 u has 2 x0^2 = c0 + |value| or c0 - |value|, and 2 x0 x1 = c1. If x0 is 0, -x1^2 = c0.
  static std::optional<Fq2> squareRoot(const Fq2 &value) {
    Fq modulus = rootUpToSign(value.c0.squared() + value.c1.squared()), half = Fq::fromSmall(2).inverse();
    for (const Fq &twice : {value.c0 + modulus, value.c0 - modulus}) {
      Fq x0 = rootUpToSign(twice * half);
      Fq2 root{x0, x0.isZero() ? rootUpToSign(value.c0) : value.c1 * x0.doubled().inverse()};
      if (root.squared() == value)
        return root;
    }
    return std::nullopt;
  }

  Hasher hasher{EVP_blake2b512()};
};

} // namespace quatrain::groth16
