#include "backends/ginger/ginger.h"

#include "backends/constraints/fold_linear.h"
#include "backends/constraints/tracer.h"
#include "backends/ginger/tensor_rows.h"
#include "dialects/quat/options.h"
#include "dialects/quat/quat.h"

#include <llvm/ADT/TypeSwitch.h>

using namespace mlir;

namespace quatrain {
namespace {

using namespace constraints;
using ginger::Encoding;
using ginger::limbBits;

uint64_t soundnessOf(ModuleOp module) { return integerOption(module, "statistical_security", 40); }

/// Each element of each port is a wire, or a wire for each of its limbs. The verifier makes them from numbers that it
/// has checked, so an input costs no constraint.
class OpenStatement final : public Statement {
public:
  OpenStatement(ModuleOp module, const vm::Program &program, uint64_t limit)
      : program(program), wanted(stringOption(module, "encoding", "auto")), keepsRows(keepsTracedRows(module)),
        limit(std::min(limit, ginger::longestVector)) {
    layout.soundnessBits = soundnessOf(module);
  }

  void begin(Forms &forms) override { forms.wantsFewFactors = wanted != "linear"; }

  Number *trustedInput(Numbers &numbers, uint32_t port, uint64_t element, const Range &range) override {
    Input &input = inputs[port];
    input.hasLimbs = !isWhole(numbers, program.inputs[port], range);
    uint32_t count = ginger::wiresPerElement(program.inputs[port], input.hasLimbs);
    std::vector<Number *> limbs;
    for (unsigned shift = 0; limbs.size() < count; shift += limbBits) {
      bool isTop = limbs.size() + 1 == count;
      uint32_t variable = numbers.forms.hint(StepKind::InputLimb, {port, element, shift, isTop ? 0 : limbBits}, {});
      input.variables.push_back(variable);
      Range own =
          isTop ? Range{range.least >> shift, range.greatest >> shift} : Range{0, quat::powerOfTwo(limbBits) - 1};
      limbs.push_back(numbers.fromForm(numbers.forms.variable(variable), own));
    }
    if (!input.hasLimbs)
      return limbs[0];
    return range.isSingle() ? numbers.constant(range.least) : numbers.fromLimbs(std::move(limbs), range);
  }

  uint64_t finish(Numbers &numbers, const PublicValues &values, vm::Program &built) override {
    Shape shape{numbers.prime()};
    std::vector<uint32_t> variables = {0};
    for (auto [index, port] : llvm::enumerate(program.outputs)) {
      auto found = values.outputs.find(index);
      addOutput(numbers, port, found == values.outputs.end() ? std::vector<Number *>() : found->second, variables);
    }
    shape.publicOutputs = variables.size() - 1;
    for (uint32_t port = 0; port < program.inputs.size(); ++port) {
      layout.hasLimbs.push_back(inputs[port].hasLimbs);
      llvm::append_range(variables, inputs[port].variables);
    }
    shape.publicInputs = variables.size() - 1 - shape.publicOutputs;

    Wiring wiring = encode(numbers.forms, variables);
    std::string system = writeSystem(numbers.forms, wiring, shape, built);
    if (layout.encoding == Encoding::Linear)
      requireLength(shape.wires - variables.size() + std::bit_ceil(uint64_t{shape.constraints}), ginger::longestVector);
    built.payload = layout.withSystem(system);
    return shape.constraints;
  }

private:
  struct Input {
    bool hasLimbs = false;
    std::vector<uint32_t> variables;
  };

  /// Whether the verifier can tell the numbers of the range by their residues, knowing only the port's signedness.
  static bool isWhole(const Numbers &numbers, const vm::Port &port, const Range &range) {
    Integer half = numbers.prime() / 2;
    return (port.type.isSigned ? Range{-half, half} : Range{0, 2 * half}).contains(range);
  }

  static void requireLength(uint64_t length, uint64_t most) {
    if (length > most)
      throw PastLimit{"the proof vector has " + std::to_string(length) + " entries, which is"};
  }

  void addOutput(Numbers &numbers, const vm::Port &port, ArrayRef<Number *> elements,
                 std::vector<uint32_t> &variables) {
    bool hasLimbs = !llvm::all_of(elements, [&](Number *element) { return isWhole(numbers, port, element->range); });
    layout.hasLimbs.push_back(hasLimbs);
    uint32_t count = ginger::wiresPerElement(port, hasLimbs);
    for (Number *element : elements)
      for (size_t limb = 0; limb < count; ++limb) {
        bool isSigned = port.type.isSigned && limb + 1 == count;
        Number *part =
            hasLimbs ? numbers.fromBits(numbers.bitsOf(element).slice(limb * limbBits, limbBits, isSigned)) : element;
        variables.push_back(numbers.forms.define({}, {}, numbers.forms.flatten(numbers.formOf(part))));
      }
  }

  Wiring encode(Forms &forms, ArrayRef<uint32_t> publicVariables) {
    if (keepsRows)
      return {forms.variableCount, publicVariables};
    if (wanted != "linear") {
      ginger::TensorRows tensor(forms, publicVariables);
      if (wanted == "quadratic" || (tensor.isCheaperThanLinear() && tensor.length() <= limit)) {
        requireLength(tensor.length(), limit);
        layout.encoding = Encoding::Quadratic;
        return tensor.rewrite(layout.blocks);
      }
    }
    foldLinear(forms.rows, forms.field, forms.variableCount, publicVariables);
    return {forms.variableCount, publicVariables};
  }

  const vm::Program &program;
  std::string wanted;
  bool keepsRows;
  uint64_t limit;
  ginger::Layout layout;
  std::map<uint32_t, Input> inputs;
};

class Ginger : public Backend {
  StringRef name() const override { return "ginger"; }

  Refusals admit(ModuleOp module) const override {
    auto refuse = [&](Location location, const char *message) {
      return refusalAt(location, Refusal::Kind::Unsupported, message);
    };
    if (quat::modulusOf(&module.front()) != Integer(ginger::primeDigits, 16))
      return {refuse(module.getLoc(), "`ginger` works on the curve bn254 only")};
    if (soundnessOf(module) == 0 || soundnessOf(module) > ginger::mostSoundnessBits)
      return {refuse(module.getLoc(), "`ginger` takes a statistical security of 1 to 128 bits")};
    Refusals refusals;
    auto admitPort = [&](auto port) {
      if (port.getParty() != quat::everyone)
        refusals.push_back(refuse(port.getLoc(), "under `ginger` inputs are `from all`, and outputs `to all`"));
    };
    module.walk([&](Operation *op) { TypeSwitch<Operation *>(op).Case<quat::InputOp, quat::OutputOp>(admitPort); });
    return refusals;
  }

  void addPasses(OpPassManager &passes, bool optimize) const override { addTracePasses(passes, optimize); }

  Refusals generate(ModuleOp module, const Compilation &compilation, vm::Program &program) const override {
    OpenStatement statement(module, program, compilation.limits().constraints);
    Refusals refusals = trace(module, *this, compilation, statement, program);
    program.parties = {"verifier", "prover"};
    return refusals;
  }
};

} // namespace

const Backend &gingerBackend() {
  static const Ginger backend;
  return backend;
}

} // namespace quatrain
