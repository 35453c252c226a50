#include "passes/constraint/gadgets/statement.h"

#include "model/payloads/ginger.h"

namespace quatrain::constraints {
namespace {

constexpr unsigned statementLimbBits = 128;

/// Five numbers of `quat.statement`, as docs/internals/quat-dialect.md gives them.
struct Element {
  enum Kind : int64_t { Whole, Bytes, Truths, Limb, TopLimb };
  int64_t isInput, port, first, kind, count;
};

std::vector<Element> layoutOf(mlir::ModuleOp module, const PublicValues &values) {
  std::vector<Element> layout;
  if (auto given = module->getAttrOfType<mlir::DenseI64ArrayAttr>("quat.statement")) {
    for (auto rest = given.asArrayRef(); rest.size() >= 5; rest = rest.drop_front(5))
      layout.push_back({rest[0], rest[1], rest[2], rest[3], rest[4]});
    return layout;
  }
  for (bool isInput : {false, true})
    for (const auto &[port, elements] : isInput ? values.inputs : values.outputs)
      for (int64_t index = 0; index < std::ssize(elements); ++index)
        layout.push_back({isInput, port, index, Element::Whole, 1});
  return layout;
}

FieldExpr exprOf(const Element &element, const PublicValues &values, Numbers &numbers) {
  const auto &ports = element.isInput ? values.inputs : values.outputs;
  auto port = ports.find(element.port);
  bool isPacked = element.kind == Element::Bytes || element.kind == Element::Truths;
  int64_t count = isPacked ? element.count : 1;
  if (port == ports.end() || element.first < 0 || element.count < 0 || count > std::ssize(port->second) - element.first)
    throw Refused("the statement names an element that is not public");
  auto items = llvm::ArrayRef(port->second).slice(element.first, count);

  if (element.kind == Element::Limb || element.kind == Element::TopLimb) {
    Number *high = numbers.shiftRight(items[0], statementLimbBits * element.count);
    if (element.kind == Element::TopLimb)
      return numbers.exprOf(high);
    return numbers.exprOf(numbers.fromBits(numbers.bitsOf(high).slice(0, statementLimbBits, false)));
  }
  if (element.isInput && !isPacked && !numbers.fitsField(items[0]->range))
    throw Refused("the statement holds in one element an input that is wider than the field");
  FieldExpr total = FieldExprs::zero;
  for (auto [position, item] : llvm::enumerate(items))
    total = numbers.exprs.add(total, numbers.exprOf(item),
                              quat::powerOfTwo(position * (element.kind == Element::Bytes ? 8 : 1)));
  return total;
}

/// Whether the verifier can tell the numbers of the range by their residues, knowing only the port's signedness.
bool isWhole(const Numbers &numbers, const vm::Port &port, const Range &range) {
  Integer half = numbers.prime() / 2;
  return (port.type.isSigned ? Range{-half, half} : Range{0, 2 * half}).contains(range);
}

vm::Port portOf(const Range &range) { return {.type = {range.width(), range.isSigned()}}; }

uint32_t wireFor(FieldExpr value, Numbers &numbers) {
  return numbers.exprs.table.define({}, {}, numbers.exprs.flatten(value));
}

} // namespace

void packStatement(mlir::ModuleOp module, const PublicValues &values, Numbers &numbers) {
  Table &table = numbers.exprs.table;
  for (const Element &element : layoutOf(module, values)) {
    if (!element.isInput && !table.inputs.empty())
      throw Refused("the statement has an output after an input");
    (element.isInput ? table.inputs : table.outputs).push_back(wireFor(exprOf(element, values, numbers), numbers));
  }
}

Number *OpenStatement::input(uint32_t port, uint64_t element, const Range &range) {
  using ginger::limbBits;
  bool hasLimbs = !isWhole(numbers, portOf(range), range);
  if (hasLimbs && element == 0)
    limbInputs.push_back(port);
  uint32_t count = ginger::wiresPerElement(portOf(range), hasLimbs);
  std::vector<Number *> limbs;
  for (unsigned shift = 0; limbs.size() < count; shift += limbBits) {
    bool isTop = limbs.size() + 1 == count;
    uint32_t variable = table.hint(StepKind::InputLimb, {port, element, shift, isTop ? 0 : limbBits}, {});
    table.inputs.push_back(variable);
    Range own = isTop ? Range{range.least >> shift, range.greatest >> shift} : Range{0, quat::powerOfTwo(limbBits) - 1};
    limbs.push_back(numbers.fromExpr(numbers.exprs.variable(variable), own));
  }
  if (!hasLimbs)
    return limbs[0];
  return range.isSingle() ? numbers.constant(range.least) : numbers.fromLimbs(std::move(limbs), range);
}

void OpenStatement::output(uint32_t index, llvm::ArrayRef<Number *> elements, mlir::IntegerType type) {
  using ginger::limbBits;
  vm::Port port = portOf(type ? Range::of(type) : hullOf(elements));
  bool hasLimbs = !llvm::all_of(elements, [&](Number *element) { return isWhole(numbers, port, element->range); });
  if (hasLimbs)
    limbOutputs.push_back(index);
  uint32_t count = ginger::wiresPerElement(port, hasLimbs);
  for (Number *element : elements)
    for (size_t limb = 0; limb < count; ++limb) {
      bool isSigned = port.type.isSigned && limb + 1 == count;
      Number *part =
          hasLimbs ? numbers.fromBits(numbers.bitsOf(element).slice(limb * limbBits, limbBits, isSigned)) : element;
      table.outputs.push_back(wireFor(numbers.exprOf(part), numbers));
    }
}

} // namespace quatrain::constraints
