#include "dialects/quat/numbers.h"

#include <mlir/IR/Matchers.h>

using namespace mlir;

namespace quatrain::quat {

Integer wrapTo(IntegerType type, const Integer &value) {
  Integer low;
  mpz_fdiv_r_2exp(low.get_mpz_t(), value.get_mpz_t(), type.getWidth());
  if (type.isSigned() && mpz_tstbit(low.get_mpz_t(), type.getWidth() - 1))
    low -= powerOfTwo(type.getWidth());
  return low;
}

Integer toInteger(const APInt &value, bool isSigned) {
  Integer result;
  mpz_import(result.get_mpz_t(), value.getNumWords(), -1, sizeof(uint64_t), 0, 0, value.getRawData());
  if (isSigned && value.isNegative())
    result -= powerOfTwo(value.getBitWidth());
  return result;
}

Integer toInteger(IntegerAttr attribute) {
  Type type = attribute.getType();
  return toInteger(attribute.getValue(), type.isSignedInteger() || type.isIndex());
}

IntegerAttr toAttribute(MLIRContext *context, const Integer &value) {
  unsigned width = bitLength(value) + 1;
  APInt bits(width, 0);
  if (value != 0)
    bits = APInt(width, ArrayRef<uint64_t>(mpz_limbs_read(value.get_mpz_t()), mpz_size(value.get_mpz_t())));
  return IntegerAttr::get(IntegerType::get(context, width, IntegerType::Signed), value < 0 ? -bits : bits);
}

std::optional<Integer> constantOf(Value value) {
  IntegerAttr attribute;
  if (matchPattern(value, m_Constant(&attribute)))
    return toInteger(attribute);
  return std::nullopt;
}

Range Range::of(IntegerType type) {
  Integer span = powerOfTwo(type.getWidth());
  Integer least = type.isSigned() ? Integer(-span / 2) : Integer(0);
  return {least, least + span - 1};
}

IntegerType Range::type(MLIRContext *context) const {
  return IntegerType::get(context, width(), isSigned() ? IntegerType::Signed : IntegerType::Unsigned);
}

ParseResult parseRange(OpAsmParser &parser, IntegerAttr &least, IntegerAttr &greatest) {
  APInt low, high;
  if (parser.parseLSquare() || parser.parseInteger(low) || parser.parseComma() || parser.parseInteger(high))
    return failure();
  least = toAttribute(parser.getContext(), toInteger(low, true));
  greatest = toAttribute(parser.getContext(), toInteger(high, true));
  return parser.parseRSquare();
}

void printRange(OpAsmPrinter &printer, Operation *, IntegerAttr least, IntegerAttr greatest) {
  printer << "[" << toInteger(least).get_str() << ", " << toInteger(greatest).get_str() << "]";
}

} // namespace quatrain::quat
