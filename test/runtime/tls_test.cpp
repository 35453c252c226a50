#include "runtime/core/openssl.h"
#include "runtime/net/link/security.h"
#include "test/runtime/support/expect.h"
#include "test/runtime/support/links.h"

#include <filesystem>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

namespace quatrain::test {
namespace {

using link::Security;
using link::Side;

Security keyOf(uint8_t filler) { return Security::sharedKey(std::vector(32, std::byte{filler})); }

/// Opens a link and exchanges a number. Gives "ok", or the error's status and message.
std::string talk(const Security &security, link::Socket socket, Side side, Seconds timeout = patient) {
  try {
    link::Link link(security.secure(std::move(socket), side, timeout), timeout);
    link.sendValue(static_cast<int>(side));
    return link.receiveValue<int>() == 1 - static_cast<int>(side) ? "ok" : "wrong number";
  } catch (const Error &error) {
    return std::to_string(error.status) + ": " + error.what();
  }
}

/// Over TCP, where a side that closes early resets the other.
testing::AssertionResult endsAs(const Security &server, const Security &client, std::string_view serverSays,
                                std::string_view clientSays) {
  link::Listener listener("127.0.0.1:0", link::Reach::Loopback);
  auto serving = inBackground([&] { return talk(server, listener.accept(patient), Side::Listening); });
  std::string clients = talk(client, connect(listener.address(), link::Reach::Loopback, patient), Side::Connecting);
  std::string servers = serving.get();
  return testing::AssertionResult(servers.starts_with(serverSays) && clients.starts_with(clientSays))
         << "server: " << servers << "; client: " << clients;
}

TEST(SharedKey, JoinsOnlyPeersWithTheSameKey) {
  EXPECT_TRUE(endsAs(keyOf(1), keyOf(1), "ok", "ok"));
  const char *refusal = "1: the peer does not have the same shared key";
  EXPECT_TRUE(endsAs(keyOf(1), keyOf(2), refusal, refusal));
  EXPECT_TRUE(throws<Refused>([] { Security::sharedKey(std::vector<std::byte>(15)); }, "16"));
}

TEST(SharedKey, BothSidesLearnThatOnlyOneUsesTls) {
  EXPECT_TRUE(endsAs(keyOf(1), Security::none(), "1: the peer does not use TLS", "1: the peer uses TLS"));
  EXPECT_TRUE(endsAs(Security::none(), keyOf(1), "1: the peer uses TLS", "1: the peer does not use TLS"));
}

TEST(SharedKey, AHandshakeEndsWithAPeerThatDiesStallsOrSendsNoise) {
  for (Side side : {Side::Listening, Side::Connecting}) {
    link::Socket widowed = link::Socket::pair().first;
    EXPECT_EQ(talk(keyOf(1), std::move(widowed), side), "4: the peer closed the link unexpectedly");
    auto [waiting, silent] = link::Socket::pair();
    EXPECT_EQ(talk(keyOf(1), std::move(waiting), side, hasty).substr(0, 26), "4: the peer did not finish");
    auto [hearing, noisy] = link::Socket::pair();
    writeAll(noisy, std::string(100, '\x9c'));
    EXPECT_EQ(talk(keyOf(1), std::move(hearing), side).substr(0, 22), "3: the peer sent noise");
  }
}

struct TlsPair {
  TlsPair() {
    auto sockets = link::Socket::pair();
    auto serving = inBackground([&] { return keyOf(1).secure(std::move(sockets.first), Side::Listening, patient); });
    client = keyOf(1).secure(std::move(sockets.second), Side::Connecting, patient);
    server = serving.get();
  }
  std::unique_ptr<link::Stream> server, client;
};

TEST(SharedKey, HidesWhatIsSentAndNoticesAChange) {
  TlsPair pair;
  const std::string secret(64, 's');
  ASSERT_EQ(pair.client->write(std::as_bytes(std::span(secret))), secret.size());
  std::string record = readSome(pair.server->socket);
  EXPECT_EQ(record.find("ssssssss"), std::string::npos);
  record[record.size() / 2] ^= 1;
  writeAll(pair.client->socket, record);
  EXPECT_TRUE(throws<BadPeer>([&] { link::Link(std::move(pair.server), patient).take(1); }, "noise"));
}

TEST(SharedKey, CarriesMoreThanOneTrafficKeyProtects) {
  TlsPair pair;
  link::Link server(std::move(pair.server), patient), client(std::move(pair.client), patient);
  constexpr int frames = (300 << 20) / link::maxPayload;
  auto sending = inBackground([&] {
    for (int index = 0; index < frames; ++index)
      std::memset(client.reserve(link::maxPayload), index, link::maxPayload);
    client.end();
  });
  for (int index = 0; index < frames; ++index)
    ASSERT_EQ(server.take(link::maxPayload)[1000], static_cast<std::byte>(index));
  EXPECT_FALSE(server.awaitMessage());
  sending.get();
}

class Certificates : public testing::Test {
protected:
  struct Identity {
    Owned<EVP_PKEY, EVP_PKEY_free> key{EVP_EC_gen("P-256")};
    Owned<X509, X509_free> certificate{X509_new()};
  };

  ~Certificates() override { std::filesystem::remove_all(folder); }

  /// Writes `name.pem` and `name.key`. With no issuer, it is an authority.
  Identity issue(const std::string &name, const Identity *issuer = nullptr, const std::string &alternative = "",
                 long secondsLeft = 86400) {
    Identity made;
    X509 *certificate = made.certificate.get();
    const Identity &signer = issuer ? *issuer : made;
    ensure(X509_set_version(certificate, X509_VERSION_3));
    ensure(X509_gmtime_adj(X509_getm_notBefore(certificate), -86400));
    ensure(X509_gmtime_adj(X509_getm_notAfter(certificate), secondsLeft));
    ensure(X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "O", MBSTRING_ASC,
                                      reinterpret_cast<const unsigned char *>(name.c_str()), -1, -1, 0));
    ensure(X509_set_issuer_name(certificate, X509_get_subject_name(signer.certificate.get())));
    ensure(X509_set_pubkey(certificate, made.key.get()));
    Owned<X509_EXTENSION, X509_EXTENSION_free> extension(
        ensure(X509V3_EXT_conf_nid(nullptr, nullptr, issuer ? NID_subject_alt_name : NID_basic_constraints,
                                   issuer ? alternative.c_str() : "CA:TRUE")));
    ensure(X509_add_ext(certificate, extension.get(), -1));
    ensure(X509_sign(certificate, signer.key.get(), EVP_sha256()));
    auto create = [&](const char *suffix) {
      return Owned<BIO, BIO_free>(BIO_new_file(path(name + suffix).c_str(), "w"));
    };
    ensure(PEM_write_bio_X509(create(".pem").get(), certificate));
    ensure(PEM_write_bio_PrivateKey(create(".key").get(), made.key.get(), nullptr, nullptr, 0, nullptr, nullptr));
    return made;
  }
  std::string path(const std::string &name) const { return folder + "/" + name; }
  Security as(const std::string &name, const std::string &peerName) const {
    return Security::certificates(path(name + ".pem"), path(name + ".key"), path("ca.pem"), peerName);
  }

  std::string folder = mkdtemp((testing::TempDir() + "quatrain-XXXXXX").data());
  Identity authority = issue("ca");
  Identity alice = issue("alice", &authority, "DNS:alice.test"), bob = issue("bob", &authority, "IP:127.0.0.1");
  static constexpr const char *refuses = "1: the peer's certificate is refused", *isRefused = "1: the peer has no cert";
};

TEST_F(Certificates, JoinPeersWithTheRightNames) {
  EXPECT_TRUE(endsAs(as("alice", "127.0.0.1"), as("bob", "alice.test"), "ok", "ok"));
}

TEST_F(Certificates, EachSideChecksTheOthersName) {
  EXPECT_TRUE(endsAs(as("alice", "carol.test"), as("bob", "alice.test"), refuses, isRefused));
  EXPECT_TRUE(endsAs(as("alice", "127.0.0.1"), as("bob", "carol.test"), isRefused, refuses));
}

TEST_F(Certificates, RefuseAnotherAuthorityAndAnExpiredDate) {
  Identity stranger = issue("stranger");
  issue("forged", &stranger, "IP:127.0.0.1");
  issue("expired", &authority, "IP:127.0.0.1", -60);
  for (const char *name : {"forged", "expired"})
    EXPECT_TRUE(endsAs(as("alice", "127.0.0.1"), as(name, "alice.test"), refuses, isRefused)) << name;
}

TEST_F(Certificates, DoNotStandInForASharedKey) {
  EXPECT_TRUE(endsAs(as("alice", "127.0.0.1"), keyOf(1), "1: ", "1: "));
  EXPECT_TRUE(endsAs(keyOf(1), as("bob", "alice.test"), "1: ", "1: "));
}

TEST_F(Certificates, BadFilesAreRefusedByName) {
  EXPECT_TRUE(throws<Refused>([&] { as("nobody", "alice.test"); }, "nobody.pem: No such file"));
  EXPECT_TRUE(throws<Refused>([&] { as("alice", ""); }, "name"));
  EXPECT_TRUE(throws<Refused>([&] { Security::certificates(path("alice.pem"), path("bob.key"), path("ca.pem"), "b"); },
                              "bob.key"));
}

} // namespace
} // namespace quatrain::test
