// The generator garbles every copy from a seed of its own. docs/internals/kss.md describes the steps.
#include "runtime/core/taint.h"
#include "runtime/crypto/ot/random.h"
#include "runtime/mpc/kss/party.h"

#include <algorithm>

namespace quatrain::kss {
namespace {

class Generator final : public Party {
public:
  Generator(const vm::Program &program, link::Link &link, const Digest &linkId, Deviation deviation)
      : Party(program, generatorParty, link, linkId, std::move(deviation)) {
    if (ranks.isLeader())
      transfers.emplace(link, linkId);
  }

private:
  bool savesTraffic() const { return layout.priority == Priority::Traffic; }

  uint64_t plannedCopies() const override {
    return shareSize(layout.copies) + (savesTraffic() ? shareSize(layout.evaluated) : 0);
  }

  Bits play(Bits fed) override {
    Blocks matrixSeeds;
    if (ranks.isLeader()) {
      input = std::move(fed);
      std::ranges::copy(randomBits(layout.generatorWires() - input.size()), std::back_inserter(input));
      step("transfer", [&] {
        matrixSeeds.push_back(link.receiveValue<Block>());
        keys = transfers.value().transfer(layout.transfers());
      });
      step("commit", [&] {
        commit();
        matrixSeeds.push_back(toss());
      });
    }
    broadcast(input, layout.generatorWires());
    broadcast(keys, 2 * layout.transfers());
    broadcast(seeds, layout.copies);
    broadcast(blinds, layout.copies);
    broadcast(matrixSeeds, 2);
    encoding.emplace(layout, matrixSeeds[0]);
    inputHash.emplace(layout, matrixSeeds[1]);

    outputLabels.assign(layout.copies * (layout.claimedBits.size() + 1), Block{});
    savesTraffic() ? streamEvaluated() : streamAll();
    Bits bits;
    if (ranks.isLeader())
      step("authenticate", [&] { bits = hearOutputs(); });
    return bits;
  }

  /// Under time priority, the transfer that gives a copy's seed for the choice 0, and its opening for 1.
  const Block &cutKey(uint32_t copy, uint8_t isEvaluated) const {
    return keys[2 * (layout.evaluatorWires() + copy) + isEvaluated];
  }

  Block seedToCheck(uint32_t copy) const {
    Block seed = seeds[copy];
    deviate(Point::Seed, copy, {&seed, 1});
    return seed;
  }

  Blocks openingOf(const Copy &copy, const Copy::Labels &labels) const {
    Blocks bits = packed(input), opening = labels.generator;
    deviate(Point::Input, copy.number, bits);
    for (size_t wire = 0; wire < opening.size(); ++wire)
      opening[wire] ^= labels.offset.value & spread(bitAt(bits, wire));
    opening.push_back(blinds[copy.number]);
    return opening;
  }

  void commit() {
    for (Blocks *secrets : {&seeds, &blinds}) {
      secrets->resize(layout.copies);
      fillRandom(std::as_writable_bytes(std::span(*secrets)));
    }
    for (uint32_t number = 0; number < layout.copies; ++number) {
      Copy copy(layout, runId, number);
      link.sendValue(Commitments{copy.commitToSeed(seeds[number]),
                                 copy.commitToOpening(openingOf(copy, copy.labelsFrom(seeds[number])))});
      if (!savesTraffic())
        link.sendValue(seedToCheck(number) ^ cutKey(number, 0));
      Watch::checkpoint();
    }
  }

  /// Moves both labels of each of the evaluator's wires, each under the transfer key for its value.
  std::vector<Copy::Labels> offerLabels(Batch &batch, Route route) const {
    std::vector<Copy::Labels> labels;
    std::vector<Blocks> offers;
    for (const Copy &copy : batch.copies) {
      const Copy::Labels &own = labels.emplace_back(copy.labelsFrom(seeds[copy.number]));
      Blocks &offer = offers.emplace_back(copy.offerPads({keys.data(), keys.data() + layout.offerBlocks()}));
      for (size_t wire = 0; wire < own.evaluator.size(); ++wire) {
        offer[2 * wire] ^= own.evaluator[wire];
        offer[2 * wire + 1] ^= own.evaluator[wire] ^ own.offset.value;
      }
    }
    batch.carry(route, Point::Offers, offers);
    return labels;
  }

  void sendCopies(Batch &batch, LaneMachine &machine) {
    std::vector<Copy::Labels> labels = offerLabels(batch, Route::Out);
    std::vector<Blocks> openings;
    for (size_t lane = 0; lane < labels.size(); ++lane) {
      const Copy &copy = batch.copies[lane];
      openings.push_back(openingOf(copy, labels[lane]));
      if (!savesTraffic())
        copy.encryptOpening(openings.back(), cutKey(copy.number, 1));
      outputLabelsOf(copy.number).back() = labels[lane].offset.value;
    }
    batch.carry(Route::Out, Point::Opening, openings);
    openings.clear();
    std::vector<Blocks> results = garble(batch, machine, std::move(labels), Route::Out);
    for (size_t lane = 0; lane < results.size(); ++lane)
      std::ranges::transform(layout.claimedBits, outputLabelsOf(batch.copies[lane].number).begin(),
                             [&](uint64_t bit) { return results[lane][bit]; });
  }

  void send(const Copies &own) {
    stream.run(own, [&](Batch &batch, LaneMachine &machine) { sendCopies(batch, machine); });
  }

  void streamAll() {
    step("stream", [&] {
      send(shareOfAll());
      gather(shareOfAll(), outputLabels);
    });
  }

  void streamEvaluated() {
    step("commit", [&] {
      std::vector<Digest> digests(layout.copies);
      stream.run(shareOfAll(), [&](Batch &batch, LaneMachine &machine) {
        garble(batch, machine, offerLabels(batch, Route::Nowhere), Route::Nowhere);
        for (size_t lane = 0; lane < batch.copies.size(); ++lane)
          digests[batch.copies[lane].number] = batch.digest(lane);
      });
      gather(shareOfAll(), digests);
      if (ranks.isLeader())
        sendAll(digests);
    });
    if (ranks.isLeader())
      step("cut", [&] {
        isEvaluated = cut(toss());
        for (uint32_t copy = 0; copy < layout.copies; ++copy)
          if (!isEvaluated[copy])
            link.sendValue(seedToCheck(copy));
        link.flush();
      });
    broadcast(isEvaluated, layout.copies);
    step("stream", [&] {
      send(shareOf(isEvaluated, 1));
      stream.run(shareOf(isEvaluated, 0), [&](Batch &batch, LaneMachine &) { offerLabels(batch, Route::Out); });
      gather(shareOf(isEvaluated, 1), outputLabels);
    });
  }

  /// The label for 0 of each claimed bit, and then the offset.
  std::span<Block> outputLabelsOf(uint32_t copy) {
    size_t size = layout.claimedBits.size() + 1;
    return std::span(outputLabels).subspan(copy * size, size);
  }

  /// Whoever has a copy's seed has all its keys, so only copies that were provably evaluated may vouch for the claim.
  void hearEvidence() {
    auto evidence = receiveAll<std::vector<Evidence>>(layout.copies);
    isEvaluated.resize(layout.copies);
    uint64_t isShown = 1;
    for (uint32_t copy = 0; copy < layout.copies; ++copy) {
      isEvaluated[copy] = colorOf(evidence[copy].isEvaluated);
      isShown &= areEqual(evidence[copy].key, cutKey(copy, 1) & spread(isEvaluated[copy]));
    }
    if (!madePublic(isShown) || std::ranges::count(isEvaluated, 1) != layout.evaluated)
      throw BadPeer("the peer has cheated: it cannot show which copies it evaluated");
  }

  /// The keys of a copy's claimed bits, for the claim or, with `flip`, for its complement.
  Blocks keysFor(Copy &copy, const Blocks &claim, uint8_t flip = 0) {
    std::span<const Block> labels = outputLabelsOf(copy.number);
    Blocks found;
    for (size_t claimed = 0; claimed < layout.claimedBits.size(); ++claimed)
      found.push_back(
          copy.outputKey(claimed, labels[claimed] ^ (labels.back() & spread(bitAt(claim, claimed) ^ flip))));
    Watch::checkpoint();
    return found;
  }

  void openKeys(Copy &copy, const Blocks &claim) {
    Blocks opening = keysFor(copy, claim), others = keysFor(copy, claim, 1);
    for (size_t claimed = 0; claimed < others.size(); ++claimed) {
      Digest commitment = copy.commitToKey(claimed, others[claimed]);
      opening.insert(opening.end(), {loadBlock(commitment.data()), loadBlock(&commitment[sizeof(Block)])});
    }
    deviate(Point::KeyOpening, copy.number, opening);
    sendAll(opening);
  }

  Bits hearOutputs() {
    auto claim = receiveAll<Blocks>((layout.claimedBits.size() + 127) / 128);
    if (!savesTraffic())
      hearEvidence();
    std::vector<Copy> witnesses;
    Secret<Block> nonce{randomValue<Block>()};
    for (uint32_t number = 0; number < layout.copies; ++number)
      if (isEvaluated[number]) {
        Copy &copy = witnesses.emplace_back(layout, runId, number);
        Block sealed = nonce.value ^ copy.joinKeys(keysFor(copy, claim));
        deviate(Point::SealedNonce, number, {&sealed, 1});
        link.sendValue(sealed);
      }
    auto promised = link.receiveValue<Digest>();
    for (Copy &copy : witnesses)
      openKeys(copy, claim);
    auto blind = link.receiveValue<Block>();
    if (!madePublic(areSame(promised, Hasher().start(Purpose::Nonce, runId).add(nonce.value).add(blind).finish())))
      throw BadPeer("the peer has cheated: the output that it reports is not the circuit's");
    link.sendValue(acknowledgement);
    link.flush();

    Bits bits(layout.outputBits);
    for (size_t claimed = 0; claimed < layout.claimedBits.size(); ++claimed)
      bits[layout.claimedBits[claimed]] = bitAt(claim, claimed);
    for (size_t pad = 0; pad < layout.paddedBits.size(); ++pad)
      bits[layout.paddedBits[pad]] ^= input[layout.fedBits[generatorParty] + pad];
    return bits;
  }

  std::optional<ot::RandomSender> transfers;
  /// What it feeds, the pad, and the salt.
  Bits input;
  /// Two for each transfer.
  Blocks keys;
  /// For each copy. A blind hides the opening from whoever has the seed.
  Blocks seeds, blinds, outputLabels;
  Bits isEvaluated;
};

} // namespace

std::unique_ptr<Role> makeGenerator(const vm::Program &program, link::Link &link, const Digest &linkId,
                                    Deviation deviation) {
  return std::make_unique<Generator>(program, link, linkId, std::move(deviation));
}

} // namespace quatrain::kss
