#include "runtime/vm/constant_time.h"

#include "model/watch.h"

#include <algorithm>
#include <gmp.h>
#include <utility>

namespace quatrain::vm {
namespace {

using Wide = unsigned __int128;
using Span = std::span<uint64_t>;

/// Work that takes the square of more words than this passes checkpoints.
constexpr size_t longNumber = 1024;

uint64_t maskIfAny(std::span<const uint64_t> words) {
  uint64_t any = 0;
  for (uint64_t word : words)
    any |= word;
  return maskIfNonzero(any);
}

/// Reads any word of a value's endless two's complement.
struct Extended {
  explicit Extended(Operand value) : words(value.words, value.type.words()), fill(signMask(value)) {}
  uint64_t operator[](size_t index) const { return index < words.size() ? words[index] : fill; }

  std::span<const uint64_t> words;
  uint64_t fill;
};

void copyInto(SecretVector<uint64_t> &number, Operand value, size_t words) {
  number.assign(value.words, value.words + std::min<size_t>(words, value.type.words()));
  number.resize(words, signMask(value));
}

/// `(number ^ flip) + carry`, where `carry` is 0 or 1.
void flipAndAdd(Span number, uint64_t flip, uint64_t carry) {
  for (uint64_t &word : number) {
    Wide sum = Wide{word ^ flip} + carry;
    word = static_cast<uint64_t>(sum);
    carry = opaque(static_cast<uint64_t>(sum >> 64));
  }
}

void negateIf(uint64_t mask, Span number) { flipAndAdd(number, mask, mask & 1); }

/// Sets `number` to the low words of the value's absolute value.
void takeMagnitude(SecretVector<uint64_t> &number, Operand value, size_t words) {
  copyInto(number, value, words);
  negateIf(signMask(value), number);
}

/// The value as the amount of a shift, from 0 to `most`.
uint64_t amountOf(Operand value, uint64_t most) {
  uint64_t isHuge = maskIfAny({value.words + 1, value.type.words() - 1}) | maskIfBelow(most, value.words[0]);
  return blend(isHuge, most, value.words[0]) & ~signMask(value);
}

// These two are barrel shifters, for amounts up to the number's bits. With a public amount they skip idle stages.

void shiftLeft(Span number, uint64_t amount, bool isAmountSecret) {
  for (size_t step = 1; step <= number.size(); step *= 2)
    if (uint64_t moves = maskIfNonzero(amount / 64 & step); opaque(moves | -uint64_t{isAmountSecret}))
      for (size_t at = number.size(); at-- > 0;)
        number[at] = blend(moves, at >= step ? number[at - step] : 0, number[at]);
  uint64_t bits = amount % 64, below = 0;
  for (uint64_t &word : number)
    word = opaque(word << bits | std::exchange(below, word) >> 1 >> (63 - bits));
}

void shiftRight(Span number, uint64_t amount, bool isAmountSecret, uint64_t fill = 0) {
  for (size_t step = 1; step <= number.size(); step *= 2)
    if (uint64_t moves = maskIfNonzero(amount / 64 & step); opaque(moves | -uint64_t{isAmountSecret}))
      for (size_t at = 0; at < number.size(); ++at)
        number[at] = blend(moves, at + step < number.size() ? number[at + step] : fill, number[at]);
  uint64_t bits = amount % 64, above = fill;
  for (size_t at = number.size(); at-- > 0;)
    number[at] = opaque(number[at] >> bits | std::exchange(above, number[at]) << 1 << (63 - bits));
}

/// Of a number that is not 0.
uint64_t leadingZeros(std::span<const uint64_t> number) {
  uint64_t top = 0, count = 0;
  for (uint64_t word : number) {
    uint64_t isSet = maskIfNonzero(word);
    top = blend(isSet, word, top);
    count = (count + 64) & ~isSet;
  }
  for (unsigned step = 32; step > 0; step /= 2) {
    uint64_t isClear = ~maskIfNonzero(top >> (64 - step));
    top = blend(isClear, top << step, top);
    count += step & isClear;
  }
  return count;
}

/// Divides two words by one whose top bit is set, by Möller and Granlund's "Improved division by invariant integers".
class WordDivisor {
public:
  /// The reciprocal is (2^128 - 1) / divisor - 2^64, found bit by bit.
  explicit WordDivisor(uint64_t divisor) : divisor(divisor) {
    for (uint64_t rest = ~divisor, bit = 0; bit < 64; ++bit) {
      uint64_t doubled = rest << 1 | 1, fits = maskIfNegative(rest) | ~maskIfBelow(doubled, divisor);
      rest = doubled - (divisor & fits);
      reciprocal = reciprocal << 1 | (fits & 1);
    }
  }

  /// `high` is at most the divisor. A quotient of more than one word gives all ones.
  uint64_t quotientOf(uint64_t high, uint64_t low) const {
    Wide estimate = Wide{reciprocal} * high + (Wide{high} << 64 | low);
    uint64_t quotient = static_cast<uint64_t>(estimate >> 64) + 1, rest = low - quotient * divisor;
    uint64_t isOver = maskIfBelow(static_cast<uint64_t>(estimate), rest);
    rest += divisor & isOver;
    return (quotient + isOver - ~maskIfBelow(rest, divisor)) | maskIfEqual(high, divisor);
  }

private:
  uint64_t divisor, reciprocal = 0;
};

uint64_t maskIfSame(Operand left, Operand right) {
  const Extended a(left), b(right);
  uint64_t difference = a.fill ^ b.fill;
  for (size_t index = 0; index < std::max(a.words.size(), b.words.size()); ++index)
    difference |= a[index] ^ b[index];
  return ~maskIfNonzero(difference);
}

} // namespace

uint64_t maskIfLess(Operand left, Operand right) {
  const Extended a(left), b(right);
  uint64_t isLess = 0;
  for (size_t index = 0; index < std::max(a.words.size(), b.words.size()); ++index)
    isLess = blend(maskIfNonzero(a[index] ^ b[index]), maskIfBelow(a[index], b[index]), isLess);
  return blend(a.fill ^ b.fill, a.fill, isLess);
}

void ConstantTimeArithmetic::multiply(Operand left, Operand right, size_t words) {
  if (left.type.words() < right.type.words())
    std::swap(left, right);
  takeMagnitude(first, left, std::min<size_t>(words, left.type.words()));
  takeMagnitude(second, right, std::min<size_t>(words, right.type.words()));
  answer.assign(std::max(words, first.size() + second.size()), 0);
  if (second.size() <= longNumber) {
    spare.resize(mpn_sec_mul_itch(first.size(), second.size()));
    mpn_sec_mul(answer.data(), first.data(), first.size(), second.data(), second.size(), spare.data());
  } else {
    for (size_t row = 0; row < second.size(); ++row, Watch::checkpoint())
      answer[row + first.size()] = mpn_addmul_1(&answer[row], first.data(), first.size(), second[row]);
  }
  negateIf(signMask(left) ^ signMask(right), answer);
}

void ConstantTimeArithmetic::divideByPublic() {
  size_t size = second.size();
  while (second[size - 1] == 0)
    --size;
  first.resize(std::max(first.size(), size));
  answer.resize(first.size() - size + 1);
  spare.resize(mpn_sec_div_qr_itch(first.size(), size));
  answer.back() = mpn_sec_div_qr(answer.data(), first.data(), first.size(), second.data(), size, spare.data());
  first.resize(size);
}

// GMP's `mpn_sec_div_qr` branches on the divisor's length, and looks its top bits up in a table. This is Knuth's
// Algorithm D, with the divisor shifted to fill all the words of its type.
void ConstantTimeArithmetic::divideBySecret() {
  const size_t size = second.size();
  const uint64_t shift = leadingZeros(second);
  answer.resize(first.size());
  first.resize(first.size() + size);
  spare = second;
  shiftLeft(first, shift, true);
  shiftLeft(spare, shift, true);
  const WordDivisor top(spare.back());
  for (size_t at = answer.size(); at-- > 0;) {
    uint64_t *window = &first[at], high = window[size];
    uint64_t digit = top.quotientOf(high, window[size - 1]);
    high -= mpn_submul_1(window, spare.data(), size, digit);
    // The digit is at most 2 too great, and the top word is 0 once it is right.
    for (int round = 0; round < 2; ++round) {
      uint64_t isOver = maskIfNonzero(high);
      high += mpn_cnd_add_n(isOver, window, window, spare.data(), size);
      digit += isOver;
    }
    answer[at] = digit;
    if (size > longNumber)
      Watch::checkpoint();
  }
  first.resize(size);
  shiftRight(first, shift, true);
}

void ConstantTimeArithmetic::divide(Opcode opcode, Operand dividend, Operand divisor, size_t words,
                                    bool isDivisorSecret) {
  takeMagnitude(first, dividend, dividend.type.words());
  takeMagnitude(second, divisor, divisor.type.words());
  const uint64_t isDefined = maskIfAny(second), signsDiffer = signMask(dividend) ^ signMask(divisor);
  second[0] |= ~isDefined & 1;
  // GMP passes no checkpoints.
  isDivisorSecret || second.size() > longNumber ? divideBySecret() : divideByPublic();
  const uint64_t roundsDown = signsDiffer & maskIfAny(first);
  if (opcode == Opcode::Div) {
    answer.resize(words);
    flipAndAdd(answer, signsDiffer, signsDiffer & ~roundsDown & 1);
  } else {
    answer = first;
    answer.resize(second.size());
    negateIf(roundsDown, answer);
    mpn_cnd_add_n(roundsDown, answer.data(), answer.data(), second.data(), second.size());
    answer.resize(words);
    negateIf(signMask(divisor), answer);
  }
  for (uint64_t &word : answer)
    word &= isDefined;
}

void ConstantTimeArithmetic::evaluate(Opcode opcode, IntType resultType, uint64_t *result,
                                      std::span<const Operand> operands, bool isLastSecret) {
  const size_t words = resultType.words();
  const Operand a = operands.front(), b = operands.back();
  if (std::max(a.type.words(), b.type.words()) > longNumber)
    Watch::checkpoint();
  auto giveTruth = [&](uint64_t mask) {
    answer.assign(words, 0);
    answer[0] = mask & 1;
  };
  auto choose = [&](uint64_t mask, Operand then, Operand otherwise) {
    const Extended ifSet(then), ifClear(otherwise);
    answer.resize(words);
    for (size_t index = 0; index < words; ++index)
      answer[index] = blend(mask, ifSet[index], ifClear[index]);
  };
  switch (opcode) {
  case Opcode::Mul: multiply(a, b, words); break;
  case Opcode::Div:
  case Opcode::Mod: divide(opcode, a, b, words, isLastSecret); break;
  case Opcode::Shl:
    copyInto(answer, a, words);
    shiftLeft(answer, amountOf(b, 64 * words), isLastSecret);
    break;
  case Opcode::Shr:
    copyInto(answer, a, std::max<size_t>(words, a.type.words()));
    shiftRight(answer, amountOf(b, 64 * answer.size()), isLastSecret, signMask(a));
    break;
  case Opcode::Less: giveTruth(maskIfLess(a, b)); break;
  case Opcode::Equal: giveTruth(maskIfSame(a, b)); break;
  case Opcode::Min: choose(maskIfLess(a, b), a, b); break;
  case Opcode::Max: choose(maskIfLess(a, b), b, a); break;
  case Opcode::Select: choose(maskIfAny({a.words, a.type.words()}), operands[1], b); break;
  default: return vm::evaluate(opcode, resultType, result, operands);
  }
  std::copy_n(answer.begin(), words, result);
  result[words - 1] = TopWord(resultType).wrap(result[words - 1]);
}

} // namespace quatrain::vm
