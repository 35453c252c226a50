#include "backends/constraints/statement.h"

#include "backends/constraints/fold_linear.h"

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

Form formOf(const Element &element, const PublicValues &values, Numbers &numbers) {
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
      return numbers.formOf(high);
    return numbers.formOf(numbers.fromBits(numbers.bitsOf(high).slice(0, statementLimbBits, false)));
  }
  if (element.isInput && !isPacked && !numbers.fitsField(items[0]->range))
    throw Refused("the statement holds in one element an input that is wider than the field");
  Form total = Forms::zero;
  for (auto [position, item] : llvm::enumerate(items))
    total = numbers.forms.add(total, numbers.formOf(item),
                              quat::powerOfTwo(position * (element.kind == Element::Bytes ? 8 : 1)));
  return total;
}

} // namespace

uint64_t PackedStatement::finish(Numbers &numbers, const PublicValues &values, vm::Program &program) {
  Forms &forms = numbers.forms;
  Shape shape{numbers.prime()};
  std::vector<uint32_t> variables = {0};
  for (const Element &element : layoutOf(module, values)) {
    if (!element.isInput && shape.publicInputs > 0)
      throw Refused("the statement has an output after an input");
    ++(element.isInput ? shape.publicInputs : shape.publicOutputs);
    variables.push_back(forms.define({}, {}, forms.flatten(formOf(element, values, numbers))));
  }
  if (!keepsTracedRows(module))
    foldLinear(forms.rows, forms.field, forms.variableCount, variables);
  Wiring wiring(forms.variableCount, variables);
  program.payload = writeSystem(forms, wiring, shape, program);
  return shape.constraints;
}

Wiring::Wiring(uint32_t variableCount, llvm::ArrayRef<uint32_t> first) : wires(variableCount, noWire) {
  for (uint32_t variable : first)
    wireOf(variable);
}

uint32_t Wiring::wireOf(uint32_t variable) {
  if (variable >= wires.size())
    return variables.size() + (variable - wires.size());
  if (wires[variable] == noWire) {
    wires[variable] = variables.size();
    variables.push_back(variable);
  }
  return wires[variable];
}

std::string writeSystem(Forms &forms, Wiring &wiring, Shape &shape, vm::Program &program) {
  shape.constraints = forms.rows.size();
  program.payloadCosts.resize(program.sites.size());
  for (; !forms.rows.empty(); forms.rows.pop_front()) {
    auto &[constraint, site] = forms.rows.front();
    for (Combination *side : {&constraint.a, &constraint.b, &constraint.c}) {
      for (Term &term : *side)
        term.variable = wiring.wireOf(term.variable);
      forms.field.normalize(*side);
    }
    forms.writer.addConstraint(constraint);
    ++program.payloadCosts[site];
  }
  shape.wires = wiring.variables.size();
  return forms.writer.finish(shape, wiring.variables);
}

} // namespace quatrain::constraints
