// Some copies that one thread takes through the circuit together, and the way that their messages go.
#pragma once

#include "runtime/mpc/kss/copy.h"
#include "runtime/mpc/kss/deviation.h"
#include "runtime/net/link/link.h"

namespace quatrain::kss {

/// `Nowhere` is for a message that is made only to be hashed.
enum class Route { Out, In, Nowhere };

/// A copy's message travels in parts of at most so many blocks: the tables of 1,024 gates.
constexpr size_t partBlocks = 2048;

class Turns;

class Batch {
public:
  /// What the batches of one run share.
  struct Common {
    const Layout &layout;
    Block runId;
    link::Link &link;
    const Deviation &deviation;
  };

  Batch(const Common &common, std::span<const uint32_t> numbers, Turns &turns, size_t seat);

  /// Moves one message of each copy, all of one size. Every batch of a wave makes the same calls.
  void carry(Route route, Point point, std::span<Blocks> messages);
  std::vector<Blocks> receive(Point point, size_t blocks);
  void deviate(Point point, size_t lane, std::span<Block> blocks) const;

  /// Under traffic priority: of all that the copy's messages have held, its opening aside.
  Digest digest(size_t lane) { return digests[lane].finish(); }

  std::vector<Copy> copies;

private:
  const Common &common;
  Turns &turns;
  size_t seat;
  std::vector<Hasher> digests;
};

/// Lets the threads of a wave use the link in turn, round and round.
class Turns {
public:
  explicit Turns(size_t seats) : seats(seats) {}

  void await(size_t seat);
  void pass();
  /// From now on, `await` and `throwIfAbandoned` throw `PeerGone`.
  void abandon();
  void throwIfAbandoned() const;

private:
  size_t seats, current = 0;
  std::atomic<bool> isAbandoned = false;
  std::mutex mutex;
  std::condition_variable changed;
};

} // namespace quatrain::kss
