#include "runtime/mpc/gazelle/gazelle.h"

#include "model/he/costs.h"
#include "runtime/mpc/gazelle/party.h"
#include "runtime/vm/blocks.h"

namespace quatrain::gazelle {
namespace {

class Gazelle final : public InteractiveProtocol {
  void check(const vm::Program &program) const override {
    Plan plan(program);
    // The circuit is garbled before any input is known.
    std::vector<bool> reached = vm::reachableFunctions(program, program.main);
    for (size_t index = 0; index < reached.size(); ++index)
      vm::forEachInstruction(program.functions[index].body, [&](const vm::Instruction &instruction) {
        if (reached[index] && instruction.opcode == vm::Opcode::Input)
          refuseMalformed("its circuit reads an input in the clear");
      });
  }

  Cost cost(const vm::Program &program) const override { return costOf(Plan(program)); }
  uint64_t memory(const vm::Program &program) const override { return memoryOf(Plan(program)); }

  std::string describe(const vm::Program &program) const override {
    Plan plan(program);
    return plan.homomorphic ? he::describe(plan.homomorphic->schedule) : "no layer is homomorphic: all is garbled\n";
  }

  std::unique_ptr<Role> join(const Executable &executable, link::Mesh &mesh, const Digest &sessionId) const override {
    const Plan &plan = executable.state<Plan>([&] { return new Plan(executable.program); });
    return (int32_t(mesh.self()) == plan.client ? makeClient : makeServer)(plan, mesh.onlyLink(), sessionId);
  }
};

} // namespace

const InteractiveProtocol &protocol() {
  static const Gazelle instance;
  return instance;
}

} // namespace quatrain::gazelle
