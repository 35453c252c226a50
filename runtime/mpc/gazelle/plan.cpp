#include "runtime/mpc/gazelle/plan.h"

#include "model/he/costs.h"
#include "runtime/crypto/garbling/circuit.h"
#include "runtime/mpc/yao/party.h"
#include "runtime/vm/file.h"
#include "runtime/vm/tally.h"

namespace quatrain::gazelle {
namespace {

void require(bool holds) {
  if (!holds)
    refuseMalformed("its schedule does not match its circuit");
}

bool isAlike(const vm::Port &a, const vm::Port &b) {
  return a.party == b.party && a.type == b.type && a.count == b.count;
}

} // namespace

Plan::Plan(const vm::Program &program)
    : program(program), payload(loadPayload(program)), client(int32_t(payload.client)), server(1 - client) {
  require(program.parties.size() == 2 && program.locals.size() == 2);
  if (!payload.homomorphic)
    return;
  homomorphic = std::make_unique<he::Plan>(std::move(payload.homomorphic->schedule));
  holders = std::make_unique<vm::Program>(vm::load(payload.homomorphic->holders));
  rounds = payload.homomorphic->rounds;
  released = payload.homomorphic->released;
  const he::Schedule &schedule = homomorphic->schedule;
  modulus = he::Modulus(schedule.parameters.plain[0]);
  residueBytes = (modulus.bits + 7) / 8;

  size_t values = homomorphic->order.stageOfValue.size();
  require(schedule.parameters.plain.size() == 1 && holders->locals.size() == 2 &&
          std::ranges::equal(holders->inputs, program.inputs, isAlike) &&
          std::ranges::is_sorted(schedule.layers, {}, &he::Layer::stage) &&
          std::ranges::is_sorted(rounds, {}, &Round::stage) &&
          std::ranges::all_of(released, [&](uint32_t value) { return value < values; }));
  for (const Round &round : rounds)
    require(round.stage < schedule.stageCount && !round.taken.empty() &&
            std::ranges::all_of(round.taken, [&](Taken taken) { return taken.value < values; }));
}

Wires countWires(const Plan &plan) {
  const vm::Program &program = plan.program;
  Wires wires;
  auto reveal = [&](int32_t party, uint64_t bits) {
    wires.toClient += party != plan.server ? bits : 0;
    wires.toServer += party != plan.client ? bits : 0;
  };
  for (auto [function, instruction, times] : vm::tally(program)) {
    auto bitsOf = [&](const std::vector<uint32_t> &registers) {
      return times * function->registers[registers[0]].type.bits;
    };
    bool isClients = int32_t(instruction->index) == plan.client;
    if (instruction->opcode == vm::Opcode::Apply) {
      wires.ands += times * garbling::countGates(program.kernels[instruction->index], vm::GateKind::And);
      wires.xors += times * garbling::countGates(program.kernels[instruction->index], vm::GateKind::Xor);
    } else if (instruction->opcode == vm::Opcode::Receive) {
      (isClients ? wires.clientBits : wires.serverBits) += bitsOf(instruction->results);
    } else if (instruction->opcode == vm::Opcode::Release) {
      wires.releasedBits += bitsOf(instruction->operands);
    } else if (instruction->opcode == vm::Opcode::Output) {
      const vm::Port &port = program.outputs[instruction->index];
      reveal(port.party, times * port.count * port.type.bits);
    } else if (instruction->opcode == vm::Opcode::Verdict) {
      reveal(vm::everyone, times);
    }
    // So that no size overflows.
    if (constexpr uint64_t most = 1ULL << 38;
        instruction->opcode == vm::Opcode::Receive && std::max({times, wires.clientBits, wires.serverBits}) > most)
      throw Refused("the program takes more input bits than `gazelle` can transfer");
  }
  for (const Round &round : plan.rounds)
    for (Taken taken : round.taken)
      wires.shareBits += taken.bits + 1;
  return wires;
}

uint64_t tapeBytes(const Plan &plan, const Wires &wires) {
  return wires.ands * garbling::tableSize + wires.releasedBits * plan.residueBytes + wires.toClient;
}

uint64_t memoryOf(const Plan &plan) {
  Wires wires = countWires(plan);
  uint64_t tape = tapeBytes(plan, wires);
  return yao::Party::memory(plan.program) + (tape <= longestStoredTape ? tape : 0) +
         3 * sizeof(Block) * (wires.clientBits + wires.serverBits + wires.shareBits) +
         (plan.homomorphic ? he::serverMemory(plan.homomorphic->schedule) : 0);
}

} // namespace quatrain::gazelle
