// How JSON spells numbers, dates and text. No message has a value.
#pragma once

#include <gmpxx.h>
#include <optional>
#include <string>

namespace quatrain::c {

/// A number in decimal or as `0x…`, to the nearest multiple of `1 / steps`, with ties going up.
struct Steps {
  /// Nothing if it is no number. One far above `2^bits` comes out as some number above that.
  static std::optional<Steps> of(std::string_view text, const mpz_class &steps, uint32_t bits);

  mpz_class count;
  bool isExact;
};

/// `numerator / 10^places`, and without `keepsZeros` in its shortest spelling.
std::string decimalText(const mpz_class &numerator, uint32_t places, bool keepsZeros);

/// The days since 1970-01-01 of an ISO 8601 date, which may have a time of midnight.
std::optional<long> daysOf(std::string_view text);
std::string dateText(long days);

std::optional<std::string> bytesOfHex(std::string_view digits);
/// A JSON string, or `{"hex": …}` if the bytes are not UTF-8.
std::string jsonOfText(const std::string &bytes);

} // namespace quatrain::c
