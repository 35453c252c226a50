// All that readers know of the files of earlier releases. test/formats has a sample of each.
#pragma once

#include "model/encoding.h"

namespace quatrain::migrations {

// Release 0.2.0.

/// The most bits of modulus in its schedules, which followed the table of the Homomorphic Encryption Standard.
constexpr unsigned modulusBits(uint32_t degree) {
  return degree == 4096 ? 109 : degree == 8192 ? 218 : degree == 16384 ? 438 : degree == 32768 ? 881 : 0;
}

/// Its ring for `cmux` had this prime of 27 bits.
constexpr uint32_t cmuxModulus = (1 << 27) - 2047;

/// Its evaluation keys, queries and answers are version 1. They name no parameters, and have a scheme's `firstSizes`.
constexpr bool isFirstCiphertextFile(uint32_t version) { return version == 1; }

/// Its branching programs start with no mark of their layout. After their steps they have one rule for all results,
/// and at their end no modulus and no statistical security. This reads all after the steps, and gives it as it is
/// today.
inline std::string branchingTail(Decoder &in, std::string_view backend) {
  constexpr uint64_t resultBits = 16, statisticalBits = 40;
  Encoder out;
  for (uint64_t number : {uint64_t{1}, in.number(), resultBits})
    out.number(number);
  out.list(in.list([&] { return in.number(); }), [&](uint64_t symbolBits) { out.number(symbolBits); });
  uint64_t width = in.number(), security = in.number();
  in.expectEnd();
  out.number(width);
  out.number(backend == "cmux" ? statisticalBits : security);
  out.number(backend == "cmux" ? cmuxModulus : 0);
  return std::move(out.bytes);
}

} // namespace quatrain::migrations
