#include "runtime/crypto/prg.h"

#include <algorithm>

namespace quatrain {
namespace {

const unsigned char *bytesAt(const void *start) { return static_cast<const unsigned char *>(start); }

} // namespace

Prg::Prg(const EVP_CIPHER *cipher, const void *key, const Block &counter) : context(ensure(EVP_CIPHER_CTX_new())) {
  ensure(EVP_EncryptInit_ex2(context.get(), cipher, bytesAt(key), bytesAt(&counter), nullptr));
}

Prg::Prg(const Block &key, const Block &counter) : Prg(EVP_aes_128_ctr(), &key, counter) {}

Prg::Prg(const std::array<uint8_t, 32> &key) : Prg(EVP_aes_256_ctr(), key.data(), {}) {}

void Prg::seek(const Block &counter) {
  ensure(EVP_EncryptInit_ex2(context.get(), nullptr, nullptr, bytesAt(&counter), nullptr));
}

void Prg::encrypt(void *out, const void *in, size_t size) {
  int written = 0;
  ensure(EVP_EncryptUpdate(context.get(), static_cast<unsigned char *>(out), &written, bytesAt(in), int(size)));
}

void Prg::xorInto(std::span<Block> blocks) {
  // OpenSSL counts bytes in an `int`.
  constexpr size_t most = 1 << 26;
  for (size_t done = 0; done < blocks.size(); done += most)
    encrypt(&blocks[done], &blocks[done], sizeof(Block) * std::min(most, blocks.size() - done));
}

void Prg::fill(std::span<std::byte> bytes) {
  static constexpr std::array<std::byte, 4096> zeros{};
  for (size_t done = 0; done < bytes.size(); done += zeros.size())
    encrypt(&bytes[done], zeros.data(), std::min(zeros.size(), bytes.size() - done));
}

} // namespace quatrain
