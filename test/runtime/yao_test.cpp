#include "runtime/mpc/yao/party.h"
#include "test/runtime/support/expect.h"
#include "test/runtime/support/programs.h"

namespace quatrain::test {
namespace {

std::unique_ptr<LocalRun> runLocally(const vm::Program &program) {
  std::shared_ptr<const Executable> executable = build(program);
  return executable->protocol.runLocally(executable);
}

class Sums : public testing::TestWithParam<uint64_t> {};

TEST_P(Sums, AreRightAndCostWhatWasPredicted) {
  const uint64_t count = GetParam();
  std::shared_ptr<const Executable> executable = build(sumsProgram(count));
  std::unique_ptr<LocalRun> localRun = executable->protocol.runLocally(executable);
  vm::PortValues inputs = sumsInputs(count, count);
  EXPECT_EQ(localRun->run(inputs), sumsOutputs(inputs));

  Cost cost = executable->protocol.cost(executable->program);
  EXPECT_EQ(cost.counts["and_gates"], 62 * count);
  EXPECT_EQ(cost.counts["xor_gates"], 2 * (4 * 31 + 2) * count + 1);
  EXPECT_EQ(cost.bySite, (std::map<uint32_t, uint64_t>{{0, 31 * count}, {1, 31 * count}}));
  EXPECT_EQ(cost.counts["bytes"], localRun->stats().bytes.at("setup") + localRun->stats().bytes.at("online"));
}

constexpr uint64_t perChunk = yao::chunkBits / 32, perWindow = yao::chunksAhead * perChunk;
INSTANTIATE_TEST_SUITE_P(AroundTheChunks, Sums,
                         testing::Values(1, 4, perChunk, perChunk + 1, perWindow, perWindow + 1, 2 * perWindow + 5));

TEST(Yao, OneLinkServesManyRunsAndOutlivesAFailedOne) {
  std::unique_ptr<LocalRun> localRun = runLocally(sumsProgram(5));
  uint64_t setup = localRun->stats().bytes.at("setup");
  for (uint64_t seed = 0; seed < 20; ++seed) {
    vm::PortValues inputs = sumsInputs(5, seed, seed % 3 == 1);
    if (seed % 3 == 1)
      EXPECT_THROW(localRun->run(inputs), RunFailed);
    else
      EXPECT_EQ(localRun->run(inputs), sumsOutputs(inputs));
  }
  EXPECT_EQ(localRun->stats().bytes.at("setup"), setup);
}

TEST(Yao, ALargeKernelGivesWhatItDoesInTheClear) {
  std::mt19937_64 random(3);
  constexpr IntType wide{100, true};
  vm::Program program = sumsProgram(1);
  program.kernels = {randomKernel(random, 64, 32, 5000, wide.bits)};
  program.outputs = {{vm::everyone, wide, 1}};
  vm::Function &main = program.functions[program.main] = {};
  uint32_t a = addRegister(main, u32, Storage::Wired), b = addRegister(main, u32, Storage::Wired);
  uint32_t known = addRegister(main, u32), result = addRegister(main, wide, Storage::Wired);
  uint32_t in = addBuffer(main, u32, {}), out = addBuffer(main, wide, {}, Storage::Wired);
  main.body = {{Opcode::Input, {}, {}, {in}, 2},         {Opcode::Load, {known}, {}, {in}},
               {Opcode::Receive, {a}, {}, {}, 0},        {Opcode::Receive, {b}, {}, {}, 1},
               {Opcode::Apply, {result}, {a, b, known}}, {Opcode::Store, {}, {result}, {out}},
               {Opcode::Output, {}, {}, {out}}};
  std::unique_ptr<LocalRun> localRun = runLocally(program);
  for (int run = 0; run < 8; ++run) {
    vm::PortValues inputs;
    std::vector<bool> bits;
    for (int port = 0; port < 3; ++port) {
      uint64_t value = inputs.emplace_back(Words{random() >> 32})->front();
      for (int bit = 0; bit < 32; ++bit)
        bits.push_back(value >> bit & 1);
    }
    std::vector<bool> expected = evaluateInTheClear(program.kernels[0], bits);
    expected.resize(128, expected.back());
    Words output = *localRun->run(inputs)[0];
    for (size_t bit = 0; bit < expected.size(); ++bit)
      ASSERT_EQ(vm::bitAt(output.data(), bit), expected[bit]) << bit;
  }
}

TEST(Yao, WiresThatNothingWroteAreZeroInEveryRun) {
  vm::Program program = sumsProgram(2);
  std::vector<Instruction> &body = program.functions[program.main].body;
  body.erase(body.begin() + 2); // It set the total to the public input.
  std::unique_ptr<LocalRun> localRun = runLocally(program);
  vm::PortValues inputs{Words{1, 2}, Words{3, 4}, Words{0}};
  for (int run = 0; run < 3; ++run)
    EXPECT_EQ(localRun->run(inputs), sumsOutputs(inputs));
}

TEST(Yao, BitsMayBeLeftOverButNotLacking) {
  vm::Program program = sumsProgram(2);
  for (uint32_t party : {0, 1}) {
    vm::Program generous = program, stingy = program;
    vm::Function &local = generous.functions[party];
    local.body.push_back({Opcode::Feed, {}, {addRegister(local, {100000, false})}});
    std::unique_ptr<LocalRun> localRun = runLocally(generous);
    for (uint64_t seed : {1, 2})
      EXPECT_EQ(localRun->run(sumsInputs(2, seed)), sumsOutputs(sumsInputs(2, seed)));
    stingy.functions[party].body.clear();
    EXPECT_TRUE(throws<Refused>([&] { runOnce(stingy, sumsInputs(2, 1)); }, "takes more bits"));
  }
}

TEST(Yao, AWatchSeesProgressAndCanStopBothParties) {
  vm::Program program = sumsProgram(1);
  vm::Function &main = program.functions[program.main];
  main.body.push_back(loop(addRegister(main, i64), {addConstant(main, INT64_MAX)}, {{Opcode::Apply, {0}, {0, 1}}}));
  std::unique_ptr<LocalRun> localRun = runLocally(program);
  Watch watch([](uint64_t gates) {
    if (gates > 0)
      throw std::range_error("stopped");
  });
  EXPECT_THROW(localRun->run(sumsInputs(1, 1)), std::range_error);
  EXPECT_THROW(localRun->run(sumsInputs(1, 1)), Unavailable);
}

} // namespace
} // namespace quatrain::test
