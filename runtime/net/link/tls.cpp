#include "runtime/net/link/tls.h"

#include "model/error.h"

#include <openssl/err.h>

namespace quatrain::link {
namespace {

/// Far below the 2^38 bytes that one AES-GCM key may protect in TLS 1.3.
constexpr uint64_t bytesPerKey = uint64_t{1} << 28;

bool isAboutCredentials(int reason) {
  switch (reason) {
  case SSL_R_BINDER_DOES_NOT_VERIFY:
  case SSL_R_CERTIFICATE_VERIFY_FAILED:
  case SSL_R_NO_SHARED_CIPHER:
  case SSL_R_NO_SUITABLE_SIGNATURE_ALGORITHM:
  case SSL_R_PEER_DID_NOT_RETURN_A_CERTIFICATE:
  case SSL_R_SSLV3_ALERT_BAD_CERTIFICATE:
  case SSL_R_SSLV3_ALERT_CERTIFICATE_EXPIRED:
  case SSL_R_SSLV3_ALERT_CERTIFICATE_REVOKED:
  case SSL_R_SSLV3_ALERT_CERTIFICATE_UNKNOWN:
  case SSL_R_SSLV3_ALERT_HANDSHAKE_FAILURE:
  case SSL_R_SSLV3_ALERT_UNSUPPORTED_CERTIFICATE:
  case SSL_R_TLSV13_ALERT_CERTIFICATE_REQUIRED:
  case SSL_R_TLSV1_ALERT_UNKNOWN_CA:
  // Versions of OpenSSL answer a wrong shared key with one or the other of these.
  case SSL_R_SSLV3_ALERT_ILLEGAL_PARAMETER:
  case SSL_R_TLSV1_ALERT_DECRYPT_ERROR: return true;
  default: return false;
  }
}

class TlsStream final : public Stream {
public:
  TlsStream(std::shared_ptr<const TlsSettings> shared, Socket connected, Side side)
      : Stream(std::move(connected)), settings(std::move(shared)), ssl(ensure(SSL_new(settings->context.get()))) {
    BIO *bio = ensure(BIO_new(socketMethod()));
    BIO_set_data(bio, this);
    BIO_set_init(bio, 1);
    SSL_set_bio(ssl.get(), bio, bio);
    side == Side::Listening ? SSL_set_accept_state(ssl.get()) : SSL_set_connect_state(ssl.get());
  }

  bool shakeHands() override {
    ERR_clear_error();
    if (int result = SSL_do_handshake(ssl.get()); result != 1) {
      if (!canRetry(result))
        throw PeerGone();
      return false;
    }
    if (settings->usesSharedKey ? !SSL_session_reused(ssl.get()) : !SSL_get0_peer_certificate(ssl.get()))
      throw Refused("the peer did not authenticate itself");
    return true;
  }

  bool waitsToWrite() const override { return SSL_want_write(ssl.get()); }

  std::optional<PublicKey> peerKey() const override { return keyIn(SSL_get0_peer_certificate(ssl.get())); }

  std::optional<size_t> read(std::span<std::byte> bytes) override {
    size_t count = 0;
    ERR_clear_error();
    if (int result = SSL_read_ex(ssl.get(), bytes.data(), bytes.size(), &count); result != 1)
      return canRetry(result) ? std::optional<size_t>(0) : std::nullopt;
    hasHeardData = true;
    return count;
  }

  size_t write(std::span<const std::byte> bytes) override {
    size_t count = 0;
    // Each call writes one record, and a packet for each would cost more than its encryption.
    moreFollows = bytes.size() > SSL3_RT_MAX_PLAIN_LENGTH;
    ERR_clear_error();
    if (int result = SSL_write_ex(ssl.get(), bytes.data(), bytes.size(), &count); result != 1) {
      if (!canRetry(result))
        throw PeerGone();
      return 0;
    }
    if (writtenWithKey += count; writtenWithKey >= bytesPerKey) {
      ensure(SSL_key_update(ssl.get(), SSL_KEY_UPDATE_NOT_REQUESTED));
      writtenWithKey = 0;
    }
    return count;
  }

private:
  /// After a call has failed: true if it only has to wait, and false if the peer has gone. Throws for anything else.
  bool canRetry(int result) {
    int error = SSL_get_error(ssl.get(), result);
    if (error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE)
      return true;
    int reason = ERR_GET_REASON(ERR_peek_error());
    if (error != SSL_ERROR_SSL || reason == SSL_R_UNEXPECTED_EOF_WHILE_READING)
      return false;
    std::string detail = takeOpensslError();
    if (firstBytes == frameMagic) {
      // A fatal `protocol_version` alert, by which a clear peer can tell what is wrong.
      constexpr uint8_t alert[] = {0x15, 3, 3, 0, 2, 2, 70};
      socket.write(std::as_bytes(std::span(alert)));
      throw Refused("the peer does not use TLS, and this side does");
    }
    if (hasHeardData || !isAboutCredentials(reason))
      throw BadPeer("the peer sent noise: TLS reports \"" + detail + "\"");
    if (settings->usesSharedKey)
      throw Refused("the peer does not have the same shared key (" + detail + ")");
    long verdict = SSL_get_verify_result(ssl.get());
    if (!settings->pinnedKeys.empty())
      throw Refused(verdict != X509_V_OK
                        ? "the peer's key is not the one in the roster"
                        : "the peer has no identity, or its roster lacks this side's key (" + detail + ")");
    if (verdict != X509_V_OK)
      throw Refused(std::string("the peer's certificate is refused: ") + X509_verify_cert_error_string(verdict));
    throw Refused("the peer has no certificate, or refuses this side's (" + detail + ")");
  }

  static int readSocket(BIO *bio, char *bytes, size_t size, size_t *count) {
    auto &self = *static_cast<TlsStream *>(BIO_get_data(bio));
    std::optional<size_t> result = self.socket.read(std::as_writable_bytes(std::span(bytes, size)));
    *count = result.value_or(0);
    self.firstBytes.append(bytes, std::min(*count, frameMagic.size() - self.firstBytes.size()));
    BIO_clear_retry_flags(bio);
    if (result == 0)
      BIO_set_retry_read(bio);
    return *count > 0;
  }

  static int writeSocket(BIO *bio, const char *bytes, size_t size, size_t *count) {
    auto &self = *static_cast<TlsStream *>(BIO_get_data(bio));
    *count = self.socket.write(std::as_bytes(std::span(bytes, size)), self.moreFollows);
    BIO_clear_retry_flags(bio);
    if (*count == 0)
      BIO_set_retry_write(bio);
    return *count > 0;
  }

  /// OpenSSL's own socket BIO raises SIGPIPE, and a failed write through it would hide the peer's last words.
  static const BIO_METHOD *socketMethod() {
    static const BIO_METHOD *const method = [] {
      BIO_METHOD *made = ensure(BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "quatrain socket"));
      ensure(BIO_meth_set_read_ex(made, readSocket));
      ensure(BIO_meth_set_write_ex(made, writeSocket));
      ensure(
          BIO_meth_set_ctrl(made, [](BIO *, int command, long, void *) -> long { return command == BIO_CTRL_FLUSH; }));
      return made;
    }();
    return method;
  }

  std::shared_ptr<const TlsSettings> settings;
  Owned<SSL, SSL_free> ssl;
  std::string firstBytes;
  bool hasHeardData = false, moreFollows = false;
  uint64_t writtenWithKey = 0;
};

} // namespace

std::optional<PublicKey> keyIn(const X509 *certificate) {
  const EVP_PKEY *key = certificate ? X509_get0_pubkey(certificate) : nullptr;
  PublicKey bytes;
  size_t size = bytes.size();
  if (!key || !EVP_PKEY_is_a(key, "ED25519") || !EVP_PKEY_get_raw_public_key(key, bytes.data(), &size))
    return {};
  return bytes;
}

std::unique_ptr<Stream> startTls(std::shared_ptr<const TlsSettings> settings, Socket socket, Side side) {
  return std::make_unique<TlsStream>(std::move(settings), std::move(socket), side);
}

} // namespace quatrain::link
