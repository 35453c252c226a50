#include "runtime/session/peer_record.h"

#include "model/encoding.h"
#include "model/error.h"
#include "model/watch.h"
#include "runtime/core/marks.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <set>

namespace quatrain {
namespace {

struct Records {
  std::mutex mutex;
  std::condition_variable checkEnded;
  std::set<std::string> barred;
  /// The checks under way, by the record's name and then in the order of their starts.
  std::set<std::pair<std::string, uint64_t>> checks;
  uint64_t checkCount = 0;
};

/// Never destroyed, as a server's threads may outlast `main`.
Records &records() {
  static auto *const all = new Records;
  return *all;
}

Marks barredPeers() { return {Marks::Base::State, "barred-peers"}; }

} // namespace

PeerRecord::PeerRecord(const Digest &credentials, link::Side side)
    : mark(sha256({side == link::Side::Listening ? "callers" : "servers", bytesOf(credentials)})), name(toHex(*mark)) {}

PeerRecord recordOf(const link::Security &security, link::Side side, const std::string &address) {
  static std::atomic<uint64_t> freePortCount = 0;
  if (std::optional<Digest> credentials = security.acceptedPeers())
    return {*credentials, side};
  if (side == link::Side::Connecting)
    return {};
  return PeerRecord(address.ends_with(":0") ? std::to_string(freePortCount++) : address);
}

void PeerRecord::bar() const {
  std::lock_guard lock(records().mutex);
  if (!name.empty())
    records().barred.insert(name);
  if (mark)
    barredPeers().add(*mark);
}

bool PeerRecord::isBarred() const {
  std::lock_guard lock(records().mutex);
  return records().barred.contains(name) || (mark && barredPeers().has(*mark));
}

void PeerRecord::requireGoodStanding() const {
  if (isBarred())
    throw BadPeer(
        "a peer was caught cheating, so no peer with its credentials gets another try" +
        (mark && barredPeers().has(*mark)
             ? "; change them, or if the peer was not at fault, stop and remove " + barredPeers().pathOf(*mark).string()
             : ""));
}

void PeerRecord::putToTest(const std::function<void()> &check) const {
  if (name.empty())
    return check();
  Records &all = records();
  std::unique_lock lock(all.mutex);
  const uint64_t number = all.checkCount++;
  auto own = all.checks.emplace(name, number).first;
  lock.unlock();
  std::exception_ptr failure;
  try {
    requireGoodStanding();
    check();
  } catch (const Error &) {
    failure = std::current_exception();
    bar();
  } catch (...) {
    // This side was interrupted, which is not held against the peers once it has restarted.
    failure = std::current_exception();
    PeerRecord(name).bar();
  }
  lock.lock();
  all.checks.erase(own);
  all.checkEnded.notify_all();
  if (failure)
    std::rethrow_exception(failure);

  auto isSettled = [&] {
    return all.barred.contains(name) || all.checks.lower_bound({name, 0}) == all.checks.lower_bound({name, number});
  };
  while (!all.checkEnded.wait_for(lock, Watch::interval, isSettled)) {
    lock.unlock();
    Watch::checkpoint();
    lock.lock();
  }
  lock.unlock();
  requireGoodStanding();
}

} // namespace quatrain
