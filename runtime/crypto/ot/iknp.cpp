#include "runtime/crypto/ot/iknp.h"

#include "runtime/crypto/prg.h"

namespace quatrain::ot {
namespace {

constexpr size_t messageRows = 4096;

using Column = std::array<Block, messageRows / baseCount>;

/// Transposes a matrix of 128 by 128 bits, by swapping ever smaller squares across the diagonal.
void transposeSquare(Block *rows) {
  for (size_t row = 0; row < 64; ++row) {
    Block upper = rows[row], lower = rows[row + 64];
    rows[row] = Block{upper[0], lower[0]};
    rows[row + 64] = Block{upper[1], lower[1]};
  }
  uint64_t mask = UINT32_MAX;
  for (unsigned width = 32; width > 0; width /= 2, mask ^= mask << width)
    for (size_t corner = 0; corner < baseCount; corner += 2 * width)
      for (size_t row = corner; row < corner + width; ++row) {
        Block swapped = (rows[row] >> width ^ rows[row + width]) & mask;
        rows[row] ^= swapped << width;
        rows[row + width] ^= swapped;
      }
}

/// Lays a column's blocks where `transposeSquares` turns them into one bit of each row.
void scatter(std::span<const Block> column, size_t index, std::span<Block> rows) {
  for (size_t square = 0; square < column.size(); ++square)
    rows[square * baseCount + index] = column[square];
}

class IknpSender final : public Sender {
public:
  IknpSender(link::Link &link, const Digest &linkId, const Block &delta) : link(link), choices{delta} {
    for (const Block &key : receiveBase(link, linkId, choices.value))
      streams.emplace_back(key);
  }

  void extend(std::span<Block> rows) override {
    for (size_t first = 0; first < rows.size(); first += messageRows)
      receiveMessage(rows.subspan(first, std::min(messageRows, rows.size() - first)));
  }
  const Block &delta() const override { return choices.value; }

private:
  void receiveMessage(std::span<Block> rows) {
    const std::byte *message = link.take(rows.size_bytes());
    Secret<Column> storage;
    std::span<Block> column(storage.value.data(), rows.size() / baseCount);
    for (size_t index = 0; index < baseCount; ++index) {
      Block choice = spread(choices.value[index / 64] >> index % 64);
      for (Block &block : column)
        block = loadBlock(std::exchange(message, message + sizeof(Block))) & choice;
      streams[index].xorInto(column);
      scatter(column, index, rows);
    }
    transposeSquares(rows);
  }

  link::Link &link;
  Secret<Block> choices;
  std::vector<Prg> streams;
};

class IknpReceiver final : public Receiver {
public:
  IknpReceiver(link::Link &link, const Digest &linkId) : link(link) {
    for (const Block &key : sendBase(link, linkId))
      streams.emplace_back(key);
  }

  void extend(std::span<const Block> choices, std::span<Block> rows) override {
    for (size_t first = 0; first < rows.size(); first += messageRows) {
      size_t count = std::min(messageRows, rows.size() - first);
      sendMessage(choices.subspan(first / baseCount, count / baseCount), rows.subspan(first, count));
    }
  }

private:
  void sendMessage(std::span<const Block> choices, std::span<Block> rows) {
    std::byte *message = link.reserve(rows.size_bytes());
    Secret<Column> storage;
    std::span<Block> column(storage.value.data(), choices.size());
    for (size_t index = 0; index < baseCount; ++index) {
      std::ranges::fill(column, Block{});
      streams[2 * index].xorInto(column);
      scatter(column, index, rows);
      streams[2 * index + 1].xorInto(column);
      for (size_t square = 0; square < column.size(); ++square)
        storeBlock(std::exchange(message, message + sizeof(Block)), column[square] ^ choices[square]);
    }
    transposeSquares(rows);
  }

  link::Link &link;
  std::vector<Prg> streams;
};

} // namespace

void transposeSquares(std::span<Block> rows) {
  for (size_t first = 0; first < rows.size(); first += baseCount)
    transposeSquare(&rows[first]);
}

std::unique_ptr<Sender> makeIknpSender(link::Link &link, const Digest &linkId, const Block &delta) {
  return std::make_unique<IknpSender>(link, linkId, delta);
}

std::unique_ptr<Receiver> makeIknpReceiver(link::Link &link, const Digest &linkId) {
  return std::make_unique<IknpReceiver>(link, linkId);
}

} // namespace quatrain::ot
