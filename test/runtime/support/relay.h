// A network between two sockets that can record, damage, cut or stall what passes.
#pragma once

#include "model/encoding.h"
#include "test/runtime/support/links.h"

#include <functional>
#include <sys/socket.h>

namespace quatrain::test {

class Relay {
public:
  enum class Fate { Deliver, Cut, Stall };
  /// Sees the payload of each data frame from one side, with the number of such bytes before it, and may change it.
  /// The frame is then given a good checksum, as an attacker would.
  using Meddler = std::function<Fate(std::string &payload, size_t before)>;

  Relay(int meddledSide, Meddler meddler) {
    for (int side : {0, 1})
      std::tie(ends[side], inner[side]) = link::Socket::pair();
    for (int side : {0, 1})
      pumps[side] = std::thread(&Relay::pump, this, side, side == meddledSide ? meddler : nullptr);
  }
  ~Relay() { join(); }

  /// Waits until both parties have closed their sockets.
  void join() {
    for (int side : {0, 1})
      ends[side].close();
    for (std::thread &pump : pumps)
      if (pump.joinable())
        pump.join();
  }

  link::Socket ends[2];
  /// The payloads that each side sent. Read them after `join`.
  std::vector<std::string> sent[2];

private:
  void pump(int side, const Meddler &meddler) {
    std::string buffered;
    size_t before = 0;
    Fate fate = Fate::Deliver;
    for (std::string more; fate != Fate::Cut && !(more = readSome(inner[side])).empty();) {
      buffered += more;
      for (link::FrameHeader header; fate == Fate::Deliver && buffered.size() >= sizeof(header);) {
        std::memcpy(&header, buffered.data(), sizeof(header));
        if (buffered.size() < sizeof(header) + header.length)
          break;
        std::string payload = buffered.substr(sizeof(header), header.length);
        buffered.erase(0, sizeof(header) + header.length);
        if (header.kind == link::FrameKind::Data) {
          sent[side].push_back(payload);
          if (meddler)
            fate = meddler(payload, before);
          before += header.length;
        }
        header = link::FrameHeader::describe(header.kind, header.number, std::as_bytes(std::span(payload)));
        if (fate == Fate::Deliver)
          writeAll(inner[1 - side], std::string(bytesOf(header)) + payload);
      }
    }
    shutdown(inner[side].nativeHandle(), SHUT_RD);
    shutdown(inner[1 - side].nativeHandle(), SHUT_WR);
  }

  link::Socket inner[2];
  std::thread pumps[2];
};

} // namespace quatrain::test
