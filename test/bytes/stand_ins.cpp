// What the fuzzed runtime has in the place of its surroundings. CMakeLists.txt renames the originals.
#define OPENSSL_SUPPRESS_DEPRECATED

#include "model/encoding.h"
#include "model/memory.h"
#include "runtime/core/parallel.h"
#include "runtime/crypto/ot/base.h"
#include "test/bytes/fuzz.h"

#include <openssl/rand.h>
#include <sys/mman.h>
#include <unistd.h>

// A file is read into the heap, where ASan sees a read past its end.
extern "C" void *mapOnHeap(void *, size_t size, int, int, int descriptor, off_t) noexcept {
  void *bytes = nullptr;
  return posix_memalign(&bytes, 64, size) == 0 && pread(descriptor, bytes, size, 0) >= 0 ? bytes : MAP_FAILED;
}
extern "C" int unmapFromHeap(void *bytes, size_t) noexcept {
  std::free(bytes);
  return 0;
}
extern "C" int ignoreAdvice(void *, size_t, int) noexcept { return 0; }

namespace quatrain {

// The machine is small, and libFuzzer reports an allocation that is much larger: one that was made without asking.
void requireMemory(uint64_t bytes) {
  if (bytes > 96 << 20)
    throw Unavailable("the run needs more memory than this machine allows");
}

unsigned threadsFor(unsigned) { return 1; }

ParallelFor parallelOn(unsigned) {
  return [](size_t count, const std::function<void(size_t)> &task) {
    for (size_t index = 0; index < count; ++index) {
      Watch::checkpoint();
      task(index);
    }
  };
}

// The base transfers would take nearly all the time of a short session. The target `ot` reads the real ones.
SecretVector<Block> ot::sendBase(link::Link &, const Digest &) {
  SecretVector<Block> keys;
  for (uint64_t index = 0; index < 2 * baseCount; ++index)
    keys.push_back(Block{index, 1});
  return keys;
}

SecretVector<Block> ot::receiveBase(link::Link &, const Digest &, const Block &choices) {
  SecretVector<Block> keys;
  for (uint64_t index = 0; index < baseCount; ++index)
    keys.push_back(Block{2 * index + (choices[index / 64] >> index % 64 & 1), 1});
  return keys;
}

namespace {

thread_local uint64_t generatorState = 0;

/// By SplitMix64.
[[clang::no_sanitize("address", "coverage")]] int drawBytes(unsigned char *bytes, int count) {
  for (int at = 0; at < count; at += 8) {
    uint64_t word = generatorState += 0x9e3779b97f4a7c15;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 27) * 0x94d049bb133111eb;
    word ^= word >> 31;
    std::memcpy(bytes + at, &word, std::min(8, count - at));
  }
  return 1;
}

} // namespace

void fuzz::seedRandomness(uint64_t seed) {
  static const RAND_METHOD method{nullptr, drawBytes, nullptr, nullptr, drawBytes, [] { return 1; }};
  [[maybe_unused]] static const int isSet = RAND_set_rand_method(&method);
  generatorState = seed;
}

} // namespace quatrain
