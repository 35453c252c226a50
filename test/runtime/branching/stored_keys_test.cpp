// An obfuscation that a release left half done. test/formats/test_released_files.py opens all other stored files.
#include "model/encoding.h"
#include "runtime/core/container.h"
#include "test/runtime/support/expect.h"
#include "test/runtime/support/toy_obfuscator.h"

#include <cmath>
#include <unistd.h>

namespace quatrain::test {
namespace {

namespace fs = std::filesystem;

class StoredKeys : public testing::Test {
protected:
  StoredKeys() { fs::copy(QUATRAIN_STORED_FILES "/0.2.0/half-locked", folder, fs::copy_options::recursive); }
  ~StoredKeys() override { fs::remove_all(folder); }

  void finish() const { obfuscator.obfuscate(folder / "keys", toyDiagram(), folder / "locked", ""); }

  const fs::path folder = testing::TempDir() + "stored-keys-" + std::to_string(getpid());
  const ggh15::Obfuscator obfuscator = toyObfuscator();
};

TEST_F(StoredKeys, FinishTheEncodingsThatAReleaseBegan) {
  finish();
  for (uint8_t first : {0, 1})
    for (uint8_t second : {0, 1})
      EXPECT_EQ(obfuscator.evaluate(folder / "locked", std::array{first, second}), first != second);
}

// A node starts with R, which has 8 rows of 18, and the diagonal of the Cholesky factor starts after it.
TEST_F(StoredKeys, AreRefusedWithANumberOnWhichTheSamplerWouldNeverEnd) {
  constexpr FileKind kind{"ggh15 node", 1};
  ggh15::Folder keys(folder / "keys", {}, OutputFile::Readers::Owner);
  const std::string node(keys.adopt("real-1.key", kind, obfuscator.parameters.nodeBytes()).bytes);
  for (auto [place, number] : {std::pair{0, double(NAN)}, {5, 1e300}, {8 * 18, 0.0}, {8 * 18, -1.0}}) {
    keys.write("real-1.key", kind, std::string(node).replace(8 * size_t(place), 8, bytesOf(number)));
    EXPECT_TRUE(throws<Refused>([&] { finish(); }, "a number that no trapdoor has")) << place;
  }
}

} // namespace
} // namespace quatrain::test
