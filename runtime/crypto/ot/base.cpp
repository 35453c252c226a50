// With choice c, the receiver sends a random point r[1-c], and r[c] = aG - H(r[1-c]). The sender sends bG, and its key
// j is a hash of b(r[j] + H(r[1-j])). The receiver can compute key c, from a(bG).
#include "runtime/crypto/ot/base.h"

#include "model/encoding.h"
#include "runtime/core/openssl.h"
#include "runtime/core/taint.h"

#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/obj_mac.h>

namespace quatrain::ot {
namespace {

using Scalar = Owned<BIGNUM, BN_clear_free>;
using Point = Owned<EC_POINT, EC_POINT_clear_free>;
using Encoded = std::array<uint8_t, pointSize>;
using Request = std::array<Encoded, 2>;

class Curve {
public:
  Scalar randomScalar() {
    Scalar scalar(ensure(BN_new()));
    BN_set_flags(scalar.get(), BN_FLG_CONSTTIME);
    do
      ensure(BN_priv_rand_range(scalar.get(), EC_GROUP_get0_order(group.get())));
    while (BN_is_zero(scalar.get()));
    return scalar;
  }
  Point timesGenerator(const Scalar &scalar) {
    Point product = newPoint();
    ensure(EC_POINT_mul(group.get(), product.get(), scalar.get(), nullptr, nullptr, scratch.get()));
    return product;
  }
  Point times(const Scalar &scalar, const Point &point) {
    Point product = newPoint();
    ensure(EC_POINT_mul(group.get(), product.get(), nullptr, point.get(), scalar.get(), scratch.get()));
    return product;
  }
  Point add(Point sum, const Point &term) {
    ensure(EC_POINT_add(group.get(), sum.get(), sum.get(), term.get(), scratch.get()));
    return sum;
  }
  Point negate(Point point) {
    ensure(EC_POINT_invert(group.get(), point.get(), scratch.get()));
    return point;
  }

  /// The point at infinity, which no honest party meets, comes out as zeros.
  Encoded encode(const Point &point) {
    Encoded bytes{};
    ensure(EC_POINT_point2oct(group.get(), point.get(), POINT_CONVERSION_UNCOMPRESSED, bytes.data(), bytes.size(),
                              scratch.get()));
    return bytes;
  }
  Point decode(const Encoded &bytes) {
    Point point = bytes[0] == POINT_CONVERSION_UNCOMPRESSED ? parse(bytes) : nullptr;
    if (!point)
      throw BadPeer("the peer broke the protocol: a point of its oblivious transfer is not on the curve");
    return point;
  }

  /// A point of unknown logarithm: the first of a sequence of hashes that is the compressed form of one. The time
  /// depends on the input, which is public.
  Point hashToPoint(const Digest &linkId, uint32_t index, const Encoded &input) {
    for (uint32_t attempt = 0; attempt < 256; ++attempt) {
      Digest x = sha256({"quatrain ot point", bytesOf(linkId), bytesOf(index), bytesOf(input), bytesOf(attempt)});
      std::array<uint8_t, 1 + sizeof(x)> compressed;
      compressed[0] = POINT_CONVERSION_COMPRESSED | (sha256({"quatrain ot sign", bytesOf(x)})[0] & 1);
      std::ranges::copy(x, compressed.begin() + 1);
      if (Point point = parse(compressed))
        return point;
    }
    // Half of all attempts give a point. OpenSSL reports a lack of memory as it does a number that gives none.
    throw std::bad_alloc();
  }

private:
  Point newPoint() { return Point(ensure(EC_POINT_new(group.get()))); }
  Point parse(std::span<const uint8_t> bytes) {
    Point point = newPoint();
    if (EC_POINT_oct2point(group.get(), point.get(), bytes.data(), bytes.size(), scratch.get()))
      return point;
    ERR_clear_error();
    return nullptr;
  }

  Owned<EC_GROUP, EC_GROUP_free> group{ensure(EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1))};
  Owned<BN_CTX, BN_CTX_free> scratch{ensure(BN_CTX_secure_new())};
};

Block deriveKey(const Digest &linkId, uint32_t index, uint8_t choice, const Request &request, const Encoded &offer,
                const Secret<Encoded> &shared) {
  Secret<Digest> digest{sha256({"quatrain ot key", bytesOf(linkId), bytesOf(index), bytesOf(choice), bytesOf(request),
                                bytesOf(offer), bytesOf(shared.value)})};
  markSecret(std::as_bytes(std::span(digest.value)));
  return loadBlock(digest.value.data());
}

uint8_t choiceAt(const Block &choices, uint32_t index) { return choices[index / 64] >> index % 64 & 1; }

/// In constant time.
void swapIf(uint8_t choice, Request &request) {
  auto mask = static_cast<uint8_t>(spread(choice)[0]);
  for (size_t at = 0; at < pointSize; ++at) {
    uint8_t difference = (request[0][at] ^ request[1][at]) & mask;
    request[0][at] ^= difference;
    request[1][at] ^= difference;
  }
}

} // namespace

SecretVector<Block> sendBase(link::Link &link, const Digest &linkId) {
  Curve curve;
  std::vector<Scalar> secrets;
  std::vector<Encoded> offers;
  for (uint32_t index = 0; index < baseCount; ++index) {
    offers.push_back(curve.encode(curve.timesGenerator(secrets.emplace_back(curve.randomScalar()))));
    link.sendValue(offers.back());
  }
  link.flush();

  SecretVector<Block> keys;
  for (uint32_t index = 0; index < baseCount; ++index) {
    auto request = link.receiveValue<Request>();
    for (uint8_t choice : {0, 1}) {
      Point sum = curve.add(curve.decode(request[choice]), curve.hashToPoint(linkId, index, request[1 - choice]));
      Secret<Encoded> shared{curve.encode(curve.times(secrets[index], sum))};
      keys.push_back(deriveKey(linkId, index, choice, request, offers[index], shared));
    }
  }
  return keys;
}

SecretVector<Block> receiveBase(link::Link &link, const Digest &linkId, const Block &choices) {
  Curve curve;
  std::vector<Scalar> secrets;
  std::vector<Request> requests;
  for (uint32_t index = 0; index < baseCount; ++index) {
    Encoded decoy = curve.encode(curve.timesGenerator(curve.randomScalar()));
    Point real = curve.timesGenerator(secrets.emplace_back(curve.randomScalar()));
    real = curve.add(std::move(real), curve.negate(curve.hashToPoint(linkId, index, decoy)));
    Request &request = requests.emplace_back(Request{curve.encode(real), decoy});
    // The sender can work out how long each point takes to hash. Hashing both keeps the time from showing the decoy.
    curve.hashToPoint(linkId, index, request[0]);
    swapIf(choiceAt(choices, index), request);
    link.sendValue(request);
    // The sender has more to do, so it starts on the first requests while the rest are made.
    if (index % 16 == 15)
      link.flush();
  }

  SecretVector<Block> keys;
  for (uint32_t index = 0; index < baseCount; ++index) {
    auto offer = link.receiveValue<Encoded>();
    Secret<Encoded> shared{curve.encode(curve.times(secrets[index], curve.decode(offer)))};
    keys.push_back(deriveKey(linkId, index, choiceAt(choices, index), requests[index], offer, shared));
  }
  return keys;
}

} // namespace quatrain::ot
