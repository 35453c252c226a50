// JSON whose numbers stay as they are written, and the spellings of numbers, dates and text. No message has a value.
#pragma once

#include <gmpxx.h>
#include <optional>
#include <string>
#include <vector>

namespace quatrain::c {

struct Json {
  enum class Kind : uint8_t { Null, Bool, Number, String, List, Object };

  /// Throws `Refused`.
  static Json parse(std::string_view text);

  /// Null if an object has no such key.
  const Json *find(std::string_view key) const;

  Kind kind = Kind::Null;
  /// A string's content, or how a number or a bool is written.
  std::string text = {};
  std::vector<Json> items = {};
  /// Of an object's items. No two are equal.
  std::vector<std::string> keys = {};
};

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
