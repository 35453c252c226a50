#include "runtime/crypto/ot/extension.h"

namespace quatrain::ot {
namespace {

using Column = std::array<Block, maxRows / baseCount>;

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

} // namespace

void transposeSquares(std::span<Block> rows) {
  for (size_t first = 0; first < rows.size(); first += baseCount)
    transposeSquare(&rows[first]);
}

Keystream::Keystream(const Block &key, const Block &firstCounter) : context(ensure(EVP_CIPHER_CTX_new())) {
  const auto *counter = reinterpret_cast<const unsigned char *>(&firstCounter);
  ensure(EVP_EncryptInit_ex2(context.get(), EVP_aes_128_ctr(), reinterpret_cast<const unsigned char *>(&key), counter,
                             nullptr));
}

void Keystream::xorInto(std::span<Block> blocks) {
  auto *bytes = reinterpret_cast<unsigned char *>(blocks.data());
  int written = 0;
  ensure(EVP_EncryptUpdate(context.get(), bytes, &written, bytes, static_cast<int>(blocks.size_bytes())));
}

ExtensionSender::ExtensionSender(link::Link &link, const Digest &linkId, const Block &secret)
    : link(link), choices{secret} {
  for (const Block &key : receiveBase(link, linkId, choices.value))
    streams.emplace_back(key);
}

void ExtensionSender::extend(std::span<Block> rows) {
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

ExtensionReceiver::ExtensionReceiver(link::Link &link, const Digest &linkId) : link(link) {
  for (const Block &key : sendBase(link, linkId))
    streams.emplace_back(key);
}

void ExtensionReceiver::extend(std::span<const Block> choices, std::span<Block> rows) {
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

} // namespace quatrain::ot
