// The three pairing-friendly curves: their fields and groups.
#pragma once

#include "runtime/crypto/math/point.h"

namespace quatrain::math {

// A group with an `Endomorphism` has (beta x, y) = lambda (x, y). For a reduced basis (a1, b1), (a2, b2) of the pairs
// with a + b lambda = 0, `ratios` are 2^320 |b2| and 2^320 |b1| over the group's order, and `weights` are b1 and b2
// with the signs that make the sum of weight times rounded (k ratio / 2^320) the part of k that goes with lambda.

struct Bn254 {
  static constexpr std::string_view name = "bn254";

  struct BasePrime {
    static constexpr auto modulus = fromHex<4>("30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47");
  };
  struct ScalarPrime {
    static constexpr auto modulus = fromHex<4>("30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001");
  };
  using Fq = Fp<BasePrime>;
  using Fq2 = Fp2<Fq, -1>;
  using Fr = Fp<ScalarPrime>;

  struct Lattice {
    static constexpr Fr lambda = Fr::fromHex("b3c4d79d41a917585bfc41088d8daaa78b17ea66b99c90dd");
    static constexpr Limbs<4> ratios[2] = {fromHex<4>("24ccef014a773d2cf7a7bd9d4391eb18da5e38cfb5eaa26d9"),
                                           fromHex<4>("2d91d232ec7e0b3d76eb9c714773a6ef2")};
    static constexpr Fr weights[2] = {Fr::fromHex("30644e72e131a029b85045b68181585d2833e84879b97090ba0ed02b5b2dec1e"),
                                      Fr::fromHex("6f4d8248eeb859fc8211bbeb7d4f1128")};
  };

  struct G1 {
    using Field = Fq;
    using Scalar = Fr;
    using Endomorphism = Lattice;
    static constexpr Fq a = {};
    static constexpr Fq x = Fq::fromHex("1");
    static constexpr Fq y = Fq::fromHex("2");
    static constexpr Fq beta = Fq::fromHex("59e26bcea0d48bacd4f263f1acdb5c4f5763473177fffffe");
  };

  struct G2 {
    using Field = Fq2;
    using Scalar = Fr;
    using Endomorphism = Lattice;
    static constexpr Fq2 a = {};
    static constexpr Fq2 x = {Fq::fromHex("1800deef121f1e76426a00665e5c4479674322d4f75edadd46debd5cd992f6ed"),
                              Fq::fromHex("198e9393920d483a7260bfb731fb5d25f1aa493335a9e71297e485b7aef312c2")};
    static constexpr Fq2 y = {Fq::fromHex("12c85ea5db8c6deb4aab71808dcb408fe3d1e7690c43d37b4ce6cc0166fa7daa"),
                              Fq::fromHex("90689d0585ff075ec9e99ad690c3395bc4b313370b38ef355acdadcd122975b")};
    static constexpr Fq beta = Fq::fromHex("30644e72e131a0295e6dd9e7e0acccb0c28f069fbb966e3de4bd44e5607cfd48");
  };
};

struct Bls12381 {
  static constexpr std::string_view name = "bls12-381";

  struct BasePrime {
    static constexpr auto modulus =
        fromHex<6>("1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab");
  };
  struct ScalarPrime {
    static constexpr auto modulus = fromHex<4>("73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001");
  };
  using Fq = Fp<BasePrime>;
  using Fq2 = Fp2<Fq, -1>;
  using Fr = Fp<ScalarPrime>;

  struct Lattice {
    static constexpr Fr lambda = Fr::fromHex("ac45a4010001a40200000000ffffffff");
    static constexpr Limbs<4> ratios[2] = {fromHex<4>("2355094edfede377c"),
                                           fromHex<4>("17c6becf1e01faadd63f6e522f6cfee30389f49a7268bf7a3")};
    static constexpr Fr weights[2] = {Fr::fromHex("73eda753299d7d483339d80809a1d804a7780001fffcb7fcfffffffe00000001"),
                                      Fr::fromHex("1")};
  };

  struct G1 {
    using Field = Fq;
    using Scalar = Fr;
    using Endomorphism = Lattice;
    static constexpr Fq a = {};
    static constexpr Fq x =
        Fq::fromHex("17f1d3a73197d7942695638c4fa9ac0fc3688c4f9774b905a14e3a3f171bac586c55e83ff97a1aeffb3af00adb22c6bb");
    static constexpr Fq y =
        Fq::fromHex("8b3f481e3aaa0f1a09e30ed741d8ae4fcf5e095d5d00af600db18cb2c04b3edd03cc744a2888ae40caa232946c5e7e1");
    static constexpr Fq beta =
        Fq::fromHex("1a0111ea397fe699ec02408663d4de85aa0d857d89759ad4897d29650fb85f9b409427eb4f49fffd8bfd00000000aaac");
  };

  struct G2 {
    using Field = Fq2;
    using Scalar = Fr;
    using Endomorphism = Lattice;
    static constexpr Fq2 a = {};
    static constexpr Fq2 x = {
        Fq::fromHex("24aa2b2f08f0a91260805272dc51051c6e47ad4fa403b02b4510b647ae3d1770bac0326a805bbefd48056c8c121bdb8"),
        Fq::fromHex(
            "13e02b6052719f607dacd3a088274f65596bd0d09920b61ab5da61bbdc7f5049334cf11213945d57e5ac7d055d042b7e")};
    static constexpr Fq2 y = {
        Fq::fromHex("ce5d527727d6e118cc9cdc6da2e351aadfd9baa8cbdd3a76d429a695160d12c923ac9cc3baca289e193548608b82801"),
        Fq::fromHex("606c4a02ea734cc32acd2b02bc28b99cb3e287e85a763af267492ab572e99ab3f370d275cec1da1aaa9075ff05f79be")};
    static constexpr Fq beta =
        Fq::fromHex("5f19672fdf76ce51ba69c6076a0f77eaddb3a93be6f89688de17d813620a00022e01fffffffefffe");
  };
};

struct Mnt4753 {
  static constexpr std::string_view name = "mnt4-753";

  struct BasePrime {
    static constexpr auto modulus =
        fromHex<12>("1c4c62d92c41110229022eee2cdadb7f997505b8fafed5eb7e8f96c97d87307fdb925e8a0ed8d99d124d9a15af79db11"
                    "7e776f218059db80f0da5cb537e38685acce9767254a4638810719ac425f0e39d54522cdd119f5e9063de245e8001");
  };
  struct ScalarPrime {
    static constexpr auto modulus =
        fromHex<12>("1c4c62d92c41110229022eee2cdadb7f997505b8fafed5eb7e8f96c97d87307fdb925e8a0ed8d99d124d9a15af79db26"
                    "c5c28c859a99b3eebca9429212636b9dff97634993aa4d6c381bc3f0057974ea099170fa13a4fd90776e240000001");
  };
  using Fq = Fp<BasePrime>;
  using Fq2 = Fp2<Fq, 13>;
  using Fr = Fp<ScalarPrime>;

  struct G1 {
    using Field = Fq;
    using Scalar = Fr;
    static constexpr Fq a = Fq::fromSmall(2);
    static constexpr Fq x =
        Fq::fromHex("542f1dad450bb76a02d86daaffbaeb69995eb9efa5546444d40c82d6a271f1a438626d1ef781d1de4ffb1f806b314c5a"
                    "d3463d98a4ea009d57aad9716f708885feff338dd73a5a7eeecfbce7cf95d3c2ab23be1c24740af0fdeb3b7f1981");
    static constexpr Fq y =
        Fq::fromHex("4ab6473526e257b175ae94deb9e10aba4ba72f7fddcdea19cb10b2bf61f37ae2c456ee5599dd7c3dfa4100284833115a"
                    "ec5dea57ef53ee29157bdf1b741aebd423036db8fb990a342449caeb92fa6b031ea99cff05e05ec3be2e4a050358");
  };

  struct G2 {
    using Field = Fq2;
    using Scalar = Fr;
    static constexpr Fq2 a = {Fq::fromSmall(26), {}};
    static constexpr Fq2 x = {
        Fq::fromHex("13e9dfbe8bd56ff16bfa1e610610d281270eaee6cbd5670c0ba020c7b973cd92d0c7cfc008ecbb54033590f5ea75f5e2"
                    "604eac5e917e7ff66f105f7303f5a8f151f81dea47d9b8e8672092909b693706ce02af9c0ae6017a4c6080f41bbaf"),
        Fq::fromHex("d4f3bdaf6bcdb61277e895ca25762d895a3101d6b431ffd2633426496bfad7f6fb2ed8c086832f8d2fce57ed6f207695"
                    "4e19972f6da592d8441bd2aeb5690030fa3ba00357e516c309bd0a413bdde3c3c929796599dc94a79b2733a60f18")};
    static constexpr Fq2 y = {
        Fq::fromHex("1af9c8749ff4a8b69d1f37083ed87e41db9b1acb15484d87da9935ab4fde4600c4d95471fe3987563fdb55a761daadc4"
                    "ef13141d4b1b1586c2812fb73184e141fd4be6c83eb70309f33995675e51f8f9f251ec4dc1ad9b6be184838ab5fee"),
        Fq::fromHex("be4974c02aa414a41d2f0a00042834894abeeb564599eb69d1fb4be976dd0d2f0e2ede32ee9a10376400ea7a55347e6c"
                    "d9ce0f70177e5f03576c08b59338d3a5de6f6db8baa484a6d2f023f5f629b4386026a0f641fd29b068fb1b02fc3d")};
  };
};

} // namespace quatrain::math
