// The back end for verified outsourcing.
#include "backends/backend.h"
#include "dialects/quat/options.h"
#include "passes/constraint/passes.h"
#include "passes/constraint/payload.h"

#include <llvm/ADT/TypeSwitch.h>

using namespace mlir;

namespace quatrain {
namespace {

uint64_t soundnessOf(ModuleOp module) { return integerOption(module, "statistical_security", 40); }

class Ginger : public Backend {
  StringRef name() const override { return "ginger"; }

  LogicalResult admit(ModuleOp module) const override {
    if (quat::modulusOf(&module.front()) != quat::Integer(ginger::primeDigits, 16))
      return emitRefusal(module.getLoc()) << "`ginger` works on the curve bn254 only";
    if (soundnessOf(module) == 0 || soundnessOf(module) > ginger::mostSoundnessBits)
      return emitRefusal(module.getLoc()) << "`ginger` takes a statistical security of 1 to 128 bits";
    LogicalResult result = success();
    auto admitPort = [&](auto port) {
      if (port.getParty() != quat::everyone)
        result = emitRefusal(port.getLoc()) << "under `ginger` inputs are `from all`, and outputs `to all`";
    };
    module.walk([&](Operation *op) { TypeSwitch<Operation *>(op).Case<quat::InputOp, quat::OutputOp>(admitPort); });
    return result;
  }

  void addPasses(OpPassManager &passes, bool optimize) const override {
    addRankOnePasses(passes, optimize, {.openStatement = true});
    passes.addPass(createTileProducts());
    passes.addPass(createFoldLinear());
  }

  void generate(ModuleOp module, const Compilation &compilation, vm::Program &program) const override {
    emitInTheClear(module, compilation, program);
    Builder builder(module);
    module->setAttr(outputTypesAttribute,
                    builder.getTypeArrayAttr(llvm::map_to_vector(program.outputs, [&](const vm::Port &port) {
                      return Type(builder.getIntegerType(port.type.bits, port.type.isSigned));
                    })));
    compilation.lower(module, *this);

    constraint::SystemOp system = constraints::systemOf(module);
    auto [bytes, header, blocks] = constraints::writeSystem(system, program);
    uint64_t privateWires = header.wires - 1 - header.publicOutputs - header.publicInputs;
    if (!system.getTiled())
      constraints::requireLength(system, privateWires + std::bit_ceil(uint64_t{header.constraints}),
                                 ginger::longestVector);
    ginger::Layout layout{system.getTiled() ? ginger::Encoding::Quadratic : ginger::Encoding::Linear,
                          uint32_t(soundnessOf(module)),
                          std::vector<bool>(program.outputs.size() + program.inputs.size()), std::move(blocks)};
    for (int32_t port : system.getLimbOutputs().value_or(ArrayRef<int32_t>()))
      layout.hasLimbs[port] = true;
    for (int32_t port : system.getLimbInputs().value_or(ArrayRef<int32_t>()))
      layout.hasLimbs[program.outputs.size() + port] = true;
    program.payload = layout.withSystem(bytes);
    program.parties = {"verifier", "prover"};
  }
};

} // namespace

const Backend &gingerBackend = Ginger();

} // namespace quatrain
