#include "runtime/mpc/yao/yao.h"

#include "model/encoding.h"
#include "runtime/mpc/yao/party.h"
#include "runtime/session/session.h"
#include "runtime/vm/secrecy.h"
#include "runtime/vm/tally.h"

namespace quatrain::yao {
namespace {

/// Two hashes a bit to the evaluator, and one label a bit to the garbler.
uint64_t revelationBytes(int32_t recipient, uint64_t bits) {
  return bits * sizeof(Block) * ((recipient != garblerParty ? 2 : 0) + (recipient != evaluatorParty ? 1 : 0));
}

class Yao final : public InteractiveProtocol {
public:
  void check(const vm::Program &program) const override {
    if (program.parties.size() != 2 || program.locals.size() != 2)
      refuseMalformed("a `yao` program does not have two parties");
  }

  Cost cost(const vm::Program &program) const override {
    Cost cost;
    uint64_t ands = 0, xors = 0, transfers = 0, revealed = 0;
    for (auto [function, instruction, times] : vm::tally(program)) {
      if (instruction->opcode == vm::Opcode::Apply) {
        ands += times * garbling::countGates(program.kernels[instruction->index], vm::GateKind::And);
        xors += times * garbling::countGates(program.kernels[instruction->index], vm::GateKind::Xor);
        for (vm::SiteCost share : instruction->costs)
          if (times > 0 && share.andGates > 0)
            cost.bySite[share.site] += times * share.andGates;
      } else if (instruction->opcode == vm::Opcode::Receive && instruction->index == evaluatorParty) {
        transfers += times * function->registers[instruction->results[0]].type.bits;
      } else if (instruction->opcode == vm::Opcode::Output) {
        const vm::Port &port = program.outputs[instruction->index];
        revealed += times * revelationBytes(port.party, port.count * port.type.bits);
      } else if (instruction->opcode == vm::Opcode::Verdict) {
        revealed += times * revelationBytes(vm::everyone, 1);
      }
    }
    // The seed of the hash, the count of transfers, and an acknowledgement each way.
    constexpr uint64_t fixedPerRun = sizeof(Block) + sizeof(uint64_t) + 2 * sizeof(acknowledgement);
    uint64_t bytes = Session::overhead(program) + ot::baseTraffic + fixedPerRun + ands * garbling::tableSize +
                     ot::traffic(ot::Adversary::SemiHonest, transfers) + transfers * sizeof(Block) + revealed;
    cost.counts = {{"and_gates", ands}, {"xor_gates", xors}, {"bytes", bytes}};
    if (uint64_t words = vm::scannedWords(program))
      cost.counts["scanned_words"] = words;
    return cost;
  }

  uint64_t memory(const vm::Program &program) const override { return Party::memory(program); }

  std::unique_ptr<Role> join(const Executable &executable, link::Mesh &mesh, const Digest &sessionId) const override {
    const vm::Program &program = executable.program;
    return (mesh.self() == garblerParty ? makeGarbler : makeEvaluator)(program, mesh.onlyLink(), sessionId);
  }
};

} // namespace

const InteractiveProtocol &protocol() {
  static const Yao instance;
  return instance;
}

} // namespace quatrain::yao
