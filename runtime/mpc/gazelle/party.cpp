#include "runtime/mpc/gazelle/party.h"

#include "runtime/core/taint.h"

namespace quatrain::gazelle {

Party::Party(const Plan &plan, int32_t party, link::Link &link)
    : Runner(plan.program.kernels), plan(plan), party(party), wires(plan),
      isStreamed(tapeBytes(plan, wires) > longestStoredTape), link(link),
      machine(plan.program, plan.program.main, sizeof(Block)) {}

void Party::useThreads(unsigned count) {
  if (std::exchange(threads, count) != count)
    loop = parallelOn(count);
}

ParallelFor Party::parallel() {
  return [this](size_t count, const std::function<void(size_t)> &task) { loop(count, task); };
}

void Party::runCircuit(const Block &hashSeed) {
  startRun(hashSeed);
  revealed.assign(plan.program.outputs.size() + 1, {});
  vm::PortValues none(plan.program.outputs.size());
  machine.run({none, none, nullptr, this});
}

void Party::output(uint32_t index, const void *cells) {
  const vm::Port &port = plan.program.outputs[index];
  reveal({static_cast<const Block *>(cells), port.count * port.type.bits}, port.party, revealed[index]);
}

void Party::verdict(const void *cell) { reveal({static_cast<const Block *>(cell), 1}, vm::everyone, revealed.back()); }

vm::PortValues Party::outputs() const {
  if (!revealed.back().empty() && !madePublic(revealed.back()[0]))
    throw RunFailed();
  vm::PortValues words = vm::blankOutputs(plan.program, party);
  for (size_t port = 0; port < words.size(); ++port)
    if (words[port] && !revealed[port].empty())
      vm::packBits(revealed[port], plan.program.outputs[port].type, *words[port]);
  return words;
}

void Party::restartSchedule(std::vector<he::Values> initial) {
  values = std::move(initial);
  stage = 0;
  layersLeft = plan.homomorphic->schedule.layers;
}

void Party::advanceTo(const Round &round, const std::function<void(std::span<const he::Layer>)> &exchange) {
  while (stage < round.stage) {
    size_t count = std::ranges::upper_bound(layersLeft, stage, {}, &he::Layer::stage) - layersLeft.begin();
    exchange(std::exchange(layersLeft, layersLeft.subspan(count)).first(count));
    values[0].advance(++stage);
  }
}

uint64_t Party::wireForm(uint64_t share, uint32_t bits) const {
  auto centred = uint64_t(plan.modulus.centre(share));
  return (centred & ((uint64_t{1} << bits) - 1)) | centred >> 63 << bits;
}

uint64_t Party::worthOf(uint32_t bit, vm::Value number, bool isSigned) const {
  uint64_t worth = bit < 64 ? plan.modulus.reduce(uint64_t{1} << bit) : plan.modulus.power(2, bit);
  return isSigned && bit + 1 == number.bits ? plan.modulus.negate(worth) : worth;
}

uint64_t Party::residueOf(const Block &hash) const {
  using Wide = he::Modulus::Wide;
  return uint64_t((Wide{hash[1]} * plan.modulus.value + (Wide{hash[0]} * plan.modulus.value >> 64)) >> 64);
}

void Party::expectAcknowledgement() {
  if (link.receiveValue<uint8_t>() != acknowledgement)
    throw BadPeer("the peer broke the protocol: it is out of step");
}

} // namespace quatrain::gazelle
