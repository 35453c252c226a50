#include "runtime/net/cluster/encryption.h"

#include "model/encoding.h"
#include "model/error.h"
#include "runtime/core/digest.h"
#include "runtime/core/openssl.h"
#include "runtime/core/secrets.h"
#include "runtime/net/cluster/cluster.h"

#include <map>
#include <mutex>
#include <openssl/evp.h>

namespace quatrain::cluster {
namespace {

using Key = Secret<Digest>;
using Point = std::array<uint8_t, 32>;

constexpr int tagBytes = 16;

/// AES-256-GCM. Each key serves one message, so the nonce is fixed.
Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> cipherFor(const Key &key, bool encrypts) {
  constexpr uint8_t nonce[12] = {};
  Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> cipher(ensure(EVP_CIPHER_CTX_new()));
  ensure(EVP_CipherInit_ex(cipher.get(), EVP_aes_256_gcm(), nullptr, key.value.data(), nonce, encrypts));
  return cipher;
}

/// One end of a conversation with another rank.
struct Route {
  Transport &clear;
  uint32_t peer, channel;
  const Transport::Wait &wait;

  void seal(const Key &key, const void *bytes, int count) const {
    auto cipher = cipherFor(key, true);
    auto sealed = std::make_unique_for_overwrite<uint8_t[]>(count + tagBytes);
    int written = 0;
    ensure(EVP_CipherUpdate(cipher.get(), sealed.get(), &written, static_cast<const uint8_t *>(bytes), count));
    ensure(EVP_CipherFinal_ex(cipher.get(), &sealed[count], &written));
    ensure(EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_AEAD_GET_TAG, tagBytes, &sealed[count]));
    // After an exception from `wait`, MPI may still use the buffer.
    uint8_t *lent = sealed.release();
    clear.send(peer, channel, lent, count + tagBytes, wait);
    sealed.reset(lent);
  }

  /// Whether the message is authentic.
  bool open(const Key &key, void *bytes, int count) const {
    auto *lent = new uint8_t[count + tagBytes]();
    clear.receive(peer, channel, lent, count + tagBytes, wait);
    std::unique_ptr<uint8_t[]> sealed(lent);
    auto cipher = cipherFor(key, false);
    int written = 0;
    ensure(EVP_CipherUpdate(cipher.get(), static_cast<uint8_t *>(bytes), &written, sealed.get(), count));
    ensure(EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_AEAD_SET_TAG, tagBytes, &sealed[count]));
    return EVP_CipherFinal_ex(cipher.get(), sealed.get(), &written) == 1;
  }
};

/// One side of an X25519 exchange.
class Ephemeral {
public:
  Ephemeral() : own(ensure(EVP_PKEY_Q_keygen(nullptr, nullptr, "X25519"))) {
    size_t size = point.size();
    ensure(EVP_PKEY_get_raw_public_key(own.get(), point.data(), &size));
  }

  Key sharedWith(const Point &other) const {
    Owned<EVP_PKEY, EVP_PKEY_free> peer(
        ensure(EVP_PKEY_new_raw_public_key(EVP_PKEY_X25519, nullptr, other.data(), other.size())));
    Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> context(ensure(EVP_PKEY_CTX_new(own.get(), nullptr)));
    ensure(EVP_PKEY_derive_init(context.get()) == 1);
    Key shared;
    size_t size = shared.value.size();
    if (EVP_PKEY_derive_set_peer(context.get(), peer.get()) != 1 ||
        EVP_PKEY_derive(context.get(), shared.value.data(), &size) != 1)
      throw BadPeer("the key exchange between the ranks was changed on its way: " + takeOpensslError());
    return shared;
  }

  Point point{};

private:
  Owned<EVP_PKEY, EVP_PKEY_free> own;
};

class Encrypted final : public Transport {
public:
  Encrypted(Transport &clear, std::string_view secret, const Wait &wait) : clear(clear) {
    Key longTerm{sha256({"quatrain rank key", secret})};
    if (rank() != 0) {
      shareJobKey({clear, 0, commandChannel, wait}, longTerm);
      return;
    }
    jobKey.value = randomValue<Digest>();
    for (uint32_t other = 1; other < size(); ++other)
      shareJobKey({clear, other, commandChannel, wait}, longTerm);
  }

  void send(uint32_t to, uint32_t channel, const void *bytes, int count, const Wait &wait) override {
    Route{clear, to, channel, wait}.seal(nextKey(rank(), to, channel), bytes, count);
  }

  void receive(uint32_t from, uint32_t channel, void *bytes, int count, const Wait &wait) override {
    if (!Route{clear, from, channel, wait}.open(nextKey(from, rank(), channel), bytes, count))
      throw BadPeer("a message from rank " + std::to_string(from) + " was changed on its way");
  }

  uint32_t rank() const override { return clear.rank(); }
  uint32_t size() const override { return clear.size(); }

private:
  /// Between rank 0 and one other, which proves that it has the secret, and then gets the job's key.
  void shareJobKey(const Route &route, const Key &longTerm) {
    const bool leads = rank() == 0;
    const uint32_t follower = leads ? route.peer : rank(), count = size();
    Ephemeral own;
    Point other{};
    for (bool sends : {leads, !leads})
      sends ? clear.send(route.peer, route.channel, own.point.data(), sizeof(Point), route.wait)
            : clear.receive(route.peer, route.channel, other.data(), sizeof(Point), route.wait);
    Key shared = own.sharedWith(other);
    auto keyFor = [&](std::string_view purpose) {
      return Key{sha256({purpose, bytesOf(longTerm.value), bytesOf(shared.value), bytesOf(leads ? own.point : other),
                         bytesOf(leads ? other : own.point), bytesOf(follower), bytesOf(count)})};
    };
    Key proofKey = keyFor("quatrain rank proof"), wrappingKey = keyFor("quatrain job key");
    uint8_t proof = 0;
    if (!leads)
      route.seal(proofKey, &proof, sizeof(proof));
    if (!(leads ? route.open(proofKey, &proof, sizeof(proof)) : route.open(wrappingKey, &jobKey.value, sizeof(Digest))))
      throw Refused("rank " + std::to_string(follower) + " does not have the same key as rank 0");
    if (leads)
      route.seal(wrappingKey, &jobKey.value, sizeof(Digest));
  }

  /// A message opens only at its own place in its own conversation.
  Key nextKey(uint32_t from, uint32_t to, uint32_t channel) {
    const std::array conversation{from, to, channel};
    std::lock_guard lock(mutex);
    uint64_t number = messageCounts[conversation]++;
    return {sha256({"quatrain rank message", bytesOf(jobKey.value), bytesOf(conversation), bytesOf(number)})};
  }

  Transport &clear;
  Key jobKey;
  std::mutex mutex;
  std::map<std::array<uint32_t, 3>, uint64_t> messageCounts;
};

} // namespace

std::unique_ptr<Transport> encrypted(Transport &clear, std::string_view secret, const Transport::Wait &wait) {
  return std::make_unique<Encrypted>(clear, secret, wait);
}

} // namespace quatrain::cluster
