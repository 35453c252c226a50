#include "runtime/crypto/ot/ot.h"
#include "runtime/crypto/prg.h"
#include "test/runtime/support/expect.h"
#include "test/runtime/support/links.h"

#include <set>

namespace quatrain::test {
namespace {

bool bitOf(std::span<const Block> blocks, size_t index) {
  return blocks[index / 128][index / 64 % 2] >> index % 64 & 1;
}

/// How many of the receiver's keys are those that it chose, and how many are those that it did not.
std::pair<int, int> transferKeys(const Digest &sendersId, const Digest &receiversId) {
  LinkPair links;
  auto sender = inBackground([&] { return ot::sendBase(*links.first, sendersId); });
  Block choices = randomValue<Block>();
  SecretVector<Block> got = ot::receiveBase(*links.second, receiversId, choices), offered = sender.get();
  EXPECT_EQ(links.first->traffic(), ot::baseTraffic);
  int chosen = 0, others = 0;
  for (size_t index = 0; index < ot::baseCount; ++index) {
    bool choice = bitOf({&choices, 1}, index);
    chosen += areEqual(got[index], offered[2 * index + choice]);
    others += areEqual(got[index], offered[2 * index + !choice]);
  }
  return {chosen, others};
}

TEST(BaseTransfer, GivesTheChosenKeyAndNotTheOther) { EXPECT_EQ(transferKeys({1}, {1}), std::pair(128, 0)); }

TEST(BaseTransfer, KeysAreBoundToTheLink) { EXPECT_EQ(transferKeys({1}, {2}), std::pair(0, 0)); }

TEST(BaseTransfer, RefusesPointsOffTheCurve) {
  for (uint8_t form : {0, 4})
    for (bool isSender : {false, true}) {
      LinkPair links;
      std::array<uint8_t, ot::pointSize> point{form, 1, 2, 3};
      for (size_t index = 0; index < 2 * ot::baseCount; ++index)
        links.second->sendValue(point);
      links.second->flush();
      EXPECT_TRUE(throws<BadPeer>(
          [&] { isSender ? ot::sendBase(*links.first, {}) : ot::receiveBase(*links.first, {}, Block{}); },
          "not on the curve"));
    }
}

TEST(Keystream, IsAesInCounterMode) {
  // AES-128 of blocks 0, 1 and 2 under the zero key, from test cases 1 and 2 of the GCM specification.
  const char *expected[] = {"\x66\xe9\x4b\xd4\xef\x8a\x2c\x3b\x88\x4c\xfa\x59\xca\x34\x2b\x2e",
                            "\x58\xe2\xfc\xce\xfa\x7e\x30\x61\x36\x7f\x1d\x57\xa4\xe7\x45\x5a",
                            "\x03\x88\xda\xce\x60\xb6\xa3\x92\xf3\x28\xc2\xb9\x71\xb2\xfe\x78"};
  Prg stream(Block{});
  for (const char *bytes : expected) {
    Block block{};
    stream.xorInto({&block, 1});
    EXPECT_TRUE(areEqual(block, loadBlock(bytes)));
  }
}

class CorrelatedOt : public testing::TestWithParam<ot::Adversary> {};
INSTANTIATE_TEST_SUITE_P(, CorrelatedOt, testing::Values(ot::Adversary::SemiHonest, ot::Adversary::Malicious));

TEST_P(CorrelatedOt, RowsDifferByDeltaWhereChosenAndNeverRepeat) {
  LinkPair links;
  auto starting = inBackground([&] { return ot::makeSender(GetParam(), *links.first, {}); });
  auto receiver = ot::makeReceiver(GetParam(), *links.second, {});
  auto sender = starting.get();
  EXPECT_FALSE(areEqual(sender->delta(), Block{}));
  std::set<uint64_t> seen;
  for (size_t count : {128, 4096, 384, 9088, 128}) {
    uint64_t before = links.first->traffic();
    std::vector<Block> choices(count / 128), senders(count), receivers(count);
    fillRandom(std::as_writable_bytes(std::span(choices)));
    auto sending = inBackground([&] { sender->extend(senders); });
    receiver->extend(choices, receivers);
    links.second->flush();
    sending.get();
    EXPECT_EQ(links.first->traffic() - before, ot::traffic(GetParam(), count));
    for (size_t row = 0; row < count; ++row) {
      ASSERT_TRUE(areEqual(receivers[row], senders[row] ^ (sender->delta() & spread(bitOf(choices, row))))) << row;
      ASSERT_TRUE(seen.insert(receivers[row][0]).second);
    }
  }
}

} // namespace
} // namespace quatrain::test
