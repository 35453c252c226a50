// Rank-1 constraints for a Groth16 proof.
#include "backends/backend.h"
#include "passes/constraint/passes.h"
#include "passes/constraint/payload.h"

#include <llvm/ADT/TypeSwitch.h>

using namespace mlir;

namespace quatrain {
namespace {

class Groth16 : public Backend {
  StringRef name() const override { return "groth16"; }

  LogicalResult admit(ModuleOp module) const override {
    // The gadgets need room for a few bits of carry.
    if (auto prime = quat::modulusOf(&module.front());
        !prime || *prime < 256 || !mpz_probab_prime_p(prime->get_mpz_t(), 16))
      return emitError(module.getLoc(), "`quat.modulus` must be a prime above 256");
    LogicalResult result = success();
    int32_t prover = quat::everyone;
    auto admitPort = [&](auto port) {
      if (prover == quat::everyone)
        prover = port.getParty();
      if (port.getParty() != quat::everyone && port.getParty() != prover)
        result = emitRefusal(port.getLoc()) << "under `groth16` only the prover has inputs and outputs of its own";
    };
    module.walk([&](Operation *op) { TypeSwitch<Operation *>(op).Case<quat::InputOp, quat::OutputOp>(admitPort); });
    return result;
  }

  void addPasses(OpPassManager &passes, bool optimize) const override {
    addRankOnePasses(passes, optimize, {});
    passes.addPass(createFoldLinear());
  }

  void generate(ModuleOp module, const Compilation &compilation, vm::Program &program) const override {
    emitInTheClear(module, compilation, program);
    compilation.lower(module, *this);
    program.payload = constraints::writeSystem(constraints::systemOf(module), program).bytes;
  }
};

} // namespace

const Backend &groth16Backend = Groth16();

} // namespace quatrain
