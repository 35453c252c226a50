#include "runtime/crypto/ot/random.h"

#include "model/encoding.h"

namespace quatrain::ot {
namespace {

Block keyOf(const Digest &linkId, uint64_t index, const Block &row) {
  Secret<Digest> digest{sha256({"quatrain ot row", bytesOf(linkId), bytesOf(index), bytesOf(row)})};
  return loadBlock(digest.value.data());
}

} // namespace

SecretVector<Block> RandomSender::transfer(size_t count) {
  SecretVector<Block> rows(paddedRows(count)), keys;
  correlated->extend(rows);
  for (size_t row = 0; row < count; ++row, ++done)
    for (const Block &either : {rows[row], rows[row] ^ correlated->delta()})
      keys.push_back(keyOf(linkId, done, either));
  return keys;
}

SecretVector<Block> RandomReceiver::transfer(std::span<const uint8_t> choices) {
  SecretVector<Block> rows(paddedRows(choices.size())), packed(rows.size() / baseCount), keys;
  for (size_t row = 0; row < choices.size(); ++row)
    packed[row / baseCount][row / 64 % 2] |= uint64_t{choices[row]} << row % 64;
  correlated->extend(packed, rows);
  for (size_t row = 0; row < choices.size(); ++row)
    keys.push_back(keyOf(linkId, done++, rows[row]));
  return keys;
}

} // namespace quatrain::ot
