#include "model/encoding.h"
#include "runtime/core/secrets.h"
#include "test/runtime/support/expect.h"
#include "test/runtime/support/links.h"

#include <netinet/in.h>

namespace quatrain::test {
namespace {

using link::FrameHeader;
using link::FrameKind;
using link::Reach;

std::string frame(uint32_t number, std::string_view payload) {
  return std::string(bytesOf(FrameHeader::describe(FrameKind::Data, number, std::as_bytes(std::span(payload))))) +
         std::string(payload);
}

/// A link whose peer is a bare socket.
struct HalfLink {
  explicit HalfLink(Seconds timeout = patient) {
    auto [left, right] = link::Socket::pair();
    ours = clearLink(std::move(left), timeout);
    theirs = std::move(right);
  }
  std::unique_ptr<link::Link> ours;
  link::Socket theirs;
};

TEST(Link, BothSidesMaySendMuchBeforeEitherReceives) {
  LinkPair links;
  std::vector<std::byte> message((12 << 20) + 5);
  fillRandom(message);
  auto exchange = [&](link::Link &link) {
    std::vector<std::byte> received(message.size());
    link.send(message);
    link.flush();
    link.receive(received);
    return received == message;
  };
  auto other = inBackground([&] { return exchange(*links.second); });
  EXPECT_TRUE(exchange(*links.first));
  EXPECT_TRUE(other.get());
  EXPECT_EQ(links.first->traffic(), 2 * message.size());
}

TEST(Link, HeartbeatsKeepABusyPeerFromTimingOut) {
  constexpr Seconds timeout{2};
  LinkPair waiting(timeout), sending(timeout);
  std::vector<std::byte> sent(4 << 20), received(sent.size());
  auto waiter = inBackground([&] { return waiting.first->receiveValue<int>(); });
  auto sender = inBackground([&] { sending.first->send(sent), sending.first->flush(); });
  std::this_thread::sleep_for(1.25 * timeout);
  waiting.second->sendValue(7);
  waiting.second->flush();
  EXPECT_NO_THROW(sending.second->receive(received));
  EXPECT_EQ(waiter.get(), 7);
  EXPECT_NO_THROW(sender.get());
}

TEST(Link, EndsAtOnceAfterIdlingForHundredsOfHeartbeats) {
  HalfLink idle(Seconds(0.04));
  std::this_thread::sleep_for(Seconds(2));
  EXPECT_NO_THROW(idle.ours->end());
}

TEST(Link, TwoSidesThatWaitForEachOtherTimeOut) {
  LinkPair links(hasty);
  auto wait = [](std::unique_ptr<link::Link> link) { return throws<Unavailable>([&] { link->take(1); }); };
  auto other = inBackground([&] { return wait(std::move(links.second)); });
  EXPECT_TRUE(wait(std::move(links.first)));
  EXPECT_TRUE(other.get());
}

TEST(Link, AStalledPeerTimesOutBothWays) {
  EXPECT_TRUE(throws<Unavailable>([] { HalfLink(hasty).ours->take(1); }, "silent for 0.2 s"));
  std::vector<std::byte> message(16 << 20);
  EXPECT_TRUE(throws<Unavailable>([&] { HalfLink(hasty).ours->send(message); }, "has taken nothing"));
}

TEST(Link, APeerThatDiesIsReportedWithNoSignal) {
  HalfLink reading, writing;
  writeAll(reading.theirs, frame(0, "abcd").substr(0, 26));
  reading.theirs.close();
  EXPECT_TRUE(throws<PeerGone>([&] { reading.ours->take(4); }));
  writing.theirs.close();
  writing.ours->sendValue(1);
  EXPECT_TRUE(throws<PeerGone>([&] { writing.ours->flush(); }));
}

TEST(Link, ACleanEndIsToldFromADeath) {
  LinkPair reading, writing;
  for (LinkPair *links : {&reading, &writing}) {
    links->second->sendValue(5);
    links->second->end();
    links->second.reset();
    EXPECT_EQ(links->first->receiveValue<int>(), 5);
  }
  EXPECT_FALSE(reading.first->awaitMessage());
  EXPECT_TRUE(throws<PeerFinished>([&] { reading.first->take(1); }));
  writing.first->sendValue(1);
  EXPECT_TRUE(throws<PeerFinished>([&] { writing.first->flush(); }));
}

TEST(Link, AnyFlippedBitIsNoise) {
  const std::string good = frame(0, std::string(75, 'x'));
  for (size_t bit = 0; bit < 8 * good.size(); ++bit) {
    HalfLink link;
    std::string bad = good;
    bad[bit / 8] = static_cast<char>(bad[bit / 8] ^ 1 << bit % 8);
    writeAll(link.theirs, bad);
    ASSERT_TRUE(throws<BadPeer>([&] { link.ours->take(75); }, "noise")) << bit;
  }
}

TEST(Link, RefusesRepeatedFramesHugeLengthsAndWrongSizes) {
  HalfLink repeated, huge, small, foreign;
  writeAll(repeated.theirs, frame(0, "a") + frame(0, "a"));
  repeated.ours->take(1);
  EXPECT_TRUE(throws<BadPeer>([&] { repeated.ours->take(1); }, "header"));
  writeAll(huge.theirs, frame(0, std::string(link::maxPayload + 1, 0)).substr(0, sizeof(FrameHeader)));
  EXPECT_TRUE(throws<BadPeer>([&] { huge.ours->take(1); }, "header"));
  writeAll(small.theirs, frame(0, "abc"));
  EXPECT_TRUE(throws<BadPeer>([&] { small.ours->take(4); }, "wrong size"));
  writeAll(foreign.theirs, "GET /");
  EXPECT_TRUE(throws<BadPeer>([&] { foreign.ours->take(1); }, "does not speak"));
}

TEST(Link, AWatchCanStopAWait) {
  Watch watch([](uint64_t) { throw std::range_error("stopped"); });
  EXPECT_THROW(HalfLink().ours->take(1), std::range_error);
  EXPECT_THROW(link::Listener("127.0.0.1:0", Reach::Loopback).accept(patient), std::range_error);
}

TEST(Tcp, AListenerTakesSeveralPeers) {
  link::Listener listener("127.0.0.1:0", Reach::Loopback);
  EXPECT_EQ(listener.address(), "127.0.0.1:" + std::to_string(listener.port()));
  for (std::string word : {"one", "two"}) {
    auto calling = inBackground([&] { return link::connect(listener.address(), Reach::Loopback, patient); });
    link::Socket server = listener.accept(patient), client = calling.get();
    EXPECT_EQ(server.peerAddress(), client.localAddress());
    writeAll(client, word);
    EXPECT_EQ(readSome(server), word);
  }
  EXPECT_TRUE(throws<Unavailable>([&] { listener.accept(hasty); }, "no peer connected"));
  EXPECT_TRUE(throws<Unavailable>([&] { link::Listener(listener.address(), Reach::Loopback); }, "cannot listen"));
  auto accepting = inBackground([&] { return throws<Unavailable>([&] { listener.accept(patient); }, "closed"); });
  listener.close();
  EXPECT_TRUE(accepting.get());
}

TEST(Tcp, ConnectTriesAgainUntilThePeerListens) {
  // A port that is bound, and so ours, but refuses connections until `listen`.
  link::Socket server(socket(AF_INET, SOCK_STREAM, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_port = 0, .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
  ASSERT_EQ(bind(server.nativeHandle(), reinterpret_cast<sockaddr *>(&address), sizeof(address)), 0);
  auto client = inBackground([&] { return link::connect(server.localAddress(), Reach::Anywhere, patient); });
  EXPECT_TRUE(throws<Unavailable>([&] { link::connect(server.localAddress(), Reach::Loopback, hasty); }, "within"));
  ASSERT_EQ(listen(server.nativeHandle(), 1), 0);
  EXPECT_EQ(client.get().peerAddress(), server.localAddress());
}

TEST(Addresses, OnlyLoopbackIsInReachOfAClearLink) {
  for (const char *address : {"127.0.0.1:1", "127.9.9.9:1", "[::1]:1", "[::ffff:127.0.0.1]:1"})
    EXPECT_TRUE(link::isLoopback(address)) << address;
  for (const char *address : {"0.0.0.0:1", "192.0.2.1:1", "[::]:1", "[2001:db8::1]:1", "[::ffff:192.0.2.1]:1"}) {
    EXPECT_FALSE(link::isLoopback(address)) << address;
    EXPECT_TRUE(throws<Refused>([&] { link::requireReach(address, Reach::Loopback); }, "--insecure"));
    EXPECT_NO_THROW(link::requireReach(address, Reach::Anywhere));
  }
  for (const char *address : {"", "127.0.0.1", "127.0.0.1:", ":80", "127.0.0.1:65536", "127.0.0.1:8x", "::1:80"})
    EXPECT_TRUE(throws<Refused>([&] { link::isLoopback(address); }, "not an address")) << address;
}

} // namespace
} // namespace quatrain::test
