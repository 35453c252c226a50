// The evaluator checks most copies against their seeds, and takes the majority of the rest. docs/internals/kss.md
// describes the steps. It notes each fault and goes on, so that the moment at which it stops tells the generator
// nothing.
#include "runtime/core/taint.h"
#include "runtime/crypto/ot/random.h"
#include "runtime/mpc/kss/findings.h"
#include "runtime/mpc/kss/party.h"

#include <algorithm>

namespace quatrain::kss {
namespace {

using garbling::LaneTask;

uint8_t areSame(const Blocks &first, const Blocks &second) {
  return kss::areSame(first.data(), second.data(), first.size() * sizeof(Block));
}

/// Puts `others` in place of `labels` if `choice` is 1, in constant time.
void replaceIf(uint8_t choice, Blocks &labels, const Blocks &others) {
  for (size_t wire = 0; wire < labels.size(); ++wire)
    labels[wire] = pick(choice, others[wire], labels[wire]);
}

class Evaluator final : public Party {
public:
  Evaluator(const vm::Program &program, link::Link &link, const Digest &linkId, Deviation deviation)
      : Party(program, evaluatorParty, link, linkId, std::move(deviation)), findings(layout) {
    if (ranks.isLeader())
      transfers.emplace(link, linkId);
  }

private:
  bool savesTraffic() const { return layout.priority == Priority::Traffic; }

  uint64_t plannedCopies() const override {
    return savesTraffic() ? shareSize(layout.evaluated) + shareSize(layout.copies - layout.evaluated)
                          : shareSize(layout.copies);
  }

  Bits play(Bits fed) override {
    Blocks matrixSeeds;
    if (ranks.isLeader()) {
      step("transfer", [&] { matrixSeeds.push_back(transfer(std::move(fed))); });
      step("commit", [&] {
        hearCommitments();
        matrixSeeds.push_back(toss());
        if (savesTraffic())
          digests = receiveAll<std::vector<Digest>>(layout.copies);
      });
    }
    if (savesTraffic()) {
      record.putToTest([&] { cutInPublic(matrixSeeds); });
    } else {
      takeStream(matrixSeeds);
      record.putToTest([&] { requireNoFault(); });
    }
    Bits outputs;
    if (ranks.isLeader())
      step("authenticate", [&] {
        outputs = findings.majority(isEvaluated);
        proveOutputs(outputs);
      });
    return outputs;
  }

  /// The generator knows the cut before it opens its coin. A cheat would leave if the cut is bad for it, and try again.
  void cutInPublic(Blocks &matrixSeeds) {
    auto accuse = [](const Error &departure) {
      throw BadPeer(std::string("the peer left once it knew the cut, which counts as cheating: ") + departure.what());
    };
    try {
      if (ranks.isLeader())
        step("cut", [&] {
          isEvaluated = cut(toss());
          for (uint32_t copy = 0; copy < layout.copies; ++copy)
            seeds[copy] = isEvaluated[copy] ? Block{} : link.receiveValue<Block>();
        });
      takeStream(matrixSeeds);
    } catch (const PeerGone &departure) {
      accuse(departure);
    } catch (const PeerFinished &departure) {
      accuse(departure);
    } catch (const link::PeerSilent &departure) {
      accuse(departure);
    }
    requireNoFault();
  }

  void takeStream(Blocks &matrixSeeds) {
    broadcast(choices, layout.transfers());
    broadcast(keys, layout.transfers());
    broadcast(isEvaluated, layout.copies);
    broadcast(commitments, layout.copies);
    broadcast(seeds, layout.copies);
    broadcast(digests, savesTraffic() ? layout.copies : 0);
    broadcast(matrixSeeds, 2);
    encoding.emplace(layout, matrixSeeds[0]);
    inputHash.emplace(layout, matrixSeeds[1]);
    step("stream", [&] { streamCopies(); });
  }

  void requireNoFault() {
    if (!ranks.isLeader())
      return;
    // Every table has come, so the generator can no longer use the cut.
    markPublic(std::as_bytes(std::span(isEvaluated)));
    findings.requireNoFault(isEvaluated);
  }

  /// Gives the seed of the encoding's matrix.
  Block transfer(Bits fed) {
    auto seed = madePublic(randomValue<Block>());
    link.sendValue(seed);
    choices = std::move(fed);
    std::ranges::copy(randomBits(layout.evaluatorWires() - choices.size()), std::back_inserter(choices));
    InputEncoding(layout, seed).addMasks<uint8_t>(choices);
    if (!savesTraffic()) {
      isEvaluated = cut(randomValue<Block>());
      std::ranges::copy(isEvaluated, std::back_inserter(choices));
    }
    keys = transfers.value().transfer(choices);
    return seed;
  }

  /// Under time priority it opens the copy's seed or its opening, and makes noise of the other.
  const Block &cutKey(uint32_t copy) const { return keys[layout.evaluatorWires() + copy]; }

  void hearCommitments() {
    commitments.resize(layout.copies);
    seeds.resize(layout.copies);
    for (uint32_t copy = 0; copy < layout.copies; ++copy) {
      commitments[copy] = link.receiveValue<Commitments>();
      if (!savesTraffic())
        seeds[copy] = link.receiveValue<Block>() ^ cutKey(copy);
    }
  }

  void streamCopies() {
    std::ranges::fill(findings.ofCopy, Finding{});
    Copies own = savesTraffic() ? shareOf(isEvaluated, 1) : shareOfAll();
    stream.run(own, [&](Batch &batch, LaneMachine &machine) { takeCopies(batch, machine); });
    if (savesTraffic()) {
      Copies checked = shareOf(isEvaluated, 0);
      stream.run(checked, [&](Batch &batch, LaneMachine &machine) { remakeCopies(batch, machine); });
      std::ranges::copy(checked, std::back_inserter(own));
    }
    gather(own, findings.ofCopy);
    gather(own, findings.bits);
  }

  /// The active label of each of its wires, in each copy.
  std::vector<Blocks> takeOffers(Batch &batch) const {
    std::vector<Blocks> offers = batch.receive(Point::Offers, layout.offerBlocks());
    Blocks twice(layout.offerBlocks());
    for (size_t index = 0; index < twice.size(); ++index)
      twice[index] = keys[index / 2];
    for (size_t lane = 0; lane < offers.size(); ++lane) {
      Blocks pads = batch.copies[lane].offerPads(twice), &offer = offers[lane];
      for (size_t wire = 0; wire < layout.evaluatorWires(); ++wire)
        offer[wire] = pick(choices[wire], offer[2 * wire + 1] ^ pads[2 * wire + 1], offer[2 * wire] ^ pads[2 * wire]);
      offer.resize(layout.evaluatorWires());
    }
    return offers;
  }

  /// The faults of a checked copy's seed, and of the labels that its transfers gave.
  uint8_t checkInputs(Copy &copy, const Copy::Labels &labels, const Blocks &taken) const {
    uint8_t areRight = 1;
    for (size_t wire = 0; wire < taken.size(); ++wire)
      areRight &= areEqual(taken[wire], labels.evaluator[wire] ^ (labels.offset.value & spread(choices[wire])));
    return unless(kss::areSame(copy.commitToSeed(seeds[copy.number]), commitments[copy.number].seed), FalseSeed) |
           unless(areRight, WrongOffer);
  }

  /// Notes the hash of the generator's input, and the faults of an evaluated copy's opening.
  void open(Copy &copy, Blocks &opening, const Blocks &header) {
    if (!savesTraffic())
      copy.encryptOpening(opening, cutKey(copy.number));
    uint8_t opens = kss::areSame(copy.commitToOpening(opening), commitments[copy.number].opening);
    opens &= copy.opensHeader(opening, header);
    Finding &finding = findings.ofCopy[copy.number];
    finding.faults |= unless(opens | (isEvaluated[copy.number] ^ 1), BadOpening);
    finding.inputHash = inputHash.value().ofColors(opening) ^ header.back();
  }

  void noteIfChecked(const Copy &copy, uint8_t faults) {
    findings.ofCopy[copy.number].faults |= faults & ~spread(isEvaluated[copy.number])[0];
  }

  /// Under time priority every copy is both checked and evaluated, one of them on noise, so that all go at one pace.
  void takeCopies(Batch &batch, LaneMachine &machine) {
    std::vector<Blocks> taken = takeOffers(batch), openings = batch.receive(Point::Opening, layout.openingBlocks());
    std::vector<Blocks> headers = batch.receive(Point::Header, layout.headerBlocks());
    std::vector<Copy::Labels> labels;
    Blocks offsets;
    for (size_t lane = 0; lane < taken.size(); ++lane) {
      Copy &copy = batch.copies[lane];
      open(copy, openings[lane], headers[lane]);
      Copy::Labels &own = labels.emplace_back(copy.labelsFrom(seeds[copy.number]));
      if (!savesTraffic())
        noteIfChecked(copy, checkInputs(copy, own, taken[lane]) |
                                unless(areSame(headers[lane], copy.header(own, inputHash.value())), WrongCircuit));
      uint8_t isActive = isEvaluated[copy.number];
      replaceIf(isActive, own.generator, openings[lane]);
      replaceIf(isActive, own.evaluator, taken[lane]);
      offsets.push_back(own.offset.value &= ~spread(isActive));
    }
    taken = openings = headers = {};

    LaneTask task = savesTraffic() ? LaneTask::Evaluate : LaneTask::Audit;
    std::vector<Blocks> results = runCircuit(batch, machine, task, Route::In, std::move(labels));
    std::vector<Blocks> trailers = batch.receive(Point::Trailer, layout.trailerBlocks());
    for (size_t lane = 0; lane < results.size(); ++lane) {
      Copy &copy = batch.copies[lane];
      findings.decode(copy, results[lane], trailers[lane]);
      if (savesTraffic()) {
        findings.ofCopy[copy.number].faults |=
            unless(kss::areSame(batch.digest(lane), digests[copy.number]), NotAsCommitted);
      } else {
        uint8_t isRight = areSame(trailers[lane], copy.trailer(results[lane], offsets[lane]));
        noteIfChecked(copy, unless(isRight & machine.passedAudit(lane), WrongCircuit));
      }
    }
  }

  /// Under traffic priority, a checked copy is garbled here from its seed.
  void remakeCopies(Batch &batch, LaneMachine &machine) {
    std::vector<Blocks> taken = takeOffers(batch);
    std::vector<Copy::Labels> labels;
    for (size_t lane = 0; lane < taken.size(); ++lane) {
      Copy &copy = batch.copies[lane];
      noteIfChecked(copy, checkInputs(copy, labels.emplace_back(copy.labelsFrom(seeds[copy.number])), taken[lane]));
    }
    garble(batch, machine, std::move(labels), Route::Nowhere);
    for (size_t lane = 0; lane < taken.size(); ++lane) {
      const Copy &copy = batch.copies[lane];
      noteIfChecked(copy, unless(kss::areSame(batch.digest(lane), digests[copy.number]), WrongCircuit));
    }
  }

  void sendClaim(const Bits &claim) {
    Blocks message = packed(claim);
    deviate(Point::Claim, 0, message);
    sendAll(message);
    if (savesTraffic())
      return;
    std::vector<Evidence> evidence;
    for (uint32_t copy = 0; copy < layout.copies; ++copy) {
      Block shown[] = {Block{isEvaluated[copy], 0}, cutKey(copy) & spread(isEvaluated[copy])};
      deviate(Point::Evidence, copy, shown);
      evidence.push_back({shown[0], shown[1]});
    }
    sendAll(evidence);
  }

  /// Whether the generator opens a copy's committed keys for the claim, and they join to `joined`.
  uint8_t hearKeys(uint32_t number, const Bits &claim, const Block &joined) {
    Copy copy(layout, runId, number);
    auto opening = receiveAll<Blocks>(layout.keyOpeningBlocks());
    Blocks opened(opening.data(), opening.data() + claim.size()), pairs(claim.size() * Layout::commitmentPairBlocks);
    for (size_t claimed = 0; claimed < claim.size(); ++claimed) {
      // The generator knows the claim, so these addresses are no secret from it.
      auto place = [&](uint8_t value) { return &pairs[(2 * claimed + value) * Layout::digestBlocks]; };
      std::memcpy(place(claim[claimed]), copy.commitToKey(claimed, opened[claimed]).data(), sizeof(Digest));
      std::memcpy(place(claim[claimed] ^ 1), &opening[claim.size() + claimed * Layout::digestBlocks], sizeof(Digest));
    }
    return kss::areSame(copy.digestKeyCommitments(pairs), findings.ofCopy[number].keyCommitments) &
           areEqual(copy.joinKeys(opened), joined);
  }

  /// Shows that some evaluated copy gave the generator's outputs, without showing which.
  void proveOutputs(const Bits &outputs) {
    Bits claim;
    for (uint64_t bit : layout.claimedBits)
      claim.push_back(madePublic(outputs[bit]));
    sendClaim(claim);

    std::vector<std::pair<uint32_t, Block>> sealed;
    Block nonce{}, blind = randomValue<Block>();
    for (uint32_t copy = 0; copy < layout.copies; ++copy)
      if (isEvaluated[copy]) {
        sealed.emplace_back(copy, link.receiveValue<Block>());
        nonce =
            pick(findings.vouchesFor(copy, outputs), sealed.back().second ^ findings.ofCopy[copy].joinedKeys, nonce);
      }
    link.sendValue(Hasher().start(Purpose::Nonce, runId).add(nonce).add(blind).finish());

    uint8_t allHoldIt = 1;
    for (const auto &[copy, block] : sealed)
      allHoldIt &= hearKeys(copy, claim, block ^ nonce);
    Block verdict[] = {Block{allHoldIt, 0}};
    deviate(Point::NonceVerdict, 0, verdict);
    if (!madePublic(colorOf(verdict[0])))
      throw BadPeer("the peer has cheated: its copies' keys do not all open one nonce");
    link.sendValue(blind);
    if (link.receiveValue<uint8_t>() != acknowledgement)
      throw BadPeer("the peer broke the protocol: it does not end the run");
  }

  std::optional<ot::RandomReceiver> transfers;
  /// Its encoded input and, under time priority, the cut; with the key that each has chosen.
  Bits choices;
  Blocks keys;
  // For each copy.
  Bits isEvaluated;
  std::vector<Commitments> commitments;
  Blocks seeds;
  std::vector<Digest> digests;
  Findings findings;
};

} // namespace

std::unique_ptr<Role> makeEvaluator(const vm::Program &program, link::Link &link, const Digest &linkId,
                                    Deviation deviation) {
  return std::make_unique<Evaluator>(program, link, linkId, std::move(deviation));
}

} // namespace quatrain::kss
