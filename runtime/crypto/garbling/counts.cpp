#include "runtime/crypto/garbling/counts.h"

#include "runtime/crypto/garbling/circuit.h"
#include "runtime/vm/tally.h"

namespace quatrain::garbling {

Counts::Counts(const vm::Program &program) {
  auto reveal = [&](int32_t recipient, uint64_t bits) {
    for (int32_t party : {0, 1})
      seenBits[party] += recipient == party || recipient == vm::everyone ? bits : 0;
  };
  for (auto [function, instruction, times] : vm::tally(program)) {
    auto bitsOf = [&](const std::vector<uint32_t> &registers) {
      return __uint128_t{times} * function->registers[registers[0]].type.bits;
    };
    if (instruction->opcode == vm::Opcode::Apply) {
      ands += times * countGates(program.kernels[instruction->index], vm::GateKind::And);
      xors += times * countGates(program.kernels[instruction->index], vm::GateKind::Xor);
      for (vm::SiteCost share : instruction->costs)
        if (times > 0 && share.andGates > 0)
          andsBySite[share.site] += times * share.andGates;
    } else if (instruction->opcode == vm::Opcode::Receive) {
      uint64_t &fed = fedBits[instruction->index];
      fed = std::min<__uint128_t>(fed + bitsOf(instruction->results), UINT64_MAX);
    } else if (instruction->opcode == vm::Opcode::Release) {
      releasedBits += bitsOf(instruction->operands);
    } else if (instruction->opcode == vm::Opcode::Output) {
      const vm::Port &port = program.outputs[instruction->index];
      reveal(port.party, times * port.count * port.type.bits);
    } else if (instruction->opcode == vm::Opcode::Verdict) {
      reveal(vm::everyone, times);
    }
  }
}

} // namespace quatrain::garbling
