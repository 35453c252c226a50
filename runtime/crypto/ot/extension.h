// Oblivious transfer extension (Ishai, Kilian, Nissim and Petrank), against a curious peer. checked.h adds to it.
//
// For each choice bit r, the sender gets a row q and the receiver t = q ^ r * s, where s is the sender's secret for the
// whole link. Rows are thus correlated, and must be hashed before use. Both sides extend by the same amounts in turn.
#pragma once

#include "runtime/core/openssl.h"
#include "runtime/crypto/ot/base.h"

#include <openssl/evp.h>

namespace quatrain::ot {

/// The rows of one `extend` are a multiple of `baseCount`, and at most this many. Each costs one block of traffic.
constexpr size_t maxRows = 4096;

constexpr uint64_t paddedRows(uint64_t count) { return (count + baseCount - 1) / baseCount * baseCount; }

/// Transposes each square of 128 by 128 bits, and so turns rows into columns or back.
void transposeSquares(std::span<Block> rows);

/// The endless output of AES-128 in counter mode, from one base key.
class Keystream {
public:
  explicit Keystream(const Block &key, const Block &firstCounter = {});
  void xorInto(std::span<Block> blocks);

private:
  Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> context;
};

class ExtensionSender {
public:
  /// Does the base transfers. A garbler may give its offset as the secret, and use the rows without hashing.
  ExtensionSender(link::Link &link, const Digest &linkId, const Block &secret = randomValue<Block>());
  /// Receives one message.
  void extend(std::span<Block> rows);
  const Block &secret() const { return choices.value; }

private:
  link::Link &link;
  Secret<Block> choices;
  std::vector<Keystream> streams;
};

class ExtensionReceiver {
public:
  /// Does the base transfers.
  ExtensionReceiver(link::Link &link, const Digest &linkId);
  /// Sends one message, and waits for nothing. `choices` has a bit for each row.
  void extend(std::span<const Block> choices, std::span<Block> rows);

private:
  link::Link &link;
  std::vector<Keystream> streams;
};

} // namespace quatrain::ot
