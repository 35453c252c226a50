// What a listening process remembers of its peers across links, so that a cheat gets one try.
#pragma once

#include <functional>
#include <string>

namespace quatrain {

/// The record of all who reach a listener with the same credentials, since it cannot tell them apart. It lasts as long
/// as the process, and threads may share it.
class PeerRecord {
public:
  /// With no name, as on the connecting side, it remembers nothing.
  PeerRecord() = default;
  explicit PeerRecord(std::string name) : name(std::move(name)) {}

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
  std::string name;
};

} // namespace quatrain
