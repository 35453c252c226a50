#include "runtime/proofs/ginger/ranks.h"

#include "runtime/net/cluster/cluster.h"
#include "runtime/proofs/ginger/prover.h"
#include "runtime/proofs/ginger/remote.h"

#include <cstring>
#include <deque>
#include <mutex>

namespace quatrain::ginger {
namespace {

const cluster::Cluster ranks(cluster::partyChannel + 1);
std::timed_mutex turns;

std::unique_lock<std::timed_mutex> awaitTurn() {
  std::unique_lock turn(turns, std::defer_lock);
  while (!turn.try_lock_for(Watch::interval))
    Watch::checkpoint();
  return turn;
}

/// Nothing leaves before a flush, so a rank that answers never waits for rank 0 to be done with its own share.
class RankChannel final : public Channel {
public:
  explicit RankChannel(uint32_t peer) : peer(peer) {}

  void send(std::span<const std::byte> message) override {
    outgoing.append(reinterpret_cast<const char *>(message.data()), message.size());
  }
  void receive(std::span<std::byte> message) override {
    if (message.empty())
      return;
    if (read == incoming.size()) {
      incoming = ranks.receive(peer);
      read = 0;
    }
    cluster::requireInStep(message.size() <= incoming.size() - read);
    incoming.copy(reinterpret_cast<char *>(message.data()), message.size(), read);
    read += message.size();
  }
  void flush() override {
    if (!outgoing.empty())
      ranks.send(peer, std::exchange(outgoing, {}));
  }

private:
  uint32_t peer;
  std::string outgoing, incoming;
  size_t read = 0;
};

class SpreadProver final : public Prover {
public:
  SpreadProver(const Pcp &pcp, const Workers &workers, Stats &stats) : local(pcp, workers, stats) {
    for (uint32_t rank = 1; rank < ranks.size(); ++rank)
      provers.push_back(&remotes.emplace_back(pcp.plan, channels.emplace_back(rank)));
  }

  /// A verifier may leave at any point, and the next must find the ranks ready.
  ~SpreadProver() override {
    try {
      for (RemoteProver &remote : remotes)
        remote.abandon();
    } catch (...) {
      // Only an interrupt gets here, and the process is ending.
    }
  }

  void begin(const Request &request) override {
    own.encrypted = request.encrypted;
    auto start = [&](size_t rank) {
      return request.inputs.begin() + std::ptrdiff_t((request.inputs.size() * rank + ranks.size() - 1) / ranks.size());
    };
    shares.resize(provers.size());
    // A remote prover is done with the request once it has begun, and rank 0's turn comes last.
    for (size_t rank = provers.size(); rank-- > 0;) {
      own.inputs.assign(start(rank), start(rank + 1));
      shares[rank] = own.inputs.size();
      provers[rank]->begin(own);
    }
  }

  Claims commit() override {
    Claims all;
    bool hasFailed = false;
    for (size_t rank = 0; rank < provers.size(); ++rank) {
      Claims claims = provers[rank]->commit();
      if (std::exchange(hasFailed, hasFailed || claims.outputs.size() < shares[rank]))
        continue;
      std::ranges::move(claims.outputs, std::back_inserter(all.outputs));
      std::ranges::move(claims.commitments, std::back_inserter(all.commitments));
    }
    return all;
  }

  void ask(const Challenge &challenge, size_t count) override {
    for (size_t rank = 0; rank < provers.size(); count -= std::min(count, shares[rank++]))
      provers[rank]->ask(challenge, std::min(count, shares[rank]));
  }

  void answer(const TakeAnswers &take) override {
    for (Prover *prover : provers)
      prover->answer(take);
  }

private:
  std::unique_lock<std::timed_mutex> turn = awaitTurn();
  LocalProver local;
  std::deque<RankChannel> channels;
  std::deque<RemoteProver> remotes;
  std::vector<Prover *> provers = {&local};
  std::vector<size_t> shares;
  Request own;
};

} // namespace

std::unique_ptr<Prover> proverOnAllRanks(const Pcp &pcp, const Workers &workers, Stats &stats) {
  if (ranks.size() == 1)
    return std::make_unique<LocalProver>(pcp, workers, stats);
  return std::make_unique<SpreadProver>(pcp, workers, stats);
}

void assist(const vm::Program &program, unsigned threads) {
  auto pcp = Pcp::of(program);
  Workers workers(threads);
  RankChannel channel(0);
  for (Stats unused; channel.receiveNumber(UINT64_MAX) == batchMarker;) {
    LocalProver prover(*pcp, workers, unused);
    serveRequest(pcp->plan, channel, receiveRequest(pcp->plan, channel), prover);
  }
}

void dismiss() {
  auto turn = awaitTurn();
  for (uint32_t rank = 1; rank < ranks.size(); ++rank) {
    RankChannel channel(rank);
    channel.sendNumber(0);
    channel.flush();
  }
}

} // namespace quatrain::ginger
