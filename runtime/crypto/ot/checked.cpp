// A cheating receiver uses other choices in some columns than in the rest, to learn bits of the sender's secret s. So
// once the columns are sent, the sender picks a linear hash h, and checks h(q[i]) = h(t[i]) ^ s[i] * h(choices) for
// each column i. A last square of random choices enters h as it is, and hides the real ones.
#include "runtime/crypto/ot/checked.h"

#include "runtime/core/taint.h"
#include "runtime/crypto/ot/iknp.h"
#include "runtime/crypto/prg.h"

#include <algorithm>

namespace quatrain::ot {
namespace {

using Square = std::array<Block, baseCount>;

/// One for each square of rows. The last is 1.
std::vector<Block> coefficientsOf(const Block &challenge, size_t squares) {
  std::vector<Block> coefficients(squares);
  Prg(challenge).xorInto(coefficients);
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

class CheckedSender final : public Sender {
public:
  CheckedSender(std::unique_ptr<Sender> unchecked, link::Link &link) : unchecked(std::move(unchecked)), link(link) {}

  void extend(std::span<Block> wanted) override {
    SecretVector<Block> rows(wanted.size() + baseCount);
    unchecked->extend(rows);
    auto challenge = madePublic(randomValue<Block>());
    link.sendValue(challenge);
    link.flush();

    Secret<Square> hashes{hashColumns(rows, coefficientsOf(challenge, rows.size() / baseCount))};
    const Block &secret = delta();
    auto ofChoices = link.receiveValue<Block>();
    auto theirs = link.receiveValue<Square>();
    uint64_t areGood = 1;
    for (size_t column = 0; column < baseCount; ++column)
      areGood &=
          areEqual(hashes.value[column], theirs[column] ^ (ofChoices & spread(secret[column / 64] >> column % 64)));
    if (!madePublic(areGood))
      throw BadPeer("the peer has cheated: the columns of its oblivious transfers do not agree");
    std::copy_n(rows.begin(), wanted.size(), wanted.begin());
  }
  const Block &delta() const override { return unchecked->delta(); }

private:
  std::unique_ptr<Sender> unchecked;
  link::Link &link;
};

class CheckedReceiver final : public Receiver {
public:
  CheckedReceiver(std::unique_ptr<Receiver> unchecked, link::Link &link)
      : unchecked(std::move(unchecked)), link(link) {}

  void extend(std::span<const Block> given, std::span<Block> wanted) override {
    SecretVector<Block> rows(wanted.size() + baseCount), choices(given.begin(), given.end());
    choices.push_back(randomValue<Block>());
    unchecked->extend(choices, rows);

    std::vector<Block> coefficients = coefficientsOf(link.receiveValue<Block>(), choices.size());
    Block ofChoices{};
    for (size_t square = 0; square < choices.size(); ++square)
      ofChoices ^= fieldProduct(coefficients[square], choices[square]);
    link.sendValue(ofChoices);
    link.sendValue(hashColumns(rows, coefficients));
    link.flush();
    std::copy_n(rows.begin(), wanted.size(), wanted.begin());
  }

private:
  std::unique_ptr<Receiver> unchecked;
  link::Link &link;
};

} // namespace

Block fieldProduct(Block a, Block b) {
  Block product{};
  for (unsigned bit = 128; bit-- > 0;) {
    Block overflow = spread(product[1] >> 63) & Block{0x87, 0};
    product = (product << 1 | Block{0, product[0] >> 63}) ^ overflow ^ (b & spread(a[bit / 64] >> bit % 64));
  }
  return product;
}

std::unique_ptr<Sender> checked(std::unique_ptr<Sender> unchecked, link::Link &link) {
  return std::make_unique<CheckedSender>(std::move(unchecked), link);
}

std::unique_ptr<Receiver> checked(std::unique_ptr<Receiver> unchecked, link::Link &link) {
  return std::make_unique<CheckedReceiver>(std::move(unchecked), link);
}

} // namespace quatrain::ot
