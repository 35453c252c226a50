// The encryption between ranks, over a network that an attacker reads and writes.
#include "runtime/net/cluster/encryption.h"
#include "test/runtime/support/expect.h"
#include "test/runtime/support/links.h"

#include <algorithm>
#include <deque>
#include <map>

namespace quatrain::test {
namespace {

using cluster::Transport;

class EncryptedRanks : public testing::Test {
protected:
  static constexpr uint32_t count = 3;
  using Queue = std::deque<std::string>;

  struct Port final : Transport {
    Port(EncryptedRanks &network, uint32_t own) : network(network), own(own) {}

    void send(uint32_t to, uint32_t channel, const void *bytes, int size, const Wait &) override {
      std::lock_guard lock(network.mutex);
      std::string &message = network.queue(own, to, channel).emplace_back(static_cast<const char *>(bytes), size);
      if (network.sent.size() == network.spoiled)
        message[0] ^= 1;
      network.sent.push_back(message);
    }
    void receive(uint32_t from, uint32_t channel, void *bytes, int size, const Wait &) override {
      for (;; std::this_thread::yield()) {
        std::lock_guard lock(network.mutex);
        if (Queue &queue = network.queue(from, own, channel); !queue.empty()) {
          queue.front().copy(static_cast<char *>(bytes), size);
          return queue.pop_front();
        }
        if (network.hasFailed)
          throw PeerGone();
      }
    }
    uint32_t rank() const override { return own; }
    uint32_t size() const override { return count; }

    EncryptedRanks &network;
    uint32_t own;
  };

  Queue &queue(uint32_t from, uint32_t to, uint32_t channel = 0) { return queues[{from, to, channel}]; }

  /// Starts a job. Gives the refusal, if there is one.
  std::string join(std::array<std::string, count> secrets = {"key", "key", "key"}) {
    queues.clear();
    sent.clear();
    hasFailed = false;
    std::string refusal;
    std::vector<std::jthread> threads;
    for (uint32_t rank = 0; rank < count; ++rank)
      threads.emplace_back([&, rank] {
        try {
          ranks[rank] = cluster::encrypted(ports[rank], secrets[rank], {});
        } catch (const Error &error) {
          std::lock_guard lock(mutex);
          if (!std::exchange(hasFailed, true))
            refusal = error.what();
        }
      });
    threads.clear();
    return refusal;
  }

  void say(uint32_t from, uint32_t to, uint32_t channel = 0) {
    ranks[from]->send(to, channel, text.data(), int(text.size()), {});
  }
  std::string hear(uint32_t from, uint32_t to, uint32_t channel = 0) {
    std::string heard(text.size(), 0);
    ranks[to]->receive(from, channel, heard.data(), int(heard.size()), {});
    return heard;
  }

  const std::string text = "the seed of a copy";
  std::mutex mutex;
  std::map<std::array<uint32_t, 3>, Queue> queues;
  std::vector<std::string> sent;
  size_t spoiled = SIZE_MAX;
  bool hasFailed = false;
  Port ports[count] = {{*this, 0}, {*this, 1}, {*this, 2}};
  std::unique_ptr<Transport> ranks[count];
};

TEST_F(EncryptedRanks, AnyTwoTalkAndNoMessageRepeatsOrShows) {
  ASSERT_EQ(join(), "");
  sent.clear();
  for (auto [from, to, channel] : {std::array{0U, 1U, 0U}, {0U, 1U, 0U}, {1U, 0U, 0U}, {0U, 1U, 1U}, {2U, 1U, 0U}}) {
    say(from, to, channel);
    EXPECT_EQ(hear(from, to, channel), text);
    EXPECT_EQ(sent.back().find("seed"), std::string::npos);
    EXPECT_EQ(std::ranges::count(sent, sent.back()), 1);
  }
}

TEST_F(EncryptedRanks, AMessageOpensOnlyUnchangedAndInItsPlace) {
  ASSERT_EQ(join(), "");
  say(0, 1);
  const std::string ofEarlierJob = sent.back();
  auto isRefusedAt = [&](const std::string &message, uint32_t from, uint32_t to, uint32_t channel) {
    queue(from, to, channel) = {message};
    return throws<BadPeer>([&] { hear(from, to, channel); }, "changed on its way");
  };
  ASSERT_EQ(join(), "");
  EXPECT_TRUE(isRefusedAt(ofEarlierJob, 0, 1, 0));

  ASSERT_EQ(join(), "");
  say(0, 1);
  const std::string good = sent.back();
  EXPECT_EQ(hear(0, 1), text);
  for (auto [from, to, channel] : {std::array{0U, 1U, 0U}, {1U, 0U, 0U}, {0U, 2U, 0U}, {2U, 1U, 0U}, {0U, 1U, 1U}})
    EXPECT_TRUE(isRefusedAt(good, from, to, channel));
  for (uint32_t at = 0; at < good.size(); ++at) {
    say(0, 1, 2 + at);
    sent.back()[at] ^= 1;
    EXPECT_TRUE(isRefusedAt(sent.back(), 0, 1, 2 + at));
  }
}

TEST_F(EncryptedRanks, ARankWithAnotherKeyIsRefused) {
  EXPECT_EQ(join({"key", "key", "other"}), "rank 2 does not have the same key as rank 0");
}

TEST_F(EncryptedRanks, AChangeToAnyMessageOfTheKeyExchangeIsNoticed) {
  ASSERT_EQ(join(), "");
  for (size_t left = sent.size(); left-- > 0;) {
    spoiled = left;
    EXPECT_NE(join(), "") << spoiled;
  }
}

} // namespace
} // namespace quatrain::test
