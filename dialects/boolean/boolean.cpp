// The boolean dialect's syntax and verifiers.
#include "dialects/boolean/boolean.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/IR/DialectImplementation.h>

using namespace mlir;

namespace quatrain::boolean {
namespace {

constexpr size_t gateFields = sizeof(Gate) / sizeof(int32_t);
constexpr std::array<StringRef, 3> kindNames = {"xor", "mask", "and"};

/// A line for each run: `{ xor [5 = 3, 4] [6 = 5, 1]  and [3 = 5, 6] }`.
ParseResult parseGates(OpAsmParser &parser, DenseI32ArrayAttr &gatesOut, DenseI32ArrayAttr &runsOut) {
  SmallVector<Gate> gates;
  SmallVector<int32_t> runs;
  if (parser.parseLBrace())
    return failure();
  for (StringRef name; succeeded(parser.parseOptionalKeyword(&name, kindNames));) {
    Gate gate{.kind = GateKind(llvm::find(kindNames, name) - kindNames.begin()), .left = 0, .right = 0, .out = 0};
    for (runs.push_back(0); succeeded(parser.parseOptionalLSquare()); ++runs.back()) {
      if (parser.parseInteger(gate.out) || parser.parseEqual() || parser.parseInteger(gate.left) ||
          parser.parseComma() || parser.parseInteger(gate.right) || parser.parseRSquare())
        return failure();
      gates.push_back(gate);
    }
  }
  gatesOut = gatesAttribute(parser.getContext(), gates);
  runsOut = DenseI32ArrayAttr::get(parser.getContext(), runs);
  return parser.parseRBrace();
}

void printGates(OpAsmPrinter &printer, Operation *, DenseI32ArrayAttr gates, DenseI32ArrayAttr runs) {
  ArrayRef<Gate> rest = gatesOf(gates);
  printer << "{";
  for (int32_t count : runs.asArrayRef()) {
    printer.printNewline();
    printer << "  " << kindNames[size_t(rest.front().kind)];
    for (const Gate &gate : rest.take_front(count))
      printer << " [" << gate.out << " = " << gate.left << ", " << gate.right << "]";
    rest = rest.drop_front(count);
  }
  printer.printNewline();
  printer << "}";
}

int64_t bitCount(TypeRange types) {
  int64_t bits = 0;
  for (Type type : types)
    bits += numberType(getElementTypeOrSelf(type)).getWidth();
  return bits;
}

template <typename Op> LogicalResult verifyKernelUse(Op op, SymbolTableCollection &symbols) {
  auto kernel = symbols.lookupNearestSymbolFrom<KernelOp>(op, op.getKernelAttr());
  if (!kernel)
    return op.emitOpError() << "names no kernel";
  if (bitCount(op.getInputs().getTypes()) != kernel.getInputs() ||
      bitCount(op.getOutputs().getTypes()) != std::ssize(kernel.getOutputs()))
    return op.emitOpError() << "does not match a kernel of " << kernel.getInputs() << " input bits and "
                            << kernel.getOutputs().size() << " output bits";
  return success();
}

} // namespace

ArrayRef<Gate> gatesOf(DenseI32ArrayAttr gates) {
  return {reinterpret_cast<const Gate *>(gates.asArrayRef().data()), size_t(gates.size()) / gateFields};
}

DenseI32ArrayAttr gatesAttribute(MLIRContext *context, ArrayRef<Gate> gates) {
  return DenseI32ArrayAttr::get(context, {reinterpret_cast<const int32_t *>(gates.data()), gates.size() * gateFields});
}

IntegerType numberType(Type type) {
  auto word = dyn_cast<WordType>(type);
  return word ? word.getNumber() : cast<IntegerType>(type);
}

Location costLocation(MLIRContext *context, const GateCosts &costs) {
  return FusedLoc::get(context, llvm::to_vector(llvm::make_first_range(costs)),
                       DenseI32ArrayAttr::get(context, llvm::to_vector(llvm::make_second_range(costs))));
}

GateCosts costsOf(Operation *apply) {
  GateCosts costs;
  if (auto fused = dyn_cast<FusedLocWith<DenseI32ArrayAttr>>(apply->getLoc()))
    for (auto [location, count] : llvm::zip(fused.getLocations(), fused.getMetadata().asArrayRef()))
      costs.emplace_back(location, count);
  return costs;
}

LogicalResult KernelOp::verify() {
  if (int64_t(getSlots()) < int64_t(firstInputSlot) + getInputs())
    return emitOpError("has too few slots for its inputs");
  // For each slot, the run that last wrote it, counted from 1.
  constexpr int32_t unwritten = -1;
  std::vector<int32_t> writer(getSlots(), unwritten);
  std::fill_n(writer.begin(), firstInputSlot + getInputs(), 0);
  auto exists = [&](int32_t slot) { return slot >= 0 && slot < std::ssize(writer); };
  auto isWritten = [&](int32_t slot) { return exists(slot) && writer[slot] != unwritten; };

  ArrayRef<Gate> rest = gatesOf(getGatesAttr());
  int32_t number = 0;
  for (int32_t count : getRuns()) {
    if (count <= 0 || count > std::ssize(rest))
      return emitOpError("has runs that do not divide up its gates");
    ++number;
    ArrayRef<Gate> run = rest.take_front(count);
    rest = rest.drop_front(count);
    for (const Gate &gate : run) {
      if (gate.kind != run.front().kind || size_t(gate.kind) >= kindNames.size())
        return emitOpError("has a run that is not of one known kind");
      if (!isWritten(gate.left) || !isWritten(gate.right))
        return emitOpError("reads a slot that nothing has written");
      if (!exists(gate.out) || gate.out < firstInputSlot)
        return emitOpError() << "cannot write slot " << gate.out;
      if (gate.kind == GateKind::And && writer[gate.out] == number)
        return emitOpError("has a run of ANDs that are not independent");
      writer[gate.out] = number;
    }
    for (const Gate &gate : run)
      if (gate.kind == GateKind::And && (writer[gate.left] == number || writer[gate.right] == number))
        return emitOpError("has a run of ANDs that are not independent");
  }
  if (!rest.empty())
    return emitOpError("has runs that do not divide up its gates");
  return llvm::all_of(getOutputs(), isWritten) ? success() : emitOpError("gives a slot that nothing has written");
}

LogicalResult ApplyOp::verifySymbolUses(SymbolTableCollection &symbols) { return verifyKernelUse(*this, symbols); }

LogicalResult MapOp::verifySymbolUses(SymbolTableCollection &symbols) { return verifyKernelUse(*this, symbols); }

LogicalResult MapOp::verify() {
  DenseSet<Value> seen;
  for (Value buffer : getOperands()) {
    if (!buffer.getDefiningOp<memref::AllocOp>() || !seen.insert(buffer).second)
      return emitOpError("takes distinct allocations");
    if (quat::bufferType(buffer).getShape() != quat::bufferType(getOperand(0)).getShape())
      return emitOpError("takes buffers of one length");
  }
  return getOutputs().empty() ? emitOpError("gives nothing") : success();
}

LogicalResult ReceiveOp::verify() {
  if (getParty() >= quat::partiesOf((*this)->getParentOfType<ModuleOp>()).size())
    return emitOpError("names no party of the module");
  return success();
}

LogicalResult VerdictOp::verify() {
  return numberType(getValid().getType()).getWidth() == 1 ? success() : emitOpError("takes one wire");
}

} // namespace quatrain::boolean

#include <dialects/boolean/boolean_dialect.cpp.inc>
#define GET_TYPEDEF_CLASSES
#include <dialects/boolean/boolean_types.cpp.inc>
using namespace quatrain::boolean;
#define GET_OP_CLASSES
#include <dialects/boolean/boolean_ops.cpp.inc>

void BooleanDialect::initialize() {
  addTypes<WordType>();
  addOperations<
#define GET_OP_LIST
#include <dialects/boolean/boolean_ops.cpp.inc>
      >();
}
