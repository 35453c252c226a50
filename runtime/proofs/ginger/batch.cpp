#include "runtime/proofs/ginger/batch.h"

#include "runtime/vm/machine.h"

namespace quatrain::ginger {

Outcome conclude(const Plan &plan, const Batch &inputs, Batch outputs) {
  if (outputs.size() == inputs.size())
    return {std::move(outputs), std::nullopt};
  try {
    vm::PortValues unused = vm::blankOutputs(plan.program, vm::everyone);
    vm::Machine(plan.program, plan.program.main).run({inputs[outputs.size()], unused});
  } catch (const RunFailed &failure) {
    return {std::move(outputs), failure.site};
  }
  throw BadProof("the prover says that instance " + std::to_string(outputs.size() + 1) + " fails, and it does not");
}

Traffic::Traffic(const Plan &plan)
    : shared(sizeof(Seed) + plan.proofLength() * (2 * sizeof(Affine) + sizeof(Fr))),
      perInstance(vm::portBytes(plan.program) + 2 * sizeof(Affine) + (plan.answerCount() + 1) * sizeof(Fr)) {}

void Traffic::record(Stats &stats, uint64_t total) const {
  stats.bytes["setup"] += std::min(shared, total);
  stats.bytes["prove"] += total - std::min(shared, total);
}

} // namespace quatrain::ginger
