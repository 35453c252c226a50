// A roster, an identity, and what a member of a roster says before its session.
#include "model/encoding.h"
#include "runtime/net/mesh/membership.h"
#include "test/bytes/fuzz.h"

namespace quatrain::fuzz {
namespace {

/// Words, and each other character alone.
Pieces wordsOf(const std::string &text) {
  Pieces words;
  for (size_t at = 0; at < text.size(); at += words.back().size())
    words.push_back(text.substr(at, std::max<size_t>(text.find_first_of("{}[],=\"\n :.", at) - at, 1)));
  return words;
}

std::string sample(const char *name) { return readFile(sampleFolder() / name); }

/// With no TLS, so that edits reach the introduction.
struct Authenticated final : link::Stream {
  Authenticated(link::Socket socket, link::PublicKey key) : Stream(std::move(socket)), key(key) {}
  std::optional<link::PublicKey> peerKey() const override { return key; }
  link::PublicKey key;
};

/// `pieces` are the messages of bob to alice.
void introduce(const link::Membership &alice, link::PublicKey key, const Pieces &pieces) {
  constexpr Seconds patience{600};
  auto [ours, theirs] = link::Socket::pair();
  link::Link bob(std::make_unique<link::Stream>(std::move(theirs)), patience);
  for (const std::string &piece : pieces)
    bob.sendBytes(piece.substr(0, 1 << 12));
  bob.end();
  alice.admit(std::make_unique<Authenticated>(std::move(ours), key), patience);
}

Target rosters() {
  const link::Roster roster = link::Roster::parse(sample("roster.toml"));
  const link::Membership alice(roster, link::Identity::load(sampleFolder() / "alice.key"), {"alice", "bob"}, 0);
  auto meet = [alice, key = roster.members.at("bob").key](const Pieces &pieces) { introduce(alice, key, pieces); };
  const std::string facts = roster.facts(), name = "bob" + std::string(61, 0);
  return editing({
      {wordsOf(sample("roster.toml")),
       [roster](const Pieces &pieces) { roster.differencesFrom(link::Roster::parse(joined(pieces)).facts()); }},
      {wordsOf(sample("alice.key")),
       [](const Pieces &pieces) { link::Identity::load(writeScratch("alice.key", joined(pieces))).publicKey(); }},
      {wordsOf(facts), [roster](const Pieces &pieces) { roster.differencesFrom(joined(pieces)); }},
      // What follows the name is read once an edit has changed the digest.
      {{std::string(bytesOf(sha256({"quatrain roster", facts}))), name,
        std::string(bytesOf(static_cast<uint32_t>(facts.size()))), facts},
       meet},
  });
}

} // namespace

Targets rosterTargets() { return {{"roster", rosters}}; }

} // namespace quatrain::fuzz
