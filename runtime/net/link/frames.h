// The frames that a link sends. frames.cpp gives their layout.
#pragma once

#include "runtime/net/link/stream.h"

#include <deque>
#include <memory>
#include <vector>

namespace quatrain::link {

enum class FrameKind : uint8_t { Data, Heartbeat, End };

constexpr size_t maxPayload = 128 << 10;

struct FrameHeader {
  char magic[3];
  FrameKind kind;
  /// The length comes twice, so that noise in it is noticed before anybody waits for that many bytes.
  uint32_t length, invertedLength;
  /// How many data frames came before, modulo 2^32.
  uint32_t number;
  /// Against accidents on a clear link. It stops no attacker.
  uint64_t checksum;

  static FrameHeader describe(FrameKind kind, uint32_t number, std::span<const std::byte> payload = {});
};
static_assert(sizeof(FrameHeader) == 24);

/// Takes frames from a stream, checks them, and queues their payloads.
class FrameReader {
public:
  /// Reads what is there, up to the end of one data frame, and tells whether anything was. Throws `BadPeer`.
  bool readFrom(Stream &stream);

  bool hasPayload() const { return !queue.empty(); }
  /// The oldest payload, which lasts until the next call.
  std::span<const std::byte> nextPayload();

  /// Whether more may come, and there is room for it. The room lets both sides send 16 MiB before either receives.
  bool wantsMore() const { return !hasEnded && !isCutOff && queue.size() < (16 << 20) / maxPayload + 2; }
  bool hasEnded = false, isCutOff = false;

private:
  struct Payload {
    std::unique_ptr<std::byte[]> bytes;
    size_t size = 0;
  };

  void checkHeader() const;
  void finishFrame();

  FrameHeader header{};
  /// Of the header and then the payload.
  size_t filled = 0;
  uint32_t dataFrames = 0;
  Payload arriving, current;
  std::deque<Payload> queue;
  std::vector<Payload> spares;
};

} // namespace quatrain::link
