// JSON whose numbers stay as they are written. The library's own tree rounds a long integer, and keeps the last of two
// members with one name. No message has a value.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace quatrain {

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

} // namespace quatrain
