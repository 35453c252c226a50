#include "runtime/mpc/kss/layout.h"

#include "model/encoding.h"
#include "model/memory.h"
#include "runtime/crypto/garbling/circuit.h"
#include "runtime/vm/tally.h"

namespace quatrain::kss {

Layout::Layout(const vm::Program &program)
    : Parameters(decode(program.payload)), kernelRuns(program.kernels.size()), outputs(program.outputs.size() + 1) {
  auto give = [&](size_t index, int32_t recipient, uint64_t count, uint64_t times) {
    if (times > 1 || outputs[index])
      refuseMalformed("the program gives an output, or its verdict, twice");
    outputs[index] = {recipient, std::exchange(outputBits, outputBits + count), count};
  };
  for (auto [function, instruction, times] : vm::tally(program)) {
    if (times == 0)
      continue;
    if (instruction->opcode == vm::Opcode::Apply) {
      kernelRuns[instruction->index] += times;
      andGates += times * garbling::countGates(program.kernels[instruction->index], vm::GateKind::And);
    } else if (instruction->opcode == vm::Opcode::Receive) {
      uint64_t &bits = fedBits[instruction->index];
      // So that no size below overflows.
      if (constexpr uint64_t most = 1ULL << 38;
          times > most || (bits += times * function->registers[instruction->results[0]].type.bits) > most)
        throw Refused("the program takes more input bits than `kss` can commit to");
    } else if (instruction->opcode == vm::Opcode::Output) {
      const vm::Port &port = program.outputs[instruction->index];
      give(instruction->index, port.party, port.count * port.type.bits, times);
    } else if (instruction->opcode == vm::Opcode::Verdict) {
      give(program.outputs.size(), vm::everyone, 1, times);
    }
  }

  requireMemory(outputBits * 2 * sizeof(uint64_t));
  for (const std::optional<Output> &output : outputs)
    for (uint64_t bit = 0; output && output->recipient != evaluatorParty && bit < output->count; ++bit) {
      claimedBits.push_back(output->first + bit);
      if (output->recipient == generatorParty)
        paddedBits.push_back(output->first + bit);
    }
}

} // namespace quatrain::kss
