// Varints, strings and lists, as our files hold them.
#pragma once

#include "model/error.h"

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace quatrain {

static_assert(std::endian::native == std::endian::little, "words are copied to files and links as they lie in memory");

/// The bytes of an object that has no padding.
template <typename T> std::string_view bytesOf(const T &value) {
  return {reinterpret_cast<const char *>(&value), sizeof(T)};
}

class Encoder {
public:
  void number(uint64_t value) {
    for (; value >= 0x80; value >>= 7)
      bytes.push_back(static_cast<char>(value | 0x80));
    bytes.push_back(static_cast<char>(value));
  }
  /// Zigzag, so that a small negative number is short too.
  void signedNumber(int64_t value) { number(static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63)); }
  void text(std::string_view value) {
    number(value.size());
    bytes += value;
  }
  template <typename Items, typename Write> void list(const Items &items, Write write) {
    number(items.size());
    for (const auto &item : items)
      write(item);
  }

  std::string bytes;
};

[[noreturn]] inline void refuseMalformed(std::string_view reason) {
  throw Refused("the file is malformed: " + std::string(reason));
}

/// Reads untrusted bytes, and allocates only in proportion to those that it has consumed. Throws `Refused`.
class Decoder {
public:
  explicit Decoder(std::string_view bytes) : rest(bytes) {}

  uint64_t number(uint64_t greatest = UINT64_MAX) {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      auto byte = static_cast<uint8_t>(take(1)[0]);
      if ((shift == 63 && byte > 1) || (shift > 0 && byte == 0))
        refuseMalformed("a number is too long");
      value |= static_cast<uint64_t>(byte & 0x7f) << shift;
      if (byte < 0x80)
        break;
    }
    if (value > greatest)
      refuseMalformed("a number is out of range");
    return value;
  }
  uint32_t number32() { return static_cast<uint32_t>(number(UINT32_MAX)); }
  int64_t signedNumber() {
    uint64_t zigzag = number();
    return static_cast<int64_t>(zigzag >> 1 ^ -(zigzag & 1));
  }
  std::string_view text() { return take(number()); }
  /// `read` consumes at least one byte.
  template <typename Read> auto list(Read read) {
    std::vector<decltype(read())> items;
    for (uint32_t count = number32(); count > 0; --count)
      items.push_back(read());
    return items;
  }
  void expectEnd() const {
    if (!rest.empty())
      refuseMalformed("a section is longer than its content");
  }

private:
  std::string_view take(uint64_t count) {
    if (count > rest.size())
      refuseMalformed("a section ends early");
    return std::exchange(rest, rest.substr(count)).substr(0, count);
  }

  std::string_view rest;
};

} // namespace quatrain
