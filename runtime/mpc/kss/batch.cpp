#include "runtime/mpc/kss/batch.h"

#include <algorithm>

namespace quatrain::kss {

Batch::Batch(const Common &common, std::span<const uint32_t> numbers, Turns &turns, size_t seat)
    : common(common), turns(turns), seat(seat) {
  for (uint32_t number : numbers) {
    const Copy &copy = copies.emplace_back(common.layout, common.runId, number);
    if (common.layout.priority == Priority::Traffic)
      digests.emplace_back().start(Purpose::Stream, copy.salt);
  }
}

void Batch::deviate(Point point, size_t lane, std::span<Block> blocks) const {
  if (common.deviation)
    common.deviation(point, copies[lane].number, blocks);
}

void Batch::carry(Route route, Point point, std::span<Blocks> messages) {
  for (size_t lane = 0; route != Route::In && lane < messages.size(); ++lane)
    deviate(point, lane, messages[lane]);
  for (size_t first = 0, size = messages[0].size(); route != Route::Nowhere && first < size; first += partBlocks) {
    turns.await(seat);
    for (Blocks &message : messages) {
      auto part = std::as_writable_bytes(std::span(message).subspan(first, std::min(partBlocks, size - first)));
      route == Route::Out ? common.link.send(part) : common.link.receive(part);
    }
    turns.pass();
  }
  for (size_t lane = 0; point != Point::Opening && lane < digests.size(); ++lane)
    digests[lane].add(messages[lane]);
  Watch::checkpoint();
}

std::vector<Blocks> Batch::receive(Point point, size_t blocks) {
  std::vector<Blocks> messages(copies.size(), Blocks(blocks));
  carry(Route::In, point, messages);
  return messages;
}

void Turns::await(size_t seat) {
  for (std::unique_lock lock(mutex); current != seat; lock.lock()) {
    changed.wait_for(lock, Watch::interval, [&] { return current == seat || isAbandoned; });
    lock.unlock();
    throwIfAbandoned();
    Watch::checkpoint();
  }
}

void Turns::pass() {
  std::lock_guard lock(mutex);
  current = (current + 1) % seats;
  changed.notify_all();
}

void Turns::abandon() {
  isAbandoned = true;
  changed.notify_all();
}

void Turns::throwIfAbandoned() const {
  if (isAbandoned)
    throw PeerGone();
}

} // namespace quatrain::kss
