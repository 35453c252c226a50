#include "runtime/proofs/ginger/protocol.h"

#include "runtime/proofs/ginger/ranks.h"
#include "runtime/proofs/ginger/remote.h"
#include "runtime/proofs/ginger/verifier.h"

namespace quatrain::ginger {
namespace {

vm::PortValues onlyOutputs(Outcome outcome) {
  if (outcome.failure)
    throw RunFailed(outcome.failure);
  return std::move(outcome.outputs[0]);
}

class LinkChannel final : public Channel {
public:
  explicit LinkChannel(link::Link &link) : link(link) {}
  void send(std::span<const std::byte> message) override { link.send(message); }
  void receive(std::span<std::byte> message) override { link.receive(message); }
  void flush() override { link.flush(); }

  link::Link &link;
};

class Party final : public Role {
public:
  Party(const vm::Program &program, uint32_t party, link::Link &link)
      : pcp(Pcp::of(program)), party(party), channel(link) {}

  vm::PortValues run(const vm::PortValues &inputs) override {
    Stats unused;
    return onlyOutputs(play(Batch{inputs}, unused));
  }

  void useThreads(unsigned count) override { threads = count; }

  Outcome play(std::optional<Batch> inputs, Stats &stats) {
    Workers workers(threads);
    uint64_t before = channel.link.traffic();
    Outcome outcome;
    if (party == verifierParty) {
      outcome = verify(std::move(inputs), workers, stats);
    } else {
      // The request comes first, so that a verifier who sends none takes no turn on the ranks.
      Request request = awaitRequest();
      if (inputs)
        requireInputs(channel, request, *inputs);
      outcome = prove(request, *proverOnAllRanks(*pcp, workers, stats));
    }
    Traffic(pcp->plan).record(stats, channel.link.traffic() - before);
    return outcome;
  }

  Request awaitRequest() {
    if (channel.receiveNumber(UINT64_MAX) != batchMarker)
      throw BadPeer("the peer broke the protocol: it does not start a batch");
    return receiveRequest(pcp->plan, channel);
  }

  Outcome prove(const Request &request, Prover &prover) {
    Batch outputs = serveRequest(pcp->plan, channel, request, prover);
    if (channel.receiveNumber(1) == 0)
      throw BadProof("the verifier has rejected the proof");
    return conclude(pcp->plan, request.inputs, std::move(outputs));
  }

private:
  Outcome verify(std::optional<Batch> inputs, const Workers &workers, Stats &stats) {
    if (!inputs)
      throw Refused("the verifier has no inputs");
    RemoteProver prover(pcp->plan, channel);
    try {
      Outcome outcome = verifyBatch(*pcp, std::move(*inputs), prover, workers, stats);
      tell(true);
      return outcome;
    } catch (const BadProof &) {
      tell(false);
      throw;
    }
  }

  void tell(bool isAccepted) {
    try {
      channel.sendNumber(isAccepted);
      channel.flush();
    } catch (const Error &) {
      // The verdict stands, whether or not the prover has stayed to hear it.
    }
  }

  std::unique_ptr<const Pcp> pcp;
  uint32_t party;
  unsigned threads = 0;
  LinkChannel channel;
};

class Ginger final : public InteractiveProtocol {
public:
  void check(const vm::Program &program) const override {
    if (!program.locals.empty() || program.parties.size() != 2)
      refuseMalformed("a `ginger` program has local functions, or not two parties");
    costsBySite(program);
    Plan checked(program);
  }

  Cost cost(const vm::Program &program) const override {
    Plan plan(program);
    Traffic traffic(plan);
    Cost cost{{{"constraints", plan.system.header.constraints},
               {"variables", plan.system.header.wires},
               {"encoding", static_cast<uint64_t>(plan.encoding)},
               {"proof_length", plan.proofLength()},
               {"soundness_bits", plan.achievedBits()},
               {"repetitions", plan.repetitions},
               {"setup_bytes", traffic.shared},
               {"instance_bytes", traffic.perInstance}},
              {}};
    cost.bySite = costsBySite(program);
    return cost;
  }

  uint64_t memory(const vm::Program &program) const override { return memoryFor(Plan(program)); }

  std::unique_ptr<Role> join(const Executable &executable, link::Mesh &mesh, const Digest &) const override {
    const vm::Program &program = executable.program;
    return std::make_unique<Party>(program, mesh.self(), mesh.onlyLink());
  }

  std::unique_ptr<LocalRun> runLocally(std::shared_ptr<const Executable> executable) const override {
    return std::make_unique<BothSides>(std::move(executable));
  }
};

Party &partyOf(Role &role) {
  auto *party = dynamic_cast<Party *>(&role);
  if (!party)
    throw Refused("only `ginger` runs a batch as a whole");
  return *party;
}

} // namespace

const Protocol &protocol() {
  static const Ginger instance;
  return instance;
}

Outcome playBatch(Session &session, std::optional<Batch> inputs) {
  Outcome outcome;
  session.conduct([&](Role &role, Stats &stats) { outcome = partyOf(role).play(std::move(inputs), stats); });
  return outcome;
}

Outcome proveBatch(Session &session, Prover &prover) {
  Outcome outcome;
  session.conduct([&](Role &role, Stats &) { outcome = partyOf(role).prove(partyOf(role).awaitRequest(), prover); });
  return outcome;
}

BothSides::BothSides(std::shared_ptr<const Executable> shared) : executable(std::move(shared)) {
  if (&executable->protocol != &protocol())
    throw Refused("only `ginger` runs a batch as a whole");
  Timing timing(measured, {"setup"});
  pcp = Pcp::of(executable->program);
}

BothSides::~BothSides() = default;

Outcome BothSides::runBatch(Batch inputs) {
  Workers workers(threads);
  Outcome outcome = verifyBatch(*pcp, std::move(inputs), *proverOnAllRanks(*pcp, workers, measured), workers, measured);
  Traffic traffic(pcp->plan);
  traffic.record(measured, traffic.shared + outcome.outputs.size() * traffic.perInstance);
  return outcome;
}

vm::PortValues BothSides::run(const vm::PortValues &inputs) { return onlyOutputs(runBatch({inputs})); }

} // namespace quatrain::ginger
