// Under Valgrind's memcheck a secret counts as undefined, so that each branch or address that follows from one is
// reported. Usage: taint_probe HOW PROGRAM, as in play.h; or taint_probe branch|address, which plants that leak.
#include "runtime/core/secrets.h"
#include "runtime/core/taint.h"
#include "runtime/crypto/garbling/engine.h"
#include "test/secrets/play.h"

#include <cstdio>
#include <valgrind/memcheck.h>

namespace quatrain {

void markSecret(std::span<const std::byte> bytes) { VALGRIND_MAKE_MEM_UNDEFINED(bytes.data(), bytes.size()); }
void markPublic(std::span<const std::byte> bytes) { VALGRIND_MAKE_MEM_DEFINED(bytes.data(), bytes.size()); }

} // namespace quatrain

int main(int count, char **arguments) {
  using namespace quatrain;
  if (count == 3) {
    test::play(arguments[1], arguments[2]);
    return 0;
  }
  // The leak is of a label's hash, so it also shows that the taint passes through AES.
  Block labels[] = {randomValue<Block>(), {}};
  garbling::KeyStream keys{};
  garbling::chosenEngine().hashPairs(keys, labels, 1);
  static volatile int table[2];
  if (std::string_view(arguments[1]) == "address")
    std::printf("%d\n", table[labels[0][0] & 1]);
  else if (labels[0][0] & 1)
    std::puts("1");
}
