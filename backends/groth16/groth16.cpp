// Rank-1 constraints for a Groth16 proof.
#include "backends/plain/plain.h"
#include "passes/constraint/passes.h"
#include "passes/constraint/payload.h"

#include <llvm/ADT/TypeSwitch.h>

using namespace mlir;

namespace quatrain {
namespace {

class Groth16 : public Backend {
  StringRef name() const override { return "groth16"; }

  Refusals admit(ModuleOp module) const override {
    // The gadgets need room for a few bits of carry.
    if (auto prime = quat::modulusOf(&module.front());
        !prime || *prime < 256 || !mpz_probab_prime_p(prime->get_mpz_t(), 16))
      return {refusalAt(module.getLoc(), Refusal::Kind::Malformed, "`quat.modulus` must be a prime above 256")};
    Refusals refusals;
    int32_t prover = quat::everyone;
    auto admitPort = [&](auto port) {
      if (prover == quat::everyone)
        prover = port.getParty();
      if (port.getParty() != quat::everyone && port.getParty() != prover)
        refusals.push_back(refusalAt(port.getLoc(), Refusal::Kind::Unsupported,
                                     "under `groth16` only the prover has inputs and outputs of its own"));
    };
    module.walk([&](Operation *op) { TypeSwitch<Operation *>(op).Case<quat::InputOp, quat::OutputOp>(admitPort); });
    return refusals;
  }

  void addPasses(OpPassManager &passes, bool optimize) const override {
    addRankOnePasses(passes, optimize, {});
    passes.addPass(createFoldLinear());
  }

  Refusals generate(ModuleOp module, const Compilation &compilation, vm::Program &program) const override {
    emitInTheClear(module, compilation, program);
    compilation.lower(module, *this);
    program.payload = constraints::writeSystem(constraints::systemOf(module), program).bytes;
    return {};
  }
};

} // namespace

const Backend &groth16Backend() {
  static const Groth16 backend;
  return backend;
}

} // namespace quatrain
