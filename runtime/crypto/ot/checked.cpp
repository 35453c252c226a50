// A cheating receiver uses other choices in some columns than in the rest, to learn bits of the sender's secret s. So
// once the columns are sent, the sender picks a linear hash h, and checks h(q[i]) = h(t[i]) ^ s[i] * h(choices) for
// each column i. A last square of random choices enters h as it is, and hides the real ones.
#include "runtime/crypto/ot/checked.h"

#include "model/encoding.h"
#include "runtime/core/taint.h"

#include <algorithm>

namespace quatrain::ot {
namespace {

using Square = std::array<Block, baseCount>;

/// One for each square of rows. The last is 1.
std::vector<Block> coefficientsOf(const Block &challenge, size_t squares) {
  std::vector<Block> coefficients(squares);
  Keystream(challenge).xorInto(coefficients);
  coefficients.back() = Block{1, 0};
  return coefficients;
}

Square hashColumns(std::span<const Block> rows, std::span<const Block> coefficients) {
  Square hashes{};
  Secret<Square> columns;
  for (size_t square = 0; square < coefficients.size(); ++square) {
    std::ranges::copy(rows.subspan(square * baseCount, baseCount), columns.value.begin());
    transposeSquares(columns.value);
    for (size_t column = 0; column < baseCount; ++column)
      hashes[column] ^= fieldProduct(coefficients[square], columns.value[column]);
    Watch::checkpoint();
  }
  return hashes;
}

Block keyOf(const Digest &linkId, uint64_t index, const Block &row) {
  Secret<Digest> digest{sha256({"quatrain ot row", bytesOf(linkId), bytesOf(index), bytesOf(row)})};
  return loadBlock(digest.value.data());
}

} // namespace

Block fieldProduct(Block a, Block b) {
  Block product{};
  for (unsigned bit = 128; bit-- > 0;) {
    Block overflow = spread(product[1] >> 63) & Block{0x87, 0};
    product = (product << 1 | Block{0, product[0] >> 63}) ^ overflow ^ (b & spread(a[bit / 64] >> bit % 64));
  }
  return product;
}

SecretVector<Block> CheckedSender::transfer(size_t count) {
  SecretVector<Block> rows(paddedRows(count) + baseCount);
  for (size_t first = 0; first < rows.size(); first += maxRows)
    extension.extend(std::span(rows).subspan(first, std::min(maxRows, rows.size() - first)));
  auto challenge = madePublic(randomValue<Block>());
  link.sendValue(challenge);
  link.flush();

  Secret<Square> hashes{hashColumns(rows, coefficientsOf(challenge, rows.size() / baseCount))};
  const Block &secret = extension.secret();
  auto ofChoices = link.receiveValue<Block>();
  auto theirs = link.receiveValue<Square>();
  uint64_t areGood = 1;
  for (size_t column = 0; column < baseCount; ++column)
    areGood &=
        areEqual(hashes.value[column], theirs[column] ^ (ofChoices & spread(secret[column / 64] >> column % 64)));
  if (!madePublic(areGood))
    throw BadPeer("the peer has cheated: the columns of its oblivious transfers do not agree");

  SecretVector<Block> keys;
  for (size_t row = 0; row < count; ++row, ++done)
    for (const Block &either : {rows[row], rows[row] ^ secret})
      keys.push_back(keyOf(linkId, done, either));
  return keys;
}

SecretVector<Block> CheckedReceiver::transfer(std::span<const uint8_t> choices) {
  SecretVector<Block> rows(paddedRows(choices.size()) + baseCount), packed(rows.size() / baseCount);
  for (size_t row = 0; row < choices.size(); ++row)
    packed[row / baseCount][row / 64 % 2] |= uint64_t{choices[row]} << row % 64;
  packed.back() = randomValue<Block>();
  for (size_t first = 0; first < rows.size(); first += maxRows) {
    size_t count = std::min(maxRows, rows.size() - first);
    extension.extend(std::span(packed).subspan(first / baseCount, count / baseCount),
                     std::span(rows).subspan(first, count));
  }

  std::vector<Block> coefficients = coefficientsOf(link.receiveValue<Block>(), packed.size());
  Block ofChoices{};
  for (size_t square = 0; square < packed.size(); ++square)
    ofChoices ^= fieldProduct(coefficients[square], packed[square]);
  link.sendValue(ofChoices);
  link.sendValue(hashColumns(rows, coefficients));
  link.flush();

  SecretVector<Block> keys;
  for (size_t row = 0; row < choices.size(); ++row)
    keys.push_back(keyOf(linkId, done++, rows[row]));
  return keys;
}

} // namespace quatrain::ot
