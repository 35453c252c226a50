// Elements of one word that are held in fewer bytes, as a table's columns are.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>

namespace quatrain::vm {

/// Fills `words` from as many elements of `size` bytes: 1, 2, 4, or else whole words.
inline void widen(const char *elements, size_t size, bool isSigned, std::span<uint64_t> words) {
  auto read = [&]<typename Signed>(Signed element) {
    for (uint64_t &word : words) {
      std::memcpy(&element, elements, sizeof element);
      word = isSigned ? static_cast<uint64_t>(int64_t{element}) : static_cast<std::make_unsigned_t<Signed>>(element);
      elements += sizeof element;
    }
  };
  size == 1 ? read(int8_t()) : size == 2 ? read(int16_t()) : size == 4 ? read(int32_t()) : read(int64_t());
}

} // namespace quatrain::vm
