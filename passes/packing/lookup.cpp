// The products and sums of a lookup.
#include "passes/packing/writer.h"

namespace quatrain::he {
namespace {

class PolynomialWriter {
public:
  PolynomialWriter(ScheduleWriter &writer, Value argument, std::span<const SlotPolynomial> polynomials)
      : writer(writer), argument(argument), polynomials(polynomials),
        length(std::ranges::max(polynomials, {}, &SlotPolynomial::coefficients).coefficients),
        block(std::max(2U, 1U << std::bit_width(length - 1) / 2)) {
    for (const SlotPolynomial &polynomial : polynomials)
      read.push_back(polynomial.slot);
  }

  Value write() { return piece(0, length); }

private:
  Value power(uint32_t exponent) {
    Value &made = powers[exponent];
    if (!made) {
      uint32_t high = std::bit_floor(exponent - 1);
      Value first = power(high);
      made = writer.multiply(first, power(exponent - high));
    }
    return made;
  }

  SlotValues coefficient(uint32_t index) const {
    SlotValues values;
    for (const SlotPolynomial &polynomial : polynomials)
      if (index < polynomial.coefficients)
        values.emplace_back(polynomial.slot, polynomial.firstCoefficient + index);
    return values;
  }

  Summand monomial(uint32_t index, uint32_t exponent) {
    return writer.times(power(exponent), coefficient(index), read);
  }

  /// The polynomial of `count` coefficients from `first` on.
  Value piece(uint32_t first, uint32_t count) {
    std::vector<Summand> summands;
    for (; count > block; count = std::bit_floor(count - 1)) {
      uint32_t half = std::bit_floor(count - 1);
      summands.push_back(count == half + 1 ? monomial(first + half, half)
                                           : Summand{writer.multiply(power(half), piece(first + half, count - half))});
    }
    std::vector<Summand> monomials;
    for (uint32_t exponent = 1; exponent < count; ++exponent)
      monomials.push_back(monomial(first + exponent, exponent));
    // The block is summed by itself, while its powers still have the limbs to bear their coefficients.
    summands.push_back({writer.combine(monomials, writer.addend(coefficient(first)))});
    return writer.combine(summands);
  }

  ScheduleWriter &writer;
  Value argument;
  std::span<const SlotPolynomial> polynomials;
  /// Up to `block` coefficients are summed over the small powers.
  uint32_t length, block;
  std::vector<uint32_t> read;
  std::map<uint32_t, Value> powers{{1, argument}};
};

} // namespace

Value writePolynomials(ScheduleWriter &writer, Value argument, std::span<const SlotPolynomial> polynomials) {
  return PolynomialWriter(writer, argument, polynomials).write();
}

} // namespace quatrain::he
