#include "runtime/mpc/kss/party.h"

#include "model/encoding.h"
#include "runtime/core/taint.h"
#include "runtime/crypto/prg.h"

#include <algorithm>

namespace quatrain::kss {

Party::Party(const vm::Program &program, int32_t party, link::Link &link, const Digest &linkId, Deviation deviation)
    : layout(program), link(link), ranks(cluster::partyChannel + party), stream(program, layout), program(program),
      party(party), linkId(linkId), deviation(std::move(deviation)), localMachine(program, program.locals[party]) {
  compareRanks();
}

void Party::compareRanks() {
  link.sendValue(ranks.size());
  link.sendValue(ranks.rank());
  link.flush();
  auto size = link.receiveValue<uint32_t>(), rank = link.receiveValue<uint32_t>();
  if (size != ranks.size())
    throw Refused("`kss` needs as many ranks on both sides: there are " + std::to_string(ranks.size()) + " here and " +
                  std::to_string(size) + " there");
  if (rank != ranks.rank())
    throw Refused("rank " + std::to_string(ranks.rank()) + " has reached the peer's rank " + std::to_string(rank));
}

vm::PortValues Party::run(const vm::PortValues &values) {
  inputs = &values;
  outputs = vm::blankOutputs(program, party);
  Blocks ids{loadBlock(sha256({"quatrain kss run", bytesOf(linkId), bytesOf(runs)}).data())};
  ++runs;
  broadcast(ids, 1);
  runId = ids[0];
  Batch::Common common{layout, runId, link, deviation};
  step("stream", [&] { stream.begin(common, threads, plannedCopies()); });

  Bits bits;
  try {
    bits = play(feed(values));
  } catch (const BadPeer &) {
    record.bar();
    throw;
  }
  broadcast(bits, layout.outputBits);
  gatherTraffic();
  if (const std::optional<Layout::Output> &verdict = layout.outputs.back();
      verdict && !madePublic(bits[verdict->first]))
    throw RunFailed();
  for (size_t port = 0; port < outputs.size(); ++port)
    if (const std::optional<Layout::Output> &place = layout.outputs[port]; place && outputs[port])
      vm::packBits(std::span(bits).subspan(place->first), program.outputs[port].type, *outputs[port]);
  return std::move(outputs);
}

Bits Party::feed(const vm::PortValues &values) {
  vm::FedBits fed;
  localMachine.run({values, outputs, &fed});
  if (fed.size() < layout.fedBits[party])
    refuseMalformed("the program takes more bits than a party feeds");
  Bits bits(layout.fedBits[party]);
  for (size_t index = 0; index < bits.size(); ++index)
    bits[index] = fed[index];
  return bits;
}

void Party::step(const char *name, const std::function<void()> &work) {
  Clock::time_point start = Clock::now();
  uint64_t before = link.traffic();
  work();
  measured.stepSeconds[name] += Seconds(Clock::now() - start).count();
  measured.stepBytes[name] += link.traffic() - before;
}

void Party::gatherTraffic() {
  // Only the stream uses the other ranks' links.
  std::vector<std::string> parts = ranks.gather(bytesOf(measured.stepBytes["stream"]));
  for (size_t rank = 1; rank < parts.size(); ++rank) {
    uint64_t bytes = 0;
    parts[rank].copy(reinterpret_cast<char *>(&bytes), sizeof(bytes));
    measured.stepBytes["stream"] += bytes;
    measured.bytes["online"] += bytes;
  }
}

void Party::addStats(Stats &stats) {
  auto add = [](auto &total, const auto &more) {
    for (const auto &[name, amount] : more)
      total[name] += amount;
  };
  add(stats.bytes, measured.bytes);
  add(stats.stepSeconds, measured.stepSeconds);
  add(stats.stepBytes, measured.stepBytes);
  measured = {};
}

Block Party::toss() {
  Hasher hasher;
  Block shares[2];
  shares[party] = madePublic(randomValue<Block>());
  auto commitment = [&] { return hasher.of(Purpose::CoinCommitment, runId, 0, shares[generatorParty]); };
  if (party == generatorParty) {
    link.sendValue(commitment());
    shares[evaluatorParty] = link.receiveValue<Block>();
    link.sendValue(shares[party]);
    link.flush();
  } else {
    auto promised = link.receiveValue<Digest>();
    link.sendValue(shares[party]);
    shares[generatorParty] = link.receiveValue<Block>();
    if (commitment() != promised)
      throw BadPeer("the peer has cheated: its coin is not the one that it committed to");
  }
  return hasher.start(Purpose::Coin, runId).add(shares).finishKey();
}

Bits Party::cut(const Block &coin) const {
  Blocks draws(layout.copies);
  Prg(coin).xorInto(draws);
  Bits isEvaluated(layout.copies);
  uint64_t wanted = layout.evaluated;
  for (uint32_t copy = 0; copy < layout.copies; ++copy) {
    // The draw, as a fraction of 128 bits, times the copies that are left.
    __uint128_t left = layout.copies - copy;
    auto place = static_cast<uint64_t>((draws[copy][1] * left + (draws[copy][0] * left >> 64)) >> 64);
    isEvaluated[copy] = (place - wanted) >> 63;
    wanted -= isEvaluated[copy];
  }
  return isEvaluated;
}

Party::Copies Party::shareOf(const Bits &marks, uint8_t wanted) const {
  using garbling::groupLanes;
  Copies all;
  for (uint32_t copy = 0; copy < marks.size(); ++copy)
    if (marks[copy] == wanted)
      all.push_back(copy);
  auto [first, end] = ranks.share((all.size() + groupLanes - 1) / groupLanes);
  auto at = [&](uint64_t group) { return all.data() + std::min(group * groupLanes, all.size()); };
  return {at(first), at(end)};
}

void Party::gatherBytes(const Copies &own, std::span<std::byte> records) const {
  if (ranks.size() == 1)
    return;
  size_t size = records.size() / layout.copies;
  auto recordOf = [&](uint64_t copy) { return reinterpret_cast<char *>(records.data() + copy * size); };
  Encoder message;
  message.list(own, [&](uint32_t copy) {
    message.number(copy);
    message.text({recordOf(copy), size});
  });
  for (std::string &part : ranks.gather(message.bytes)) {
    Decoder decoder(part);
    for (uint64_t count = decoder.number(); count > 0; --count) {
      char *record = recordOf(decoder.number(layout.copies - 1));
      decoder.text().copy(record, size);
    }
    wipe(part.data(), part.size());
  }
  wipe(message.bytes.data(), message.bytes.size());
}

std::vector<Blocks> Party::runCircuit(Batch &batch, LaneMachine &machine, garbling::LaneTask task, Route tables,
                                      std::vector<Copy::Labels> labels) {
  for (size_t lane = 0; lane < labels.size(); ++lane) {
    Blocks &wires = labels[lane].evaluator;
    encoding.value().addMasks<Block>(wires);
    if (deviation) {
      wires.insert(wires.begin(), labels[lane].offset.value);
      batch.deviate(Point::Garbling, lane, wires);
      wires.erase(wires.begin());
    }
  }
  vm::PortValues clearOutputs = vm::blankOutputs(program, party);
  std::vector<Blocks> results = machine.run(batch, {task, tables, labels, *inputs, clearOutputs});
  std::lock_guard lock(outputsMutex);
  outputs = std::move(clearOutputs);
  return results;
}

std::vector<Blocks> Party::garble(Batch &batch, LaneMachine &machine, std::vector<Copy::Labels> labels, Route route) {
  std::vector<Blocks> messages;
  Blocks offsets;
  for (size_t lane = 0; lane < labels.size(); ++lane) {
    messages.push_back(batch.copies[lane].header(labels[lane], inputHash.value()));
    offsets.push_back(labels[lane].offset.value);
  }
  batch.carry(route, Point::Header, messages);
  std::vector<Blocks> results = runCircuit(batch, machine, garbling::LaneTask::Garble, route, std::move(labels));
  for (size_t lane = 0; lane < results.size(); ++lane)
    messages[lane] = batch.copies[lane].trailer(results[lane], offsets[lane]);
  batch.carry(route, Point::Trailer, messages);
  return results;
}

} // namespace quatrain::kss
