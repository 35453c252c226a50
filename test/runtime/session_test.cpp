#include "runtime/core/secrets.h"
#include "runtime/session/session.h"
#include "test/runtime/support/expect.h"
#include "test/runtime/support/programs.h"
#include "test/runtime/support/relay.h"

#include <set>

namespace quatrain::test {
namespace {

using Fate = Relay::Fate;

constexpr uint64_t count = 3;
const vm::Program program = sumsProgram(count);
const vm::PortValues inputs = sumsInputs(count, 1);

Session open(uint32_t party, link::Socket &socket, Seconds timeout = patient, const vm::Program &played = program) {
  return {build(played), party, {std::move(socket), link::Security::none(), link::Side::Listening}, timeout};
}

vm::PortValues run(Session &session, int32_t party, const vm::PortValues &all = inputs) {
  return session.run(seenBy(party, program.inputs, all));
}

vm::PortValues expectedBy(int32_t party) { return seenBy(party, program.outputs, sumsOutputs(inputs)); }

/// Plays both parties through a relay, and waits for them.
template <typename Play> void playBoth(Relay &relay, Play play) {
  auto first = inBackground([&] { play(0, relay.ends[0]); });
  auto second = inBackground([&] { play(1, relay.ends[1]); });
  first.get();
  second.get();
  relay.join();
}

template <typename Play> void playBoth(Play play) {
  Relay relay(0, nullptr);
  playBoth(relay, play);
}

template <typename Action> Mismatch mismatchOf(Action action) {
  try {
    action();
  } catch (const Mismatch &mismatch) {
    return mismatch;
  }
  return {"nothing", ""};
}

TEST(Session, EachPartyGetsItsOwnOutputsOverTls) {
  link::Security security = link::Security::sharedKey(randomValue<std::array<std::byte, 32>>());
  link::Listener listener("127.0.0.1:0", security.reach());
  auto serving = inBackground([&] {
    Session session(build(program), 1, {listener.accept(patient), security, link::Side::Listening}, patient);
    int runs = 0;
    for (; session.peerContinues(); ++runs)
      EXPECT_EQ(run(session, 1), expectedBy(1));
    return runs;
  });
  Session session(build(program), 0,
                  {link::connect(listener.address(), security.reach(), patient), security, link::Side::Connecting},
                  patient);
  EXPECT_TRUE(throws<Refused>([&] { session.run(inputs); }, "another party"));
  for (int runs = 0; runs < 3; ++runs)
    EXPECT_EQ(run(session, 0), expectedBy(0));
  session.close();
  EXPECT_EQ(serving.get(), 3);
}

TEST(Session, RefusesPlain) {
  link::Socket socket = link::Socket::pair().first;
  EXPECT_TRUE(throws<Refused>([&] { open(0, socket, patient, plainProgram({{}})); }, "not a protocol"));
}

TEST(Session, SaysHowThePeersProgramDiffers) {
  playBoth([](int party, link::Socket &socket) {
    vm::Program own = sumsProgram(count + party);
    own.compilerVersion += "\x1b";
    Mismatch mismatch = mismatchOf([&] { open(party, socket, patient, own); });
    EXPECT_EQ(mismatch.subject, "program");
    EXPECT_EQ(mismatch.peerBackend, "yao");
    EXPECT_EQ(mismatch.peerVersion, "1.0 ");
    EXPECT_EQ(mismatch.peerInterface, sumsProgram(count + 1 - party).interface);
  });
}

TEST(Session, RefusesAPeerInTheSameRole) {
  playBoth(
      [](int, link::Socket &socket) { EXPECT_TRUE(throws<Mismatch>([&] { open(1, socket); }, "plays `bob` too")); });
}

TEST(Session, NamesThePublicInputsThatDiffer) {
  playBoth([](int party, link::Socket &socket) {
    Session session = open(party, socket);
    vm::PortValues own = inputs;
    own[2] = Words(1, party);
    EXPECT_EQ(mismatchOf([&] { run(session, party, own); }).ports, std::vector<uint32_t>{2});
    EXPECT_TRUE(throws<Unavailable>([&] { run(session, party); }, "closed"));
  });
}

TEST(Session, BothSidesLearnWhoseBatchIsLonger) {
  for (int longer : {-1, 0, 1})
    playBoth([&](int party, link::Socket &socket) {
      Session session = open(party, socket);
      EXPECT_EQ(run(session, party), expectedBy(party));
      if (party == longer)
        EXPECT_THROW(run(session, party), PeerFinished);
      else
        EXPECT_EQ(session.finish(), longer < 0);
    });
}

/// The payloads that each party sends in a session of two equal runs.
std::array<std::vector<std::string>, 2> transcript(const vm::PortValues &all, bool fails) {
  Relay relay(0, nullptr);
  playBoth(relay, [&](int party, link::Socket &socket) {
    Session session = open(party, socket);
    for (int runs = 0; runs < 2; ++runs)
      EXPECT_EQ(static_cast<bool>(throws<RunFailed>([&] { run(session, party, all); })), fails);
  });
  return {relay.sent[0], relay.sent[1]};
}

TEST(Session, MessagesHaveTheSameSizesWhateverTheSecretsAndTheVerdict) {
  auto zeros = transcript({Words(count), Words(count), Words{0}}, false);
  for (bool fails : {false, true}) {
    auto others = transcript(sumsInputs(count, 9, fails), fails);
    for (int party : {0, 1})
      EXPECT_TRUE(std::ranges::equal(zeros[party], others[party], {}, &std::string::size, &std::string::size));
  }
}

TEST(Session, EqualRunsShareNoBlockOfTheirTables) {
  auto payloads = transcript({Words(count), Words(count), Words{0}}, false);
  std::set<std::string> seen;
  for (const std::string &payload : payloads[0]) {
    // The short frames hold the digests of the public inputs, which are the same each time.
    for (size_t at = 0; payload.size() > 100 && at + 16 <= payload.size(); at += 16)
      ASSERT_TRUE(seen.insert(payload.substr(at, 16)).second);
  }
  EXPECT_GT(seen.size(), 4 * 62 * count);
}

/// How each party of one run ends: 0 with the right outputs, else with an error's status. Wrong outputs fail the test.
std::array<int, 2> statuses(int meddled, const Relay::Meddler &meddler, Seconds timeout = patient) {
  std::array<int, 2> ends{};
  Relay relay(meddled, meddler);
  playBoth(relay, [&](int party, link::Socket &socket) {
    try {
      Session session = open(party, socket, timeout);
      EXPECT_EQ(run(session, party), expectedBy(party));
    } catch (const Error &error) {
      ends[party] = error.status;
    }
  });
  return ends;
}

/// The offset of each frame that a party sends in a good run, and then the end of the last.
std::vector<size_t> frameOffsets(int party) {
  std::vector<size_t> offsets{0};
  statuses(party, [&](std::string &payload, size_t before) {
    offsets.push_back(before + payload.size());
    return Fate::Deliver;
  });
  return offsets;
}

class HostilePeer : public testing::TestWithParam<int> {
protected:
  const int hostile = GetParam(), honest = 1 - hostile;
  const std::vector<size_t> offsets = frameOffsets(hostile);
  std::span<const size_t> frames() const { return std::span(offsets).first(offsets.size() - 1); }
};

TEST_P(HostilePeer, ThatDiesAtAnyStageLeavesNoOutput) {
  for (size_t offset : frames()) {
    auto ends = statuses(hostile, [&](std::string &, size_t at) { return at < offset ? Fate::Deliver : Fate::Cut; });
    EXPECT_EQ(ends[honest], 4) << offset;
  }
}

TEST_P(HostilePeer, ThatStallsAtAnyStageLeavesNoOutput) {
  std::vector<std::future<std::array<int, 2>>> trials;
  for (size_t offset : frames())
    trials.push_back(inBackground([&, offset] {
      return statuses(
          hostile, [&](std::string &, size_t at) { return at < offset ? Fate::Deliver : Fate::Stall; }, Seconds(1));
    }));
  for (auto &trial : trials)
    EXPECT_EQ(trial.get()[honest], 4);
}

TEST_P(HostilePeer, WhoseNoiseHasGoodChecksumsIsCaughtAtAnyStage) {
  for (size_t offset : frames().subspan(1)) {
    auto ends = statuses(hostile, [&](std::string &payload, size_t at) {
      // The first bytes of a frame may be a count, which is as good as any other.
      if (at == offset)
        fillRandom(std::as_writable_bytes(std::span(payload)).subspan(payload.size() > 100 ? 8 : 0));
      if (at == offset && payload.size() <= 100)
        payload[0] = 0;
      return Fate::Deliver;
    });
    EXPECT_NE(ends[honest], 0) << offset;
    EXPECT_TRUE(ends[0] == 3 || ends[1] == 3) << offset;
  }
}

TEST_P(HostilePeer, CannotChangeAnOutputByFlippingABit) {
  const size_t first = offsets[offsets.size() - 4];
  std::mt19937_64 random(hostile);
  int caught = 0;
  for (int trial = 0; trial < 30; ++trial) {
    size_t target = first + random() % (offsets.back() - first);
    auto ends = statuses(hostile, [&](std::string &payload, size_t at) {
      if (target >= at && target < at + payload.size())
        payload[target - at] ^= 1;
      return Fate::Deliver;
    });
    caught += ends[0] == 3 || ends[1] == 3;
  }
  // A flip in a ciphertext that the evaluator does not use changes nothing, so it need not be caught.
  EXPECT_GT(caught, 0);
}

INSTANTIATE_TEST_SUITE_P(EachParty, HostilePeer, testing::Values(0, 1));

TEST(Latest, IsKeptForOneIdAndForNoOther) {
  Latest<int> latest;
  int made = 0;
  auto make = [&] { return std::make_shared<int>(++made); };
  const InputsId fixed;
  EXPECT_EQ(*latest.of(fixed, make), 1);
  EXPECT_EQ(*latest.of(fixed, make), 1);
  EXPECT_EQ(*latest.of({}, make), 2);
  EXPECT_EQ(*latest.of({}, make), 3);
}

} // namespace
} // namespace quatrain::test
