#include "backends/branching/layered.h"

#include "dialects/quat/options.h"
#include "model/cmux/parameters.h"
#include "model/ggh15/parameters.h"
#include "model/vm/integers.h"
#include "passes/branching/passes.h"
#include "passes/branching/stored.h"
#include "passes/quat/passes.h"

using namespace mlir;

namespace quatrain {
using namespace branching;

namespace {

vm::Words wordsOf(const Integer &value, vm::IntType type) {
  vm::Words words(type.words());
  vm::setWords(words, value);
  return words;
}

void addPort(PortOp port, vm::Program &program) {
  quat::Range range{quat::toInteger(port.getLeast()), quat::toInteger(port.getGreatest())};
  vm::IntType type{range.width(), range.isSigned()};
  if (port.getOutput())
    program.outputs.push_back({port.getParty(), type, port.getCount()});
  else
    program.inputs.push_back(
        {port.getParty(), type, port.getCount(), wordsOf(range.least, type), wordsOf(range.greatest, type)});
}

} // namespace

void LayeredBackend::addPasses(OpPassManager &passes, bool optimize) const {
  passes.addPass(createRemoveDead());
  if (optimize)
    passes.addPass(createSimplify());
  // The trace keeps ranges of its own, which hold in arms that are not taken too.
  passes.addPass(createFlattenConditions({.guardNarrowings = false}));
  passes.addPass(createRemoveDead());
  passes.addPass(createTraceRules());
  passes.addPass(createOrderBits());
  passes.addPass(createCutStates({.everyBit = !obfuscates}));
  passes.addPass(createGroupSymbols({.obfuscates = obfuscates}));
}

void LayeredBackend::generate(ModuleOp module, const Compilation &compilation, vm::Program &program) const {
  compilation.lower(module, *this);

  auto stored = partOf<CutsOp>(module);
  Cuts cuts{narrowed(stored.getSteps()), {}};
  for (auto state : stored.getStates().getAsRange<DenseI64ArrayAttr>())
    cuts.states.push_back(narrowed(state));
  LayeredProgram layered = layOut(graphOf(module), cuts);
  layered.fedParty = fedPartyOf(module);
  layered.symbolBits = narrowed(partOf<LayersOp>(module).getSymbolBits());
  layered.width = partOf<LayersOp>(module).getWidth();
  layered.security = obfuscates ? integerOption(module, "security", ggh15::leastSecurity)
                                : integerOption(module, "statistical_security", cmux::defaultStatisticalBits);
  layered.modulus = obfuscates ? 0 : cmux::currentModulus;

  llvm::append_range(program.parties, quat::partiesOf(module));
  for (PortOp port : module.getOps<PortOp>())
    addPort(port, program);
  program.functions.emplace_back();
  program.payload = encode(layered);
  program.estimatedGates = obfuscates ? ggh15::wholeStage : layered.steps.size();
}

} // namespace quatrain
