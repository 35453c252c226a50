// What a party remembers of its peers across links and restarts, so that a cheat gets one try.
#pragma once

#include "runtime/core/digest.h"
#include "runtime/net/link/security.h"

#include <functional>
#include <string>

namespace quatrain {

/// The record of all peers that have the same credentials, since nothing tells them apart. Threads may share it.
class PeerRecord {
public:
  /// With no name it remembers nothing.
  PeerRecord() = default;
  /// It lasts as long as the process. That suits a clear link, whose address may soon be another party's.
  explicit PeerRecord(std::string name) : name(std::move(name)) {}
  /// Of the peers that one side of a TLS link accepts. It is stored.
  PeerRecord(const Digest &credentials, link::Side side);

  /// No run with these peers may start or end from now on.
  void bar() const;
  bool isBarred() const;
  /// Throws `BadPeer` if they are barred.
  void requireGoodStanding() const;

  /// Does `check`, in which a cheat learns whether it has been lucky. Any exception from it bars the peers.
  ///
  /// It returns only once all checks that began earlier, on any link, have passed too. So a cheat that opens many
  /// links cannot go on with the lucky one alone.
  void putToTest(const std::function<void()> &check) const;

private:
  std::optional<Digest> mark;
  std::string name;
};

/// The record that one side of a link keeps. In the clear only a listener has one, for the `address` that it is given.
PeerRecord recordOf(const link::Security &security, link::Side side, const std::string &address);
/// For the members of a roster, who are known by their keys whichever side connects.
inline PeerRecord recordOf(const link::Security &pinned) { return recordOf(pinned, link::Side::Listening, ""); }

} // namespace quatrain
