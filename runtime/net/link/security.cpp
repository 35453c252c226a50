#include "runtime/net/link/security.h"

#include "model/encoding.h"
#include "runtime/core/files.h"
#include "runtime/net/link/tls.h"

#include <algorithm>
#include <openssl/err.h>
#include <openssl/x509v3.h>

namespace quatrain::link {
namespace {

/// Names the shared key in the handshake. OpenSSL takes such a key as a session, which needs a context's name too.
constexpr unsigned char keyName[] = {'q', 'u', 'a', 't', 'r', 'a', 'i', 'n'};

/// A shared key is bound to one hash, so these are the suites with SHA-256.
constexpr const char *cipherSuites = "TLS_AES_128_GCM_SHA256:TLS_CHACHA20_POLY1305_SHA256";

std::shared_ptr<TlsSettings> baseSettings() {
  auto settings = std::make_shared<TlsSettings>();
  settings->context.reset(ensure(SSL_CTX_new(TLS_method())));
  SSL_CTX *context = settings->context.get();
  ensure(SSL_CTX_set_app_data(context, settings.get()));
  ensure(SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION));
  ensure(SSL_CTX_set_ciphersuites(context, cipherSuites));
  ensure(SSL_CTX_set_num_tickets(context, 0));
  ensure(SSL_CTX_set_session_id_context(context, keyName, sizeof(keyName)));
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_clear_options(context, SSL_OP_ALLOW_NO_DHE_KEX);
  SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE);
  SSL_CTX_set_read_ahead(context, 1);
  SSL_CTX_set_default_read_buffer_len(context, 128 << 10);
  // Under a shared key nothing is trusted, so a peer that offers a certificate instead is refused.
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  return settings;
}

/// The shared key as OpenSSL takes it, or null.
SSL_SESSION *newKeySession(SSL *ssl) {
  const Digest &key = static_cast<TlsSettings *>(SSL_CTX_get_app_data(SSL_get_SSL_CTX(ssl)))->sharedKey.value;
  constexpr unsigned char aes128GcmSha256[] = {0x13, 0x01};
  const SSL_CIPHER *cipher = SSL_CIPHER_find(ssl, aes128GcmSha256);
  Owned<SSL_SESSION, SSL_SESSION_free> session(SSL_SESSION_new());
  bool isReady = cipher && session && SSL_SESSION_set1_master_key(session.get(), key.data(), key.size()) &&
                 SSL_SESSION_set_cipher(session.get(), cipher) &&
                 SSL_SESSION_set1_id_context(session.get(), keyName, sizeof(keyName)) &&
                 SSL_SESSION_set_protocol_version(session.get(), TLS1_3_VERSION);
  return isReady ? session.release() : nullptr;
}

int offerKey(SSL *ssl, const EVP_MD *, const unsigned char **identity, size_t *size, SSL_SESSION **session) {
  *identity = keyName;
  *size = sizeof(keyName);
  *session = newKeySession(ssl);
  return *session != nullptr;
}

int findKey(SSL *ssl, const unsigned char *identity, size_t size, SSL_SESSION **session) {
  *session = std::ranges::equal(std::span(identity, size), keyName) ? newKeySession(ssl) : nullptr;
  return 1;
}

/// TLS carries a key only in a certificate, until OpenSSL 3.2.
Owned<X509, X509_free> selfSigned(EVP_PKEY *key) {
  Owned<X509, X509_free> certificate(ensure(X509_new()));
  X509_NAME *name = X509_get_subject_name(certificate.get());
  ensure(X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, keyName, sizeof(keyName), -1, 0));
  ensure(X509_set_issuer_name(certificate.get(), name));
  ensure(ASN1_INTEGER_set(X509_get_serialNumber(certificate.get()), 1));
  ensure(ASN1_TIME_set(X509_getm_notBefore(certificate.get()), 0));
  ensure(ASN1_TIME_set_string(X509_getm_notAfter(certificate.get()), "99991231235959Z"));
  ensure(X509_set_pubkey(certificate.get(), key));
  ensure(X509_sign(certificate.get(), key, nullptr));
  return certificate;
}

/// In place of the check of a chain. The handshake itself then proves that the peer holds the private key.
int checkPinnedKey(X509_STORE_CTX *offered, void *settings) {
  std::optional<PublicKey> key = keyIn(X509_STORE_CTX_get0_cert(offered));
  bool isPinned = key && std::ranges::count(static_cast<TlsSettings *>(settings)->pinnedKeys, *key) > 0;
  X509_STORE_CTX_set_error(offered, isPinned ? X509_V_OK : X509_V_ERR_CERT_REJECTED);
  return isPinned;
}

} // namespace

Security Security::none(Reach reach) { return {reach, nullptr}; }

Security Security::sharedKey(std::span<const std::byte> key) {
  if (key.size() < 16 || key.size() > 1024)
    throw Refused("a shared key must have from 16 to 1,024 bytes: make one with `quatrain psk`");
  std::shared_ptr<TlsSettings> settings = baseSettings();
  settings->usesSharedKey = true;
  settings->sharedKey.value = sha256({"quatrain link key", {reinterpret_cast<const char *>(key.data()), key.size()}});
  settings->accepted = sha256({"quatrain peers by key", bytesOf(settings->sharedKey.value)});
  SSL_CTX_set_psk_use_session_callback(settings->context.get(), offerKey);
  SSL_CTX_set_psk_find_session_callback(settings->context.get(), findKey);
  return {Reach::Anywhere, settings};
}

Security Security::certificates(const std::string &certificate, const std::string &key, const std::string &authority,
                                const std::string &peerName) {
  // OpenSSL takes an empty name to mean that any will do, and a leading dot to mean any subdomain.
  if (peerName.empty() || peerName.starts_with('.'))
    throw Refused("certificates need the peer's whole name");
  std::shared_ptr<TlsSettings> settings = baseSettings();
  SSL_CTX *context = settings->context.get();
  auto require = [](int result, const std::string &what) {
    if (result != 1)
      throw Refused("cannot use " + what + ": " + takeOpensslError());
  };
  ERR_clear_error();
  // An encrypted key is refused, where OpenSSL would stop to ask for its password on the terminal.
  SSL_CTX_set_default_passwd_cb(context, [](char *, int, int, void *) { return -1; });
  require(SSL_CTX_use_certificate_chain_file(context, certificate.c_str()), "the certificate " + certificate);
  require(SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM), "the key " + key);
  require(SSL_CTX_check_private_key(context), "the key " + key);
  require(SSL_CTX_load_verify_file(context, authority.c_str()), "the authority " + authority);

  X509_VERIFY_PARAM *expected = SSL_CTX_get0_param(context);
  X509_VERIFY_PARAM_set_hostflags(expected, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  if (!X509_VERIFY_PARAM_set1_ip_asc(expected, peerName.c_str()))
    require(X509_VERIFY_PARAM_set1_host(expected, peerName.data(), peerName.size()), "the peer's name");
  Digest trusted = sha256({InputFile(authority, "authority").bytes()});
  settings->accepted = sha256({"quatrain peers by certificate", bytesOf(trusted), peerName});
  return {Reach::Anywhere, settings};
}

Security Security::pinned(const Identity &identity, std::vector<PublicKey> peers) {
  std::shared_ptr<TlsSettings> settings = baseSettings();
  SSL_CTX *context = settings->context.get();
  ensure(SSL_CTX_use_certificate(context, selfSigned(identity.nativeHandle()).get()));
  ensure(SSL_CTX_use_PrivateKey(context, identity.nativeHandle()));
  SSL_CTX_set_cert_verify_callback(context, checkPinnedKey, settings.get());
  std::ranges::sort(peers);
  settings->accepted = sha256(
      {"quatrain peers by identity", {reinterpret_cast<const char *>(peers.data()), peers.size() * sizeof(PublicKey)}});
  settings->pinnedKeys = std::move(peers);
  return {Reach::Anywhere, settings};
}

std::optional<Digest> Security::acceptedPeers() const { return tls ? std::optional(tls->accepted) : std::nullopt; }

std::unique_ptr<Stream> Security::start(Socket socket, Side side) const {
  return tls ? startTls(tls, std::move(socket), side) : std::make_unique<Stream>(std::move(socket));
}

std::unique_ptr<Stream> Security::secure(Socket socket, Side side, Seconds timeout) const {
  std::unique_ptr<Stream> stream = start(std::move(socket), side);
  for (Clock::time_point deadline = deadlineAfter(timeout); !stream->shakeHands(); Watch::checkpoint()) {
    if (Clock::now() >= deadline)
      throw PeerSilent("the peer did not finish the TLS handshake within " + describe(timeout));
    stream->socket.wait(!stream->waitsToWrite(), stream->waitsToWrite(), deadline);
  }
  return stream;
}

} // namespace quatrain::link
