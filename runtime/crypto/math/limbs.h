// Unsigned integers of a fixed number of 64-bit words. Like all of this folder, it depends on no library.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace quatrain::math {

/// Least significant first.
template <size_t N> using Limbs = std::array<uint64_t, N>;

__extension__ using Wide = unsigned __int128;

/// `a + b + carry`, where the carry is 0 or 1 and is updated.
constexpr uint64_t addWithCarry(uint64_t a, uint64_t b, uint8_t &carry) {
#if defined(__x86_64__) && !defined(__CUDACC__)
  if (!std::is_constant_evaluated()) {
    unsigned long long sum = 0;
    carry = __builtin_ia32_addcarryx_u64(carry, a, b, &sum);
    return sum;
  }
#endif
  Wide sum = Wide(a) + b + carry;
  carry = uint8_t(sum >> 64);
  return uint64_t(sum);
}

constexpr uint64_t subtractWithBorrow(uint64_t a, uint64_t b, uint8_t &borrow) {
#if defined(__x86_64__) && defined(__clang__) && !defined(__CUDA__)
  if (!std::is_constant_evaluated()) {
    unsigned long long difference = 0;
    borrow = __builtin_ia32_subborrow_u64(borrow, a, b, &difference);
    return difference;
  }
#endif
  Wide difference = Wide(a) - b - borrow;
  borrow = uint8_t(difference >> 64) & 1;
  return uint64_t(difference);
}

/// Gives the carry.
template <size_t N> constexpr uint8_t addTo(Limbs<N> &a, const Limbs<N> &b) {
  uint8_t carry = 0;
  for (size_t i = 0; i < N; ++i)
    a[i] = addWithCarry(a[i], b[i], carry);
  return carry;
}

/// Gives the borrow.
template <size_t N> constexpr uint8_t subtractFrom(Limbs<N> &a, const Limbs<N> &b) {
  uint8_t borrow = 0;
  for (size_t i = 0; i < N; ++i)
    a[i] = subtractWithBorrow(a[i], b[i], borrow);
  return borrow;
}

template <size_t N> constexpr bool isLess(Limbs<N> a, const Limbs<N> &b) { return subtractFrom(a, b); }

template <size_t N> constexpr bool isZero(const Limbs<N> &a) {
  uint64_t any = 0;
  for (uint64_t word : a)
    any |= word;
  return any == 0;
}

template <size_t N> constexpr unsigned bitLength(const Limbs<N> &a) {
  for (size_t i = N; i-- > 0;)
    if (a[i] != 0)
      return 64 * i + std::bit_width(a[i]);
  return 0;
}

/// `count` bits, at most 63, from bit `first` up. Past the end they are 0.
template <size_t N> constexpr uint64_t bitsAt(const Limbs<N> &a, size_t first, unsigned count) {
  size_t word = first / 64;
  Wide both = (word < N ? a[word] : 0) | Wide(word + 1 < N ? a[word + 1] : 0) << 64;
  return uint64_t(both >> first % 64) & ((uint64_t{1} << count) - 1);
}

template <size_t N> constexpr Limbs<N> shiftedRight(const Limbs<N> &a, size_t bits) {
  Limbs<N> result{};
  for (size_t i = 0; i < N; ++i)
    result[i] = bitsAt(a, bits + 64 * i, 32) | bitsAt(a, bits + 64 * i + 32, 32) << 32;
  return result;
}

template <size_t N, size_t M> constexpr Limbs<N + M> wideProduct(const Limbs<N> &a, const Limbs<M> &b) {
  Limbs<N + M> product{};
  for (size_t i = 0; i < N; ++i)
    for (size_t j = 0; j < M; ++j) {
      Wide sum = Wide(a[i]) * b[j] + product[i + j] + (j == 0 ? 0 : product[i + M]);
      product[i + j] = uint64_t(sum);
      product[i + M] = uint64_t(sum >> 64);
    }
  return product;
}

/// For constants: lower-case hexadecimal digits that fit.
template <size_t N> constexpr Limbs<N> fromHex(std::string_view digits) {
  Limbs<N> value{};
  for (size_t place = 0; place < digits.size(); ++place) {
    char digit = digits[digits.size() - 1 - place];
    value[place / 16] |= uint64_t(digit <= '9' ? digit - '0' : digit - 'a' + 10) << 4 * (place % 16);
  }
  return value;
}

} // namespace quatrain::math
