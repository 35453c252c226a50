// The rlwe dialect's syntax, verifiers and folders.
#include "dialects/rlwe/rlwe.h"

#include "model/he/parameters.h"
#include "model/he/slots.h"
#include "model/modulus.h"

#include <gmpxx.h>
#include <llvm/ADT/TypeSwitch.h>
#include <mlir/IR/DialectImplementation.h>
#include <mlir/IR/DialectResourceBlobManager.h>

using namespace mlir;

namespace quatrain::rlwe {
namespace {

/// `: type`, or nothing for the type `usual`, which by default is a ciphertext with no level.
ParseResult parseType(OpAsmParser &parser, Type &type, Type usual = {}) {
  type = usual ? usual : unlevelledType(parser.getContext());
  return succeeded(parser.parseOptionalColon()) ? parser.parseType(type) : success();
}

void printType(OpAsmPrinter &printer, Operation *op, Type type, Type usual = {}) {
  if (type != (usual ? usual : unlevelledType(op->getContext())))
    printer << " : " << type;
}

/// `: operand -> result`, or nothing where both are ciphertexts with no level.
ParseResult parseTypes(OpAsmParser &parser, Type &operand, Type &result) {
  operand = result = unlevelledType(parser.getContext());
  return failure(succeeded(parser.parseOptionalColon()) &&
                 (parser.parseType(operand) || parser.parseArrow() || parser.parseType(result)));
}

void printTypes(OpAsmPrinter &printer, Operation *op, Type operand, Type result) {
  if (operand != result || result != unlevelledType(op->getContext()))
    printer << " : " << operand << " -> " << result;
}

ScheduleOp scheduleOf(Operation *op) { return op->getParentOfType<ScheduleOp>(); }

LogicalResult verifyResult(Operation *op, unsigned limbs, bool isExtended, unsigned parts) {
  Type expected = CiphertextType::get(op->getContext(), limbs, isExtended, parts);
  if (op->getResult(0).getType() != expected)
    return op->emitOpError("must give ") << expected;
  if (isExtended && !scheduleOf(op).getSpecial())
    return op->emitOpError("needs a special prime");
  return success();
}

LogicalResult verifyOperand(Operation *op, unsigned parts) {
  if (CiphertextType type = typeOf(op->getOperand(0)); type.getParts() != parts || type.getExtended())
    return op->emitOpError("takes a ciphertext of ") << parts << " parts whose modulus is not extended";
  return success();
}

LogicalResult verifyKeySwitch(Operation *op, unsigned parts) {
  auto digits = dyn_cast<DigitsType>(op->getOperand(0).getType());
  unsigned limbs = digits ? digits.getLimbs() : typeOf(op->getOperand(0)).getLimbs();
  return digits || succeeded(verifyOperand(op, parts)) ? verifyResult(op, limbs, limbs > 0, 2) : failure();
}

unsigned freshLimbs(Operation *op) { return scheduleOf(op).getLimbs().value_or(ArrayRef<int64_t>()).size(); }

} // namespace

std::string_view payloadOf(ScheduleOp schedule) {
  ArrayRef<char> bytes = schedule.getPayloadAttr().getData();
  return {bytes.data(), bytes.size()};
}

void setPayload(ScheduleOp schedule, std::string_view bytes) {
  auto type = RankedTensorType::get(std::ssize(bytes), IntegerType::get(schedule.getContext(), 8));
  schedule.setPayloadAttr(DenseResourceElementsAttr::get(
      type, "payload", HeapAsmResourceBlob::allocateAndCopyWithAlign({bytes.data(), bytes.size()}, 1)));
}

LogicalResult CiphertextType::verify(function_ref<InFlightDiagnostic()> emitError, unsigned limbs, bool extended,
                                     unsigned parts) {
  if (parts != 2 && parts != 3)
    return emitError() << "a ciphertext has 2 or 3 parts";
  if (extended && (limbs == 0 || parts != 2))
    return emitError() << "an extended ciphertext has limbs, and 2 parts";
  return success();
}

LogicalResult ScheduleOp::verify() {
  if (getDegree() < he::leastDegree || he::secureModulusBits(getDegree()) == 0)
    return emitOpError("needs a degree that is a power of two from ")
           << he::leastDegree << " to " << he::greatestDegree;
  auto areSuitable = [](ArrayRef<int64_t> primes, unsigned bits) {
    return !primes.empty() && llvm::all_of(primes, [&](uint64_t prime) {
      return prime >> bits == 0 && prime % he::primeStep == 1 && lattice::isPrime(prime);
    });
  };
  if (!areSuitable(getPlain(), he::maxPlainBits) || (getLimbs() && !areSuitable(*getLimbs(), lattice::maxPrimeBits)) ||
      (getSpecial() && !areSuitable(int64_t(*getSpecial()), lattice::maxPrimeBits)))
    return emitOpError("needs moduli that are primes, 1 modulo 2^16, and not too long");
  return success();
}

LogicalResult SplatOp::verify() {
  mpq_class value;
  if (getConstant() && (value.set_str(getConstant()->str(), 10) != 0 || value.get_den() == 0))
    return emitOpError("needs a constant that is a fraction in decimal");
  return success();
}

LogicalResult InputOp::verify() { return verifyResult(*this, getType().getLimbs() ? freshLimbs(*this) : 0, false, 2); }

SmallVector<Summand> CombineOp::getSummands() {
  SmallVector<Summand> summands;
  Value factor;
  for (Value input : getInputs())
    if (isCiphertext(input))
      summands.push_back({input, std::exchange(factor, {})});
    else
      factor = input;
  return summands;
}

Value CombineOp::getAddend() {
  return getInputs().empty() || isCiphertext(getInputs().back()) ? Value() : getInputs().back();
}

SmallVector<Value> CombineOp::operandsFor(ArrayRef<Summand> summands, Value addend) {
  SmallVector<Value> operands;
  for (auto [ciphertext, factor] : summands)
    operands.append({factor, ciphertext});
  operands.push_back(addend);
  llvm::erase(operands, Value());
  return operands;
}

// A summand states its type only if that is not the result's.
ParseResult CombineOp::parse(OpAsmParser &parser, OperationState &state) {
  SmallVector<OpAsmParser::UnresolvedOperand> names;
  SmallVector<Type> types;
  Type plaintext = PlaintextType::get(parser.getContext()), unstated = NoneType::get(parser.getContext()), result;
  auto parseSummand = [&] {
    if (parser.parseOperand(names.emplace_back()))
      return failure();
    if (succeeded(parser.parseOptionalStar())) {
      types.push_back(plaintext);
      if (parser.parseOperand(names.emplace_back()))
        return failure();
    }
    return LogicalResult(parseType(parser, types.emplace_back(), unstated));
  };
  if (parser.parseLParen())
    return failure();
  if (failed(parser.parseOptionalRParen())) {
    do {
      if (failed(parseSummand()))
        return failure();
    } while (succeeded(parser.parseOptionalPlus()));
    if (parser.parseRParen())
      return failure();
  }
  if (succeeded(parser.parseOptionalKeyword("plus"))) {
    types.push_back(plaintext);
    if (parser.parseOperand(names.emplace_back()))
      return failure();
  }
  if (parser.parseOptionalAttrDict(state.attributes) || parseType(parser, result))
    return failure();
  std::ranges::replace(types, unstated, result);
  state.addTypes(result);
  return parser.resolveOperands(names, types, parser.getNameLoc(), state.operands);
}

void CombineOp::print(OpAsmPrinter &printer) {
  printer << "(";
  auto printSummand = [&](Summand summand) {
    if (summand.factor)
      printer << summand.factor << " * ";
    printer << summand.ciphertext;
    printType(printer, *this, summand.ciphertext.getType(), getType());
  };
  llvm::interleave(getSummands(), printer, printSummand, " + ");
  printer << ")";
  if (Value addend = getAddend())
    printer << " plus " << addend;
  printer.printOptionalAttrDict((*this)->getAttrs());
  printType(printer, *this, getType());
}

LogicalResult CombineOp::verify() {
  SmallVector<Summand> summands = getSummands();
  if (operandsFor(summands, getAddend()).size() != getInputs().size())
    return emitOpError("has two plaintexts in a row");
  if (getAddend() && !getAddend().getDefiningOp<EncodeOp>())
    return emitOpError("can add only a plaintext of `rlwe.encode`");
  if (summands.empty())
    return verifyResult(*this, getType().getLimbs() ? freshLimbs(*this) : 0, false, 2);
  unsigned parts = 2;
  CiphertextType first = typeOf(summands[0].ciphertext);
  for (Summand summand : summands) {
    CiphertextType type = typeOf(summand.ciphertext);
    if (type.getLimbs() != first.getLimbs() || type.getExtended() != first.getExtended())
      return emitOpError("has summands that differ in modulus");
    parts = std::max(parts, type.getParts());
  }
  return verifyResult(*this, first.getLimbs(), first.getExtended(), parts);
}

OpFoldResult CombineOp::fold(FoldAdaptor) {
  return getInputs().size() == 1 && isCiphertext(getInputs()[0]) ? getInputs()[0] : Value();
}

LogicalResult MultiplyOp::verify() {
  unsigned limbs = typeOf(getLhs()).getLimbs();
  return failed(verifyOperand(*this, 2)) ? failure()
                                         : verifyResult(*this, limbs, false, limbs ? 3 : getType().getParts());
}

LogicalResult RotateOp::verify() {
  if (getAmount() >= scheduleOf(*this).getDegree() || (getAmount() == 0 && getInput().getType() != getType()))
    return emitOpError("needs an amount below the degree, and above 0 once it has a level");
  return verifyKeySwitch(*this, 2);
}

OpFoldResult RotateOp::fold(FoldAdaptor) { return getAmount() == 0 ? getInput() : Value(); }

// Two rotations in a row are one, unless something else needs the first.
LogicalResult RotateOp::canonicalize(RotateOp outer, PatternRewriter &rewriter) {
  auto inner = outer.getInput().getDefiningOp<RotateOp>();
  if (!inner || !inner->hasOneUse() || inner.getInput().getType() != outer.getType())
    return failure();
  uint32_t amount = he::Slots(scheduleOf(outer).getDegree()).add(inner.getAmount(), outer.getAmount());
  rewriter.replaceOpWithNewOp<RotateOp>(outer, outer.getType(), inner.getInput(), amount);
  return success();
}

LogicalResult DecomposeOp::verify() {
  if (getType().getLimbs() != typeOf(getInput()).getLimbs())
    return emitOpError("must give a digit for each limb");
  return verifyOperand(*this, 2);
}

LogicalResult RelinearizeOp::verify() { return verifyKeySwitch(*this, 3); }

LogicalResult ExtendOp::verify() {
  return typeOf(getInput()).getLimbs() ? verifyKeySwitch(*this, 2) : emitOpError("needs a ciphertext with a level");
}

LogicalResult ModSwitchOp::verify() {
  CiphertextType type = typeOf(getInput());
  unsigned primes = type.getLimbs() + type.getExtended();
  return primes > 1 ? verifyResult(*this, primes - 1, false, type.getParts()) : emitOpError("has no prime to spare");
}

OpFoldResult ModSwitchOp::fold(FoldAdaptor) {
  auto extend = getInput().getDefiningOp<ExtendOp>();
  return extend ? extend.getInput() : Value();
}

LogicalResult AnswerOp::verify() { return verifyOperand(*this, 2); }

} // namespace quatrain::rlwe

#include <dialects/rlwe/rlwe_dialect.cpp.inc>
#define GET_TYPEDEF_CLASSES
#include <dialects/rlwe/rlwe_types.cpp.inc>
using namespace quatrain::rlwe;
#define GET_OP_CLASSES
#include <dialects/rlwe/rlwe_ops.cpp.inc>

void RlweDialect::initialize() {
  addTypes<CiphertextType, DigitsType, PlaintextType>();
  addOperations<
#define GET_OP_LIST
#include <dialects/rlwe/rlwe_ops.cpp.inc>
      >();
}
