#include "runtime/proofs/groth16/seeded_stream.h"

namespace quatrain::groth16 {

SeededStream::SeededStream(std::string_view seed) : context(ensure(EVP_CIPHER_CTX_new())) {
  unsigned char key[32], counterAndNonce[16] = {};
  // The seed's words are big-endian, and the cipher's are little-endian.
  for (size_t i = 0; i < sizeof(key); ++i)
    key[i] = seed.at(i ^ 3);
  ensure(EVP_EncryptInit_ex(context.get(), EVP_chacha20(), nullptr, key, counterAndNonce));
}

uint32_t SeededStream::next32() {
  uint32_t word = 0;
  auto *bytes = reinterpret_cast<unsigned char *>(&word);
  int written = 0;
  ensure(EVP_EncryptUpdate(context.get(), bytes, &written, bytes, sizeof(word)));
  return word;
}

uint64_t SeededStream::next64() {
  uint64_t high = next32();
  return high << 32 | next32();
}

} // namespace quatrain::groth16
