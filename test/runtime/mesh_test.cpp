// Every address is a loopback port that the test has just had from the system.
#include "runtime/net/mesh/membership.h"
#include "test/runtime/support/expect.h"
#include "test/runtime/support/links.h"

#include <algorithm>
#include <deque>

namespace quatrain::test {
namespace {

using namespace link;
using namespace std::chrono_literals;

/// For a wait that is meant to pass, but in which those who do come must meet.
constexpr Seconds brief{1.5};

struct Group {
  /// The names are not in alphabetical order, which decides who connects.
  explicit Group(uint32_t count, std::optional<uint32_t> withoutAddress = {}) {
    std::deque<Listener> ports;
    for (uint32_t member = 0; member < count; ++member) {
      names.push_back(std::array{"carol", "alice", "server.1", "bob", "firm.10"}[member]);
      identities.push_back(Identity::generate());
      roster.members[names.back()] = {
          identities.back().publicKey(),
          member == withoutAddress ? "" : ports.emplace_back("127.0.0.1:0", Reach::Loopback).address()};
    }
  }

  Membership member(uint32_t number) const { return {roster, identities[number], names, number}; }
  const std::string &addressOf(const std::string &name) const { return roster.members.at(name).address; }

  Roster roster;
  std::vector<std::string> names;
  std::vector<Identity> identities;
};

std::future<Mesh> start(Membership member, Seconds timeout = patient) {
  return inBackground([=] { return member.gather(timeout); });
}

/// Each link joins the two members that it should, and carries more than the sockets hold, both ways at once.
void expectWhole(std::vector<std::future<Mesh>> &members) {
  auto letter = [](uint32_t from, uint32_t to) { return std::string(300'000, char('a' + 5 * from + to)); };
  std::vector<std::future<void>> talks;
  for (std::future<Mesh> &member : members)
    talks.push_back(inBackground([&] {
      Mesh mesh = member.get();
      EXPECT_EQ(mesh.size(), members.size());
      const uint64_t before = mesh.traffic();
      for (uint32_t peer : mesh.peers())
        mesh.to(peer).sendBytes(letter(mesh.self(), peer));
      mesh.flush();
      for (uint32_t peer : mesh.peers())
        EXPECT_TRUE(mesh.to(peer).receiveBytes(300'000) == letter(peer, mesh.self()));
      EXPECT_EQ(mesh.traffic() - before, 600'000 * (members.size() - 1));
      for (uint32_t peer : mesh.peers())
        mesh.to(peer).end();
      for (uint32_t peer : mesh.peers())
        EXPECT_FALSE(mesh.to(peer).awaitMessage());
    }));
  for (std::future<void> &talk : talks)
    talk.get();
}

std::unique_ptr<Stream> call(const Group &group, const Identity &identity, const std::string &name) {
  return Security::pinned(identity, {group.roster.members.at(name).key})
      .secure(connect(group.addressOf(name), Reach::Anywhere, patient), Side::Connecting, patient);
}

TEST(Mesh, JoinsTwoToFiveMembersOfWhomOneMayHaveNoAddress) {
  for (uint32_t count = 2; count <= 5; ++count)
    for (std::optional<uint32_t> hidden : {std::optional<uint32_t>(), {0}, {1}}) {
      Group group(count, hidden);
      std::vector<std::future<Mesh>> members;
      for (uint32_t member = 0; member < count; ++member)
        members.push_back(start(group.member(member)));
      expectWhole(members);
    }
}

TEST(Mesh, MembersStartInAnyOrder) {
  std::array<uint32_t, 3> order{0, 1, 2};
  do {
    Group group(3);
    std::vector<std::future<Mesh>> members;
    for (uint32_t member : order) {
      members.push_back(start(group.member(member)));
      std::this_thread::sleep_for(30ms);
    }
    expectWhole(members);
  } while (std::ranges::next_permutation(order).found);
}

TEST(Mesh, AMemberThatIsRestartedTakesItsPlaceAgain) {
  Group group(3);
  std::vector<std::future<Mesh>> members;
  members.push_back(start(group.member(1)));
  EXPECT_TRUE(throws<Unavailable>([&] { group.member(2).gather(brief); }, "`carol` did not come"));
  members.push_back(start(group.member(2)));
  std::this_thread::sleep_for(brief);
  members.push_back(start(group.member(0)));
  expectWhole(members);
}

TEST(Mesh, AllNameTheMemberWhoNeverComes) {
  Group group(4);
  std::vector<std::future<Mesh>> members;
  for (uint32_t member = 1; member < 4; ++member)
    members.push_back(start(group.member(member), brief));
  for (std::future<Mesh> &member : members)
    EXPECT_TRUE(throws<Unavailable>([&] { member.get(); }, "`carol` did not come within 1.5 s"));
}

TEST(Mesh, StrangersDisturbNothing) {
  Group group(3);
  std::vector<std::future<Mesh>> members;
  members.push_back(start(group.member(1)));
  Socket idle = connect(group.addressOf("alice"), Reach::Anywhere, patient);
  Socket noisy = connect(group.addressOf("alice"), Reach::Anywhere, patient);
  writeAll(noisy, std::string(100, 'x'));
  Link stranger(call(group, Identity::generate(), "alice"), patient);
  EXPECT_TRUE(throws<Refused>([&] { stranger.awaitMessage(); }, "its roster lacks this side's key"));
  // Nor does a member that finishes its handshake and then says nothing.
  std::unique_ptr<Stream> mute = call(group, group.identities[0], "alice");
  std::this_thread::sleep_for(300ms);
  members.push_back(start(group.member(0)));
  members.push_back(start(group.member(2)));
  expectWhole(members);
}

TEST(Mesh, ACallerWithAWrongKeyGetsNoLink) {
  Group group(3), forged = group;
  forged.identities[2] = Identity::generate();
  forged.roster.members["server.1"].key = forged.identities[2].publicKey();
  auto alice = start(group.member(1), brief), carol = start(group.member(0), brief);
  EXPECT_TRUE(throws<Refused>([&] { forged.member(2).gather(patient); }, "its roster lacks this side's key"));
  EXPECT_TRUE(throws<Unavailable>([&] { alice.get(); }, "`server.1` did not come within 1.5 s; a caller at 127.0.0.1"));
  EXPECT_TRUE(throws<Unavailable>([&] { carol.get(); }, "the peer's key is not the one in the roster"));
}

TEST(Mesh, AListenerWithAnotherMembersKeyIsRefused) {
  Group group(3), swapped = group;
  std::swap(swapped.roster.members["alice"].key, swapped.roster.members["carol"].key);
  std::swap(swapped.identities[0], swapped.identities[1]);
  auto impostor = start(swapped.member(1), brief);
  EXPECT_TRUE(throws<Refused>([&] { group.member(2).gather(brief); }, "`alice`: the peer's key is not the one"));
  EXPECT_TRUE(throws<Unavailable>([&] { impostor.get(); }, "did not come"));
}

TEST(Mesh, AMemberCannotClaimAnothersName) {
  Group group(3), swapped = group;
  EXPECT_TRUE(throws<Refused>([&] { Membership(group.roster, group.identities[0], group.names, 2); },
                              "not that of `server.1`: the roster gives it to `carol`"));
  std::swap(swapped.roster.members["server.1"].key, swapped.roster.members["carol"].key);
  std::swap(swapped.identities[0], swapped.identities[2]);
  auto impostor = start(swapped.member(2), brief);
  EXPECT_TRUE(throws<Refused>([&] { group.member(1).gather(brief); }, "key of `carol`, and claims to be `server.1`"));
  EXPECT_TRUE(throws<Refused>([&] { impostor.get(); }, "another roster"));
}

TEST(Mesh, NorWithTheRightRoster) {
  Group group(3);
  auto alice = start(group.member(1), brief);
  Link carol(call(group, group.identities[0], "alice"), patient);
  carol.sendBytes(carol.receiveBytes(96).substr(0, 32) + "server.1" + std::string(56, 0));
  carol.flush();
  EXPECT_TRUE(throws<Refused>([&] { alice.get(); }, "key of `carol`, and claims to be `server.1`"));
}

TEST(Mesh, EveryMemberLearnsHowOneRosterDiffers) {
  Group group(5), other = group;
  other.roster.minimum = 3;
  std::vector<std::future<Mesh>> members;
  for (uint32_t member = 0; member < 5; ++member)
    members.push_back(start((member == 3 ? other : group).member(member)));
  for (uint32_t member = 0; member < 5; ++member)
    EXPECT_TRUE(throws<Refused>([&] { members[member].get(); },
                                member == 3 ? "the minimum is 3 here and not given there"
                                            : "`bob`: the peer has another roster: the minimum is not given here"));
}

TEST(Mesh, EitherOfTwoMembersMayServe) {
  Group group(2);
  for (uint32_t server = 0; server < 2; ++server) {
    const Membership serving = group.member(server);
    Listener listener(serving.addressOf(server), Reach::Anywhere);
    std::vector<std::future<Mesh>> members;
    members.push_back(start(group.member(1 - server)));
    members.push_back(inBackground([&] {
      return serving.admit(serving.security().secure(listener.accept(patient), Side::Listening, patient), patient);
    }));
    expectWhole(members);
  }
}

TEST(Mesh, RefusesMembersThatCannotMeet) {
  Group group(3, 0);
  group.roster.members["alice"].address = "";
  EXPECT_TRUE(throws<Refused>([&] { group.member(2); }, "neither `carol` nor `alice` an address"));
  group.roster.members.erase("alice");
  EXPECT_TRUE(throws<Refused>([&] { group.member(2); }, "no party `alice`"));
}

TEST(Mesh, AWatchStopsTheWait) {
  Group group(3);
  {
    Watch watch([](uint64_t) { throw std::range_error("stop"); });
    EXPECT_THROW(group.member(0).gather(patient), std::range_error);
  }
  EXPECT_NO_THROW(Listener(group.addressOf("carol"), Reach::Loopback));
}

TEST(Roster, HoldsAllThatItsFileSaysWhateverTheLayout) {
  Group group(3);
  auto key = [&](int member) { return "key = \"" + publicKeyText(group.identities[member].publicKey()) + "\""; };
  const std::string top = "name = \"Soci\u00e9t\u00e9\"\nservers = [\"s.1\", \"a\", \"b\"]\nminimum = 2\n";
  Roster roster = Roster::parse(top + "[parties]\n\"s.1\" = { " + key(0) + ", address = \"[::1]:7\" }\na = { " +
                                key(1) + " }\nb = { " + key(2) + " }\n");
  EXPECT_EQ(roster.name, "Soci\u00e9t\u00e9");
  EXPECT_EQ(roster.servers, (std::vector<std::string>{"s.1", "a", "b"}));
  EXPECT_EQ(roster.minimum, 2U);
  EXPECT_EQ(roster.members["s.1"].address, "[::1]:7");
  EXPECT_EQ(roster.members["b"].key, group.identities[2].publicKey());
  Roster again = Roster::parse("# A comment\n" + top + "[parties.b]\n" + key(2) + "\n[parties.a]\n" + key(1) +
                               "\r\n[parties.'s.1']\naddress = '[::1]:7'\n" + key(0));
  EXPECT_EQ(again.facts(), roster.facts());
  std::swap(again.servers[1], again.servers[2]);
  EXPECT_EQ(roster.differencesFrom(again.facts()), "server 1 is a here and b there; server 2 is b here and a there");
  EXPECT_EQ(roster.differencesFrom(roster.facts() + "\x1b[2J\t\x07\n"), "?[2J is not given here and ? there");
}

} // namespace
} // namespace quatrain::test
