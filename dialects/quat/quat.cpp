// The quat dialect's syntax and verifiers.
#include "dialects/quat/quat.h"

#include "dialects/quat/primitive.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/IR/DialectImplementation.h>

using namespace mlir;

namespace quatrain::quat {
namespace {

ParseResult parseInteger(OpAsmParser &parser, IntegerAttr &attribute) {
  APInt value;
  if (parser.parseInteger(value))
    return failure();
  attribute = toAttribute(parser.getContext(), toInteger(value, true));
  return success();
}

void printInteger(OpAsmPrinter &printer, Operation *, IntegerAttr attribute) {
  printer << toInteger(attribute).get_str();
}

/// `: ui8, ui8, ui9`, the operands and then the result; or nothing, where every one is `!quat.int`.
template <typename... Types> ParseResult parseTypes(OpAsmParser &parser, Types &...types) {
  SmallVector<Type> listed;
  SMLoc start = parser.getCurrentLocation();
  if (parser.parseOptionalColonTypeList(listed))
    return failure();
  if (listed.empty())
    listed.assign(sizeof...(types), IntType::get(parser.getContext()));
  if (listed.size() != sizeof...(types))
    return parser.emitError(start) << "expected " << sizeof...(types) << " types";
  Type *next = listed.begin();
  ((types = *next++), ...);
  return success();
}

template <typename... Types> void printTypes(OpAsmPrinter &printer, Operation *, Types... types) {
  if (!(isa<IntType>(types) && ...))
    printer << " : " << ArrayRef<Type>{types...};
}

ParseResult parseIndexTypes(OpAsmParser &parser, ArrayRef<OpAsmParser::UnresolvedOperand> indices,
                            SmallVectorImpl<Type> &types) {
  if (succeeded(parser.parseOptionalComma()))
    return parser.parseTypeList(types);
  types.assign(indices.size(), IntType::get(parser.getContext()));
  return success();
}

void printIndexTypes(OpAsmPrinter &printer, Operation *, OperandRange, TypeRange types) {
  if (!llvm::all_of(types, llvm::IsaPred<IntType>))
    printer << ", " << types;
}

LogicalResult verifyModulus(Operation *op) {
  if (!modulusOf(op))
    return op->emitOpError("needs a module whose `quat.modulus` is a decimal string of at least 2");
  return success();
}

template <typename Op> LogicalResult verifyStatedRange(Op op) {
  Range range = statedRange(op);
  return range.least <= range.greatest ? success() : op.emitOpError("has an empty range");
}

template <typename Op> LogicalResult verifyIndices(Op op) {
  int64_t rank = bufferType(op.getBuffer()).getRank();
  if (std::ssize(op.getIndices()) != rank)
    return op.emitOpError() << "has " << op.getIndices().size() << " indices for " << rank << " dimensions";
  return success();
}

template <typename Op> LogicalResult verifyPort(Op op) {
  auto entry = dyn_cast<func::FuncOp>(op->getParentOp());
  if (!entry || !entry.isPublic())
    return op.emitOpError("must stand directly in an entry");
  int64_t parties = std::ssize(partiesOf(op->template getParentOfType<ModuleOp>()));
  if (op.getParty() < everyone || op.getParty() >= parties)
    return op.emitOpError() << "names party " << op.getParty() << " of " << parties;
  return success();
}

} // namespace

SmallVector<std::string> partiesOf(ModuleOp module) {
  SmallVector<std::string> names;
  if (auto parties = module->getAttrOfType<ArrayAttr>(partiesAttribute))
    for (Attribute party : parties)
      if (auto name = dyn_cast<StringAttr>(party))
        names.push_back(name.str());
  return names;
}

std::optional<Integer> modulusOf(Operation *op) {
  auto text = op->getParentOfType<ModuleOp>()->getAttrOfType<StringAttr>("quat.modulus");
  Integer modulus;
  if (!text || modulus.set_str(text.str(), 10) != 0 || modulus < 2)
    return std::nullopt;
  return modulus;
}

bool isFieldOp(Operation *op) { return isa<FieldAddOp, FieldSubOp, FieldMulOp, FieldDivOp, ToFieldOp>(op); }

LogicalResult ConstantOp::verify() {
  auto type = dyn_cast<IntegerType>(getType());
  if (type && wrapTo(type, toInteger(getValue())) != toInteger(getValue()))
    return emitOpError("does not fit its type");
  return success();
}

LogicalResult WrapOp::verify() {
  return getTarget().getWidth() > 0 ? success() : emitOpError("needs at least one bit");
}

LogicalResult NarrowOp::verify() { return verifyStatedRange(*this); }

LogicalResult TableOp::verify() {
  if (!getElements().getElementType().isSignedInteger())
    return emitOpError("needs elements of a signed integer type");
  if (getElements().getNumElements() != bufferType(getBuffer()).getNumElements())
    return emitOpError("has another number of elements than its buffer");
  return success();
}

LogicalResult LoadOp::verify() { return verifyIndices(*this); }

LogicalResult StoreOp::verify() {
  if (getBuffer().getDefiningOp<TableOp>())
    return emitOpError("writes to a table");
  return verifyIndices(*this);
}

LogicalResult InputOp::verify() { return success(succeeded(verifyStatedRange(*this)) && succeeded(verifyPort(*this))); }

LogicalResult OutputOp::verify() { return verifyPort(*this); }

Operation *QuatDialect::materializeConstant(OpBuilder &builder, Attribute value, Type type, Location location) {
  Integer number = toInteger(cast<IntegerAttr>(value));
  if (type.isIndex() || type.isSignlessInteger())
    return arith::ConstantOp::create(builder, location, builder.getIntegerAttr(type, number.get_si()));
  return ConstantOp::create(builder, location, type, toAttribute(getContext(), number));
}

} // namespace quatrain::quat

#include <dialects/quat/quat_dialect.cpp.inc>
#define GET_TYPEDEF_CLASSES
#include <dialects/quat/quat_types.cpp.inc>
using namespace quatrain::quat;
#define GET_OP_CLASSES
#include <dialects/quat/quat_ops.cpp.inc>

void QuatDialect::initialize() {
  addTypes<IntType>();
  addOperations<PrimitiveOp, YieldOp>();
  addOperations<
#define GET_OP_LIST
#include <dialects/quat/quat_ops.cpp.inc>
      >();
}
