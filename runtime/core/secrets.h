// Making secrets, and forgetting them.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace quatrain {

/// From OpenSSL's generator for private values.
void fillRandom(std::span<std::byte> bytes);

template <typename T> T randomValue() {
  static_assert(std::is_trivially_copyable_v<T>);
  T value;
  fillRandom({reinterpret_cast<std::byte *>(&value), sizeof(T)});
  return value;
}

/// Sets the bytes to zero, in a way that no optimiser removes.
void wipe(void *bytes, size_t count);

/// Wipes memory as it is freed.
template <typename T> struct WipingAllocator {
  using value_type = T;

  WipingAllocator() = default;
  template <typename Other> WipingAllocator(const WipingAllocator<Other> &) {}
  T *allocate(size_t count) { return std::allocator<T>().allocate(count); }
  void deallocate(T *items, size_t count) {
    wipe(items, count * sizeof(T));
    std::allocator<T>().deallocate(items, count);
  }
  bool operator==(const WipingAllocator &) const = default;
};

template <typename T> using SecretVector = std::vector<T, WipingAllocator<T>>;

/// A value that is wiped at the end of its life.
template <typename T> struct Secret {
  static_assert(std::is_trivially_copyable_v<T>);
  T value{};
  ~Secret() { wipe(&value, sizeof(T)); }
};

} // namespace quatrain
