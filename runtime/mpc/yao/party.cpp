#include "runtime/mpc/yao/party.h"

#include "model/encoding.h"
#include "runtime/core/taint.h"

namespace quatrain::yao {
namespace {

uint64_t bitCount(const vm::Port &port) { return port.count * port.type.bits; }

} // namespace

Party::Party(const vm::Program &program, int32_t party, link::Link &link)
    : Runner(program.kernels), link(link), program(program), party(party), localMachine(program, program.locals[party]),
      mainMachine(program, program.main, sizeof(Block)), chunk(chunkBits) {}

uint64_t Party::memory(const vm::Program &program) {
  constexpr uint64_t linkAndTransfers = 28 << 20;
  uint64_t bytes = linkAndTransfers + vm::portBytes(program) + Runner::memory(program.kernels) +
                   vm::Machine::memory(program, program.main, sizeof(Block)) +
                   std::max(vm::Machine::memory(program, program.locals[garblerParty]),
                            vm::Machine::memory(program, program.locals[evaluatorParty]));
  for (const vm::Port &port : program.outputs)
    bytes += bitCount(port) * (sizeof(Block) + 1);
  return bytes;
}

vm::PortValues Party::run(const vm::PortValues &inputs) {
  vm::PortValues outputs = vm::blankOutputs(program, party);
  reset();
  localMachine.run({inputs, outputs, &fed});
  begin();
  mainMachine.run({inputs, outputs, nullptr, this});
  while (transferred < transferCount)
    nextChunk();
  conclude(outputs);
  return outputs;
}

void Party::reset() {
  fed = {};
  transferred = 0;
  unusedLabels = {};
  revelations.clear();
  for (const vm::Port &port : program.outputs)
    revelations.push_back({port.party});
  revelations.push_back({vm::everyone});
}

void Party::nextChunk() {
  if (transferred == transferCount) {
    if (party == evaluatorParty)
      refuseMalformed("the program takes more bits than the evaluator feeds");
    // The garbler has only the peer's word for the count. An honest peer needs what is pending to come this far too.
    link.flush();
    throw BadPeer("the peer broke the protocol: it feeds fewer bits than the program takes");
  }
  std::span<Block> labels(chunk.data(), std::min<uint64_t>(chunkBits, transferCount - transferred));
  transferChunk(labels);
  transferred += labels.size();
  unusedLabels = labels;
}

void Party::receive(uint32_t owner, vm::Value result) {
  std::span<Block> labels(static_cast<Block *>(result.data), result.bits);
  if (owner == garblerParty)
    return takeGarblerBits(labels);
  while (!labels.empty()) {
    if (unusedLabels.empty())
      nextChunk();
    size_t count = std::min(labels.size(), unusedLabels.size());
    std::copy_n(unusedLabels.begin(), count, labels.begin());
    labels = labels.subspan(count);
    unusedLabels = unusedLabels.subspan(count);
  }
}

void Party::output(uint32_t port, const void *cells) {
  reveal(revelations[port], {static_cast<const Block *>(cells), bitCount(program.outputs[port])});
}

void Party::verdict(const void *cell) { reveal(revelations.back(), {static_cast<const Block *>(cell), 1}); }

void Party::reveal(Revelation &revelation, std::span<const Block> labels) {
  if (std::exchange(revelation.isGiven, true))
    refuseMalformed("the program gives an output, or its verdict, twice");
  revelation.bits.resize(labels.size());
  if (revelation.reaches(garblerParty))
    revelation.labels.assign(labels.begin(), labels.end());
  if (!revelation.reaches(evaluatorParty))
    return;
  for (size_t first = 0; first < labels.size(); first += revealBits) {
    size_t count = std::min(revealBits, labels.size() - first);
    revealToEvaluator(labels.subspan(first, count), std::span(revelation.bits).subspan(first, count));
  }
}

void Party::conclude(vm::PortValues &outputs) {
  for (Revelation &revelation : revelations)
    revealToGarbler(revelation.labels, revelation.bits);
  // The evaluator answers only once it has checked its own outputs, and keeps them only if the garbler's are good.
  if (party == evaluatorParty)
    link.sendValue(acknowledgement);
  if (link.receiveValue<uint8_t>() != acknowledgement)
    throw BadPeer("the peer broke the protocol: it does not end the run");
  if (party == garblerParty)
    link.sendValue(acknowledgement);
  link.flush();

  if (const Revelation &verdict = revelations.back(); verdict.isGiven && !madePublic(verdict.bits[0]))
    throw RunFailed();
  for (size_t port = 0; port < outputs.size(); ++port)
    if (outputs[port] && revelations[port].isGiven)
      vm::packBits(revelations[port].bits, program.outputs[port].type, *outputs[port]);
}

} // namespace quatrain::yao
