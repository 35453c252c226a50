#include "runtime/core/openssl.h"
#include "runtime/crypto/garbling/circuit.h"
#include "test/runtime/support/expect.h"
#include "test/runtime/support/programs.h"

#include <openssl/evp.h>

#include <algorithm>

namespace quatrain::test {
namespace {

using garbling::Engine;
using garbling::KeyStream;

Block sigma(Block x) { return Block{x[1], x[1] ^ x[0]}; }
Block sigmaInverse(Block y) { return Block{y[1] ^ y[0], y[0]}; }

Block opensslAes(Block key, Block text) {
  Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> context(EVP_CIPHER_CTX_new());
  auto *bytes = reinterpret_cast<unsigned char *>(&text);
  int size = 0;
  ensure(EVP_EncryptInit(context.get(), EVP_aes_128_ecb(), reinterpret_cast<unsigned char *>(&key), nullptr));
  ensure(EVP_EncryptUpdate(context.get(), bytes, &size, bytes, sizeof(text)));
  return text;
}

Block referenceHash(Block seed, uint64_t tweak, Block x) {
  return opensslAes(seed ^ Block{tweak, 0}, sigma(x)) ^ sigma(x);
}

class Garbling : public testing::TestWithParam<const Engine *> {
protected:
  Block randomBlock() { return Block{random(), random()}; }

  const Engine &engine = *GetParam();
  std::mt19937_64 random{7};
};

TEST_P(Garbling, CipherGivesTheFips197Answer) {
  Block text = loadBlock("\x00\x11\x22\x33\x44\x55\x66\x77\x88\x99\xaa\xbb\xcc\xdd\xee\xff");
  Block expected = loadBlock("\x69\xc4\xe0\xd8\x6a\x7b\x04\x30\xd8\xcd\xb7\x80\x70\xb4\xc5\x5a");
  Block key = loadBlock("\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f");
  // The standard's key is put at each position of a batch in turn.
  for (uint64_t position = 0; position < garbling::keyBatch; ++position) {
    KeyStream keys{key ^ Block{position, 0}};
    std::vector<Block> blocks(garbling::keyBatch, sigmaInverse(text));
    engine.hashPairs(keys, blocks.data(), blocks.size() / 2);
    EXPECT_TRUE(areEqual(blocks[position] ^ text, expected)) << position;
  }
}

TEST_P(Garbling, HashIsOpensslsAesUnderConsecutiveKeys) {
  for (uint64_t tweak : {uint64_t{0}, (uint64_t{1} << 32) - 4 * garbling::keyBatch}) {
    KeyStream keys{randomBlock(), tweak};
    for (size_t pairs = 0; pairs < 40; ++pairs) {
      std::vector<Block> blocks(2 * pairs);
      std::ranges::generate(blocks, [&] { return randomBlock(); });
      std::vector<Block> hashes = blocks;
      engine.hashPairs(keys, hashes.data(), pairs);
      for (size_t index = 0; index < blocks.size(); ++index)
        ASSERT_TRUE(areEqual(hashes[index], referenceHash(keys.seed, tweak++, blocks[index]))) << tweak;
    }
  }
}

TEST_P(Garbling, TablesAreThoseOfHalfGates) {
  vm::Kernel kernel{6, 2, {{3, 4, 5}}, {{vm::GateKind::And, 1}}, {5}};
  garbling::Circuit circuit(kernel);
  KeyStream keys{randomBlock()};
  for (uint64_t tweak = 0; tweak < 100; tweak += 2) {
    Block offset = randomBlock() | Block{1, 0}, a = randomBlock(), b = randomBlock();
    Block slots[6] = {{}, {}, {}, a, b}, table[2];
    engine.garble(keys, offset, circuit.pieces()[0], slots, reinterpret_cast<std::byte *>(table));

    auto first = [&](Block x) { return referenceHash(keys.seed, tweak, x); };
    auto second = [&](Block x) { return referenceHash(keys.seed, tweak + 1, x); };
    Block garblers = first(a) ^ first(a ^ offset) ^ (offset & spread(b[0]));
    Block evaluators = second(b) ^ second(b ^ offset) ^ a;
    EXPECT_TRUE(areEqual(table[0], garblers));
    EXPECT_TRUE(areEqual(table[1], evaluators));
    EXPECT_TRUE(
        areEqual(slots[5], first(a) ^ (garblers & spread(a[0])) ^ second(b) ^ ((evaluators ^ a) & spread(b[0]))));
  }
}

TEST_P(Garbling, EveryEngineEvaluatesItAsInTheClear) {
  constexpr uint32_t wires = 40, known = 8;
  for (const Engine *evaluator : garbling::availableEngines())
    for (uint32_t runs : {0, 1, 10, 100, 2000}) {
      vm::Kernel kernel = randomKernel(random, wires, known, runs, 300);
      Block offset = randomBlock() | Block{1, 0};
      std::vector<Block> zeros{Block{}, offset, ~Block{}}, active{Block{}, Block{}, ~Block{}};
      std::vector<bool> inputs;
      for (uint32_t input = 0; input < wires + known; ++input) {
        inputs.push_back(random() % 2);
        Block value = spread(inputs.back());
        zeros.push_back(input < wires ? randomBlock() : value);
        active.push_back(input < wires ? zeros.back() ^ (offset & value) : value);
      }
      zeros.resize(kernel.slotCount);
      active.resize(kernel.slotCount);

      KeyStream garblersKeys{randomBlock()}, evaluatorsKeys = garblersKeys;
      garbling::Circuit circuit(kernel);
      for (const garbling::Piece &piece : circuit.pieces()) {
        ASSERT_LE(piece.andCount, garbling::maxPieceAnds);
        std::vector<std::byte> tables(piece.andCount * garbling::tableSize);
        engine.garble(garblersKeys, offset, piece, zeros.data(), tables.data());
        evaluator->evaluate(evaluatorsKeys, piece, active.data(), tables.data());
      }
      EXPECT_EQ(garblersKeys.tweak, 2 * garbling::countGates(kernel, vm::GateKind::And));
      std::vector<bool> expected = evaluateInTheClear(kernel, inputs);
      for (size_t index = 0; uint32_t slot : kernel.outputs)
        ASSERT_TRUE(areEqual(active[slot], zeros[slot] ^ (offset & spread(expected[index++])))) << evaluator->name;
    }
}

INSTANTIATE_TEST_SUITE_P(EachEngine, Garbling, testing::ValuesIn(garbling::availableEngines()),
                         [](const auto &info) { return info.param->name; });

TEST(Engines, TheEnvironmentCanChooseOne) {
  setenv("QUATRAIN_AES", "portable", 1);
  EXPECT_EQ(&garbling::chosenEngine(), &garbling::portableEngine);
  setenv("QUATRAIN_AES", "abacus", 1);
  EXPECT_TRUE(throws<Unavailable>(garbling::chosenEngine, "runs only: portable"));
  unsetenv("QUATRAIN_AES");
  EXPECT_EQ(&garbling::chosenEngine(), garbling::availableEngines().back());
}

} // namespace
} // namespace quatrain::test
