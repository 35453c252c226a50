#include "model/vm/arithmetic.h"

#include "model/vm/integers.h"

#include <algorithm>
#include <bit>

namespace quatrain::vm {
namespace {

static_assert(GMP_LIMB_BITS == 64 && GMP_NAIL_BITS == 0, "words are copied to and from GMP's limbs");

bool isNegative(Operand value) { return value.type.isSigned && value.words[value.type.words() - 1] >> 63; }

/// Word `index` of the value's endless two's complement.
uint64_t wordAt(Operand value, uint64_t index) {
  return index < value.type.words() ? value.words[index] : -static_cast<uint64_t>(isNegative(value));
}

bool isZero(Operand value) {
  return std::all_of(value.words, value.words + value.type.words(), [](uint64_t word) { return word == 0; });
}

uint64_t popcount(Operand value) {
  uint32_t top = value.type.words() - 1;
  uint64_t count = std::popcount(value.words[top] & TopWord(value.type).mask);
  for (uint32_t index = 0; index < top; ++index)
    count += std::popcount(value.words[index]);
  return count;
}

/// Reads an operand's words from the least significant up, even as a result overwrites them.
class WordStream {
public:
  explicit WordStream(Operand value) : next(value.words), end(next + value.type.words()), fill(signMask(value)) {}
  uint64_t take() { return next == end ? fill : *next++; }

private:
  const uint64_t *next, *end;
  uint64_t fill;
};

template <typename Combine> void combineWords(std::span<uint64_t> result, Operand a, Operand b, Combine combine) {
  WordStream left(a), right(b);
  for (uint64_t &word : result)
    word = combine(left.take(), right.take());
}

/// `a + b`, or `a - b` as `a + ~b + 1`.
void addWords(std::span<uint64_t> result, Operand a, Operand b, bool subtract) {
  unsigned __int128 carry = subtract;
  combineWords(result, a, b, [&](uint64_t left, uint64_t right) {
    unsigned __int128 sum = carry + left + (subtract ? ~right : right);
    carry = sum >> 64;
    return static_cast<uint64_t>(sum);
  });
}

void copyWords(std::span<uint64_t> result, Operand value) {
  WordStream source(value);
  for (uint64_t &word : result)
    word = source.take();
}

void setWord(std::span<uint64_t> result, uint64_t value) { copyWords(result, {{64, false}, &value}); }

void toInteger(mpz_ptr integer, Operand value) {
  mp_size_t size = value.type.words();
  mp_limb_t *limbs = mpz_limbs_write(integer, size);
  std::copy_n(value.words, size, limbs);
  if (isNegative(value))
    mpn_neg(limbs, limbs, size);
  mpz_limbs_finish(integer, isNegative(value) ? -size : size);
}

void evaluateWithGmp(Opcode opcode, std::span<uint64_t> result, Operand left, Operand right) {
  thread_local exact::Integer a, b, answer;
  toInteger(a.get_mpz_t(), left);
  toInteger(b.get_mpz_t(), right);
  // Every longer shift gives the same words.
  exact::compute(opcode, answer, a, b, opcode == Opcode::Shl ? result.size() * 64 : maxBits);
  setWords(result, answer);
}

} // namespace

exact::Integer integerOf(Operand value) {
  exact::Integer integer;
  toInteger(integer.get_mpz_t(), value);
  return integer;
}

void setWords(std::span<uint64_t> words, const exact::Integer &integer) {
  size_t size = std::min(words.size(), mpz_size(integer.get_mpz_t()));
  std::fill(std::copy_n(mpz_limbs_read(integer.get_mpz_t()), size, words.begin()), words.end(), 0);
  uint64_t zero = 0;
  if (integer < 0)
    addWords(words, {{}, &zero}, {{static_cast<uint32_t>(words.size() * 64), false}, words.data()}, true);
}

bool isLess(Operand left, Operand right) {
  if (isNegative(left) != isNegative(right))
    return isNegative(left);
  for (uint32_t index = std::max(left.type.words(), right.type.words()); index-- > 0;)
    if (wordAt(left, index) != wordAt(right, index))
      return wordAt(left, index) < wordAt(right, index);
  return false;
}

void evaluate(Opcode opcode, IntType resultType, uint64_t *result, std::span<const Operand> operands) {
  std::span<uint64_t> words(result, resultType.words());
  Operand a = operands.front(), b = operands.back();
  switch (opcode) {
  case Opcode::Add: addWords(words, a, b, false); break;
  case Opcode::Sub: addWords(words, a, b, true); break;
  case Opcode::And: combineWords(words, a, b, std::bit_and()); break;
  case Opcode::Or: combineWords(words, a, b, std::bit_or()); break;
  case Opcode::Xor: combineWords(words, a, b, std::bit_xor()); break;
  case Opcode::Less: setWord(words, isLess(a, b)); break;
  case Opcode::Equal: setWord(words, !isLess(a, b) && !isLess(b, a)); break;
  case Opcode::Min: copyWords(words, isLess(a, b) ? a : b); break;
  case Opcode::Max: copyWords(words, isLess(a, b) ? b : a); break;
  case Opcode::Select: copyWords(words, operands[isZero(a) ? 2 : 1]); break;
  case Opcode::Popcount: setWord(words, popcount(a)); break;
  case Opcode::Move: copyWords(words, a); break;
  default: evaluateWithGmp(opcode, words, a, b);
  }
  words.back() = TopWord(resultType).wrap(words.back());
}

} // namespace quatrain::vm
