// What the ate pairing needs to know of each curve.
#pragma once

#include "runtime/crypto/math/curves.h"

namespace quatrain::math {

/// Pairings lie in Fq2[w] / (w^degree - xi). A point (x, y) of G2 stands for (x w^2, y w^3) if `twistDivides`, and else
/// for (x / w^2, y / w^3). `loop` is the magnitude of Miller's scalar. `hardPart` holds the digits in base q of a
/// multiple of Phi / r, modulo Phi, which is the cyclotomic polynomial of order 2 * degree at q. The multiple is the
/// one that snarkjs takes, so that our values are its values.
template <typename Curve> struct PairingParameters;

/// For the curve's parameter z, the loop is 6z + 2 and the multiple is 2z (6z^2 + 3z + 1).
template <> struct PairingParameters<Bn254> {
  static constexpr size_t degree = 6;
  static constexpr Bn254::Fq2 xi = {Bn254::Fq::fromSmall(9), Bn254::Fq::one()};
  static constexpr bool twistDivides = true, isLoopNegative = false, addsFrobeniusImages = true, g1HasCofactor = false;
  static constexpr auto loop = fromHex<2>("19d797039be763ba8");
  static constexpr std::array hardPart = {fromHex<4>("3bec47df15e307c88df6ed4bc8923d8a3a422f764fffffff"),
                                          fromHex<4>("3bec47df15e307c81ea96b02d9d9e38db830738ad2b0eed6"),
                                          fromHex<4>("3bec47df15e307c81ea96b02d9d9e38e420398f3678302b8"),
                                          fromHex<4>("3bec47df15e307c81ea96b02d9d9e38db830738ad2b0eed5")};
};

/// The loop is the curve's parameter, and the multiple is 3.
template <> struct PairingParameters<Bls12381> {
  static constexpr size_t degree = 6;
  static constexpr Bls12381::Fq2 xi = {Bls12381::Fq::one(), Bls12381::Fq::one()};
  static constexpr bool twistDivides = false, isLoopNegative = true, addsFrobeniusImages = false, g1HasCofactor = true;
  static constexpr auto loop = fromHex<1>("d201000000010000");
  static constexpr std::array hardPart = {
      fromHex<6>("1a0111ea397fe699ec02408663d4de861dfb2cd0b313181e64ac67d87b6346155d2bb7f8b15648028c0000020000aaae"),
      fromHex<6>("73eda753299d7d494ddd71a4f5a7e1a7d8094808ec05ffff5bfffffffffdfffe"),
      fromHex<6>("1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bed9df05d280adf151da1db7fa3b4db7fae7fcfffdfffeaaab"),
      fromHex<6>("ac45a4010001a403a402000100020000")};
};

/// The loop is q - r, and the multiple is 1.
template <> struct PairingParameters<Mnt4753> {
  static constexpr size_t degree = 2;
  static constexpr Mnt4753::Fq2 xi = {{}, Mnt4753::Fq::one()};
  static constexpr bool twistDivides = false, isLoopNegative = true, addsFrobeniusImages = false, g1HasCofactor = false;
  static constexpr auto loop =
      fromHex<6>("15474b1d641a3fd86dcbcee5dcda7fe51852c8cbe26e600733b714aa43c31a66b0344c4e2c428b07a7713041ba18000");
  static constexpr std::array hardPart = {
      fromHex<12>("1c4c62d92c41110229022eee2cdadb7f997505b8fafed5eb7e8f96c97d87307fdb925e8a0ed8d99d124d9a15af79dafc"
                  "372c51bd661a0313250b76d85d63a16d5a05cb84b6ea3f04c9f26f687f44a789a0f8d4a18e8eee41950da08bd0002"),
      fromHex<12>("0")};
};

} // namespace quatrain::math
