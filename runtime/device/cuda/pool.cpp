#include "runtime/device/cuda/pool.h"

#include "model/error.h"

#include <algorithm>
#include <utility>

namespace quatrain::cuda {
namespace {

struct Room {
  size_t free = 0, total = 0;
};

Room roomOn(const Driver &driver) {
  Room room;
  driver.check(driver.cuMemGetInfo(&room.free, &room.total), "tell its free memory");
  return room;
}

} // namespace

Pool::~Pool() {
  std::exchange(kept, {});
  queue.releasing([&] { freeIdle(); });
}

Buffer Pool::allocate(size_t bytes) {
  Queue::Turn turn(queue);
  bytes = std::max<size_t>(bytes, 1);
  std::byte *start = nullptr;
  if (auto same = idle.find(bytes); same != idle.end()) {
    start = idle.extract(same).mapped();
    idleBytes -= bytes;
  } else {
    start = fromDriver(bytes);
  }
  sizes[start] = bytes;
  peakBytes = std::max(peakBytes, usedBytes += bytes);
  return {start, [this, bytes](std::byte *freed) {
            queue.releasing([=, this] {
              sizes.erase(freed);
              usedBytes -= bytes;
              idle.emplace(bytes, freed);
              idleBytes += bytes;
              queue.clear(freed, bytes);
            });
          }};
}

std::byte *Pool::fromDriver(size_t bytes) {
  const Driver &driver = queue.driver;
  // Other processes may want the card too.
  if (idleBytes > roomOn(driver).total / 4)
    freeIdle();
  for (;; freeIdle()) {
    CUdeviceptr address = 0;
    if (CUresult status = driver.cuMemAlloc(&address, bytes); status != CUDA_ERROR_OUT_OF_MEMORY) {
      driver.check(status, "allocate memory");
      return reinterpret_cast<std::byte *>(address);
    }
    if (!idle.empty())
      continue;
    auto unused = std::ranges::find_if(kept, [](const auto &entry) { return entry.second.use_count() == 1; });
    if (unused == kept.end())
      throw Unavailable("the GPU has too little memory: this job needs another " + std::to_string((bytes >> 20) + 1) +
                        " MiB, and " + std::to_string(roomOn(driver).free >> 20) + " are free");
    // Its release may bring on others, which change the map.
    Buffer evicted = std::move(kept.extract(unused).mapped());
  }
}

void Pool::freeIdle() {
  auto unused = std::exchange(idle, {});
  idleBytes = 0;
  queue.finish();
  for (auto [bytes, start] : unused)
    queue.driver.check(queue.driver.cuMemFree(addressOf(start)), "free memory");
}

uint64_t Pool::spareBytes() {
  Queue::Turn turn(queue);
  auto [free, total] = roomOn(queue.driver);
  return free + idleBytes - std::min<uint64_t>(free + idleBytes, total / 32);
}

uint64_t Pool::availableBytes() {
  Queue::Turn turn(queue);
  uint64_t bytes = spareBytes();
  for (const auto &[owner, buffer] : kept)
    bytes += buffer.use_count() == 1 ? sizes.at(buffer.get()) : 0;
  return bytes;
}

void Pool::keep(uint64_t owner, Buffer buffer) {
  Queue::Turn turn(queue);
  kept[owner] = std::move(buffer);
}

Buffer Pool::keptFor(uint64_t owner) {
  Queue::Turn turn(queue);
  auto found = kept.find(owner);
  return found == kept.end() ? nullptr : found->second;
}

void Pool::forget(uint64_t owner) {
  queue.releasing([=, this] { kept.extract(owner); });
}

uint64_t Pool::takePeak() {
  Queue::Turn turn(queue);
  return std::exchange(peakBytes, usedBytes);
}

} // namespace quatrain::cuda
