#include "model/encoding.h"
#include "model/vm/fields.h"
#include "runtime/core/container.h"
#include "runtime/vm/file.h"
#include "runtime/vm/machine.h"
#include "runtime/vm/verifier.h"
#include "test/runtime/support/expect.h"
#include "test/runtime/support/programs.h"

namespace quatrain::test {
namespace {

constexpr FileKind programFile{"program", 1};

TEST(Digest, GivesTheFips180Answer) {
  EXPECT_EQ(bytesOf(sha256({"a", "bc"})),
            std::string_view("\xba\x78\x16\xbf\x8f\x01\xcf\xea\x41\x41\x40\xde\x5d\xae\x22"
                             "\x23\xb0\x03\x61\xa3\x96\x17\x7a\x9c\xb4\x10\xff\x61\xf2\x00"
                             "\x15\xad",
                             32));
}

TEST(Encoding, NumbersComeBackAndHaveOneSpelling) {
  for (int64_t value : {int64_t{0}, int64_t{-1}, int64_t{63}, int64_t{64}, INT64_MIN, INT64_MAX}) {
    Encoder encoder;
    encoder.signedNumber(value);
    EXPECT_EQ(Decoder(encoder.bytes).signedNumber(), value);
  }
  EXPECT_EQ(Decoder("\xac\x02").number(), 300U);
  for (std::string_view bad : {std::string_view("\x80\x00", 2), {"\x80"}, {"\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02"}})
    EXPECT_THROW(Decoder(bad).number(), Refused);
}

TEST(File, ComesBackByteForByte) {
  std::string file = vm::serialize(sumsProgram(3));
  vm::Program loaded = vm::load(file);
  EXPECT_EQ(vm::serialize(loaded), file);
  EXPECT_EQ(loaded.kernels, sumsProgram(3).kernels);
  EXPECT_EQ(loaded.sites[1].line, 4U);
  EXPECT_EQ(unseal(programFile, file).program, Executable(file).hash);
}

TEST(File, HashLeavesOutSitesAndCostsOnly) {
  vm::Program program = sumsProgram(3), described = program, changed = program;
  described.sites[0] = {"elsewhere.quat", 90, 1, "text"};
  described.functions[2].body[3].body[2].costs = {{1, 1}, {0, 30}};
  changed.kernels[0].gates[0].left++;
  EXPECT_NE(vm::serialize(described), vm::serialize(program));
  EXPECT_EQ(build(described)->hash, build(program)->hash);
  EXPECT_NE(build(changed)->hash, build(program)->hash);
}

TEST(File, NamesWhatIsWrongWithAnotherFile) {
  EXPECT_TRUE(throws<Refused>([] { vm::load(""); }, "not a Quatrain program"));
  EXPECT_TRUE(throws<Refused>([] { vm::load("party alice, bob;"); }, "not a Quatrain program"));
  EXPECT_TRUE(throws<Refused>([] { vm::load(seal({"secret key", 1}, {}, "")); }, "a Quatrain secret key file"));
  EXPECT_TRUE(throws<Refused>([] { vm::load(seal({"program", 3}, {}, "")); }, "later version"));
  vm::Program program = sumsProgram(1);
  program.backend = "other";
  EXPECT_TRUE(throws<Refused>([&] { build(program); }, "back end"));
}

TEST(File, RefusesEveryTruncationAndEveryDamagedByte) {
  const std::string file = vm::serialize(sumsProgram(3));
  for (size_t at = 1; at < file.size(); ++at) {
    ASSERT_TRUE(throws<Refused>([&] { vm::load(file.substr(0, at)); }, "cut short")) << at;
    std::string damaged = file;
    damaged[at] ^= 0x10;
    ASSERT_TRUE(throws<Refused>([&] { vm::load(damaged); }, at >= 32 ? "damaged" : "")) << at;
  }
  EXPECT_TRUE(throws<Refused>([&] { vm::load(file + "x"); }, "damaged"));
}

TEST(File, RefusesNestingPastTheLimit) {
  vm::Program program = plainProgram({{}});
  vm::Function &main = program.functions[0];
  uint32_t condition = addConstant(main, 1);
  for (unsigned depth = 0; depth < vm::maxNesting + 2; ++depth) {
    Instruction outer = branch(condition, std::exchange(main.body, {}));
    main.body.push_back(std::move(outer));
  }
  EXPECT_TRUE(throws<Refused>([&] { vm::load(vm::serialize(program)); }, "nest too deeply"));
  EXPECT_TRUE(throws<Refused>([&] { vm::verify(program); }, "nest too deeply"));
}

/// A file with a few bytes of its code changed, under a hash and a checksum that match.
std::string forged(std::string_view file, std::mt19937_64 &random) {
  Decoder sections(unseal(programFile, file).payload);
  std::string code(sections.text());
  // The functions come before the kernels, which are most of the bytes.
  size_t span = random() % 2 ? 300 : code.size();
  for (int changes = 1 + random() % 2; changes > 0; --changes) {
    char &byte = code[random() % span];
    byte = static_cast<char>(random() % 2 ? byte + random() % 5 - 2 : random());
  }
  Encoder payload;
  payload.text(code);
  payload.text(sections.text());
  return seal(programFile, sha256({code}), payload.bytes);
}

/// Touches every cell that it is given, so that a sanitizer sees any that lies out of bounds.
struct TouchingDomain : vm::Domain {
  explicit TouchingDomain(const vm::Program &program) : program(program) {}
  void receive(uint32_t, vm::Value result) override { std::memset(result.data, 1, result.bits); }
  void apply(uint32_t kernel, std::span<const vm::Value> operands, std::span<const vm::Value> results) override {
    std::vector<bool> inputs;
    for (vm::Value operand : operands)
      for (uint32_t bit = 0; bit < operand.bits; ++bit)
        inputs.push_back(operand.storage == Storage::Wired ? static_cast<uint8_t *>(operand.data)[bit]
                                                           : vm::bitAt(static_cast<uint64_t *>(operand.data), bit));
    std::vector<bool> outputs = evaluateInTheClear(program.kernels[kernel], inputs);
    for (size_t next = 0; vm::Value result : results)
      for (uint32_t bit = 0; bit < result.bits; ++bit)
        static_cast<uint8_t *>(result.data)[bit] = outputs.at(next++);
  }
  void output(uint32_t port, const void *cells) override {
    shown.append(static_cast<const char *>(cells), program.outputs[port].count * program.outputs[port].type.bits);
  }
  void verdict(const void *cell) override { shown += *static_cast<const char *>(cell); }

  const vm::Program &program;
  std::string shown;
};

TEST(File, AForgeryIsRefusedOrRunsSafely) {
  const std::string file = vm::serialize(sumsProgram(3));
  std::mt19937_64 random(1);
  int refused = 0, ran = 0;
  for (int trial = 0; trial < 10000; ++trial) {
    try {
      Executable executable(forged(file, random));
      const vm::Program &program = executable.program;
      executable.protocol.cost(program);
      vm::PortValues inputs, outputs = vm::blankOutputs(program, vm::everyone);
      for (const vm::Port &port : program.inputs)
        inputs.emplace_back(Words(port.count * port.type.words(), 1));
      vm::FedBits fed;
      TouchingDomain domain(program);
      for (uint32_t entry : {program.locals[0], program.locals[1], program.main})
        vm::Machine(program, entry, 1).run({inputs, outputs, &fed, &domain});
      ++ran;
    } catch (const Refused &) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
  EXPECT_GT(ran, 1000);
}

} // namespace
} // namespace quatrain::test
