// A kernel applied to whole buffers.
#include "runtime/vm/file.h"
#include "runtime/vm/machine.h"
#include "runtime/vm/verifier.h"
#include "test/runtime/support/expect.h"
#include "test/runtime/support/programs.h"

namespace quatrain::test {
namespace {

constexpr IntType u40{40, false};

/// Under `yao`, a random kernel of two secret numbers and a public one, over `lanes` of each.
struct Mapped {
  Mapped(uint64_t lanes, uint32_t runs) : program(sumsProgram(lanes)) {
    std::mt19937_64 random(lanes);
    program.kernels = {randomKernel(random, 64, 32, runs, u40.bits)};
    program.inputs[2].count = lanes;
    program.outputs = {{vm::everyone, u40, lanes}};
    vm::Function &main = program.functions[program.main] = {};
    uint32_t a = addBuffer(main, u32, {lanes}, Storage::Wired), b = addBuffer(main, u32, {lanes}, Storage::Wired);
    uint32_t known = addBuffer(main, u32, {lanes}), out = addBuffer(main, u40, {lanes}, Storage::Wired);
    uint32_t lane = addRegister(main, i64), word = addRegister(main, u32, Storage::Wired);
    main.body = {{Opcode::Input, {}, {}, {known}, 2},
                 loop(lane, {addConstant(main, int64_t(lanes))},
                      {{Opcode::Receive, {word}, {}, {}, 0},
                       {Opcode::Store, {}, {word, lane}, {a}},
                       {Opcode::Receive, {word}, {}, {}, 1},
                       {Opcode::Store, {}, {word, lane}, {b}}}),
                 {Opcode::Apply, {}, {}, {a, b, known, out}},
                 {Opcode::Output, {}, {}, {out}}};
    for (std::optional<Words> &port : inputs)
      std::ranges::generate(port.emplace(lanes), [&] { return random() >> 32; });
  }

  Words expected() const {
    Words outputs;
    for (size_t lane = 0; lane < inputs[0]->size(); ++lane) {
      std::vector<bool> bits;
      for (size_t bit = 0; bit < 96; ++bit)
        bits.push_back((*inputs[bit / 32])[lane] >> bit % 32 & 1);
      uint64_t &word = outputs.emplace_back(), position = 0;
      for (bool bit : evaluateInTheClear(program.kernels[0], bits))
        word |= uint64_t{bit} << position++;
    }
    return outputs;
  }

  vm::Program program;
  vm::PortValues inputs{3};
};

TEST(Lanes, EachGivesWhatTheKernelDoesInTheClear) {
  // Some fill whole groups and some do not, and the larger kernel is not interleaved.
  for (uint64_t lanes : {1, 7, 8, 24})
    for (uint32_t runs : {40, 2000}) {
      Mapped mapped(lanes, runs);
      EXPECT_EQ(runOnce(mapped.program, mapped.inputs)[0], mapped.expected()) << lanes << " of " << runs;
    }
}

TEST(Lanes, EachCountsInTheCost) {
  auto andGates = [](const vm::Program &program) { return build(program)->protocol.cost(program).counts["and_gates"]; };
  Mapped one(1, 40), many(24, 40);
  many.program.kernels = one.program.kernels;
  EXPECT_GT(andGates(one.program), 0U);
  EXPECT_EQ(andGates(many.program), 24 * andGates(one.program));
}

TEST(Lanes, ReachTheProtocolInOneCall) {
  struct Counter : vm::Domain {
    void receive(uint32_t, vm::Value) override {}
    void apply(uint32_t, std::span<const vm::Value>, std::span<const vm::Value>) override { calls.push_back(1); }
    void applyToLanes(uint32_t, size_t lanes, std::span<const vm::Vector>, std::span<const vm::Vector>) override {
      calls.push_back(lanes);
    }
    void output(uint32_t, const void *) override {}
    void verdict(const void *) override {}
    std::vector<size_t> calls;
  } counter;
  Mapped mapped(1000, 40);
  vm::PortValues outputs(1);
  vm::Machine(mapped.program, mapped.program.main, 1).run({mapped.inputs, outputs, nullptr, &counter});
  EXPECT_EQ(counter.calls, std::vector<size_t>{1000});
}

TEST(Lanes, TheVerifierRefusesBuffersThatDoNotSuit) {
  auto refuses = [](std::vector<uint32_t> buffers, std::string_view reason, std::vector<uint32_t> operands = {}) {
    vm::Program program = Mapped(8, 40).program;
    vm::Function &main = program.functions[program.main];
    addBuffer(main, u32, {9}, Storage::Wired);
    addBuffer(main, u40, {8});
    main.body[2] = {Opcode::Apply, {}, std::move(operands), std::move(buffers)};
    return throws<Refused>([&] { vm::verify(program); }, reason);
  };
  EXPECT_TRUE(refuses({0, 0, 2, 3}, "may overlap"));
  EXPECT_TRUE(refuses({0, 4, 2, 3}, "differ in length"));
  EXPECT_TRUE(refuses({0, 1, 2, 5}, "result is clear"));
  EXPECT_TRUE(refuses({0, 1, 2}, "wrong number of bits"));
  EXPECT_TRUE(refuses({0, 1, 2, 3}, "both registers and buffers", {1}));
}

TEST(Lanes, OnlyAFileThatHasThemIsOfTheSecondVersion) {
  constexpr size_t versionByte = 20;
  EXPECT_EQ(vm::serialize(sumsProgram(8))[versionByte], 1);
  EXPECT_EQ(vm::serialize(Mapped(8, 40).program)[versionByte], 2);
}

} // namespace
} // namespace quatrain::test
