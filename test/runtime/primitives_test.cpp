// A protocol's own operations, on buffers of ring and field elements.
#include "runtime/vm/file.h"
#include "runtime/vm/machine.h"
#include "runtime/vm/tally.h"
#include "runtime/vm/verifier.h"
#include "test/runtime/support/expect.h"
#include "test/runtime/support/programs.h"

namespace quatrain::test {
namespace {

enum : uint32_t { Split, Sort, Join };

/// A ring element is two additive shares. `Split` fills a buffer of them from a clear one, and `Join` adds them up.
struct TwoShares : vm::Domain {
  using Pair = std::array<uint64_t, 2>;

  void primitive(uint32_t index, std::span<const vm::Value>, std::span<const vm::Value>,
                 std::span<const vm::Vector> buffers) override {
    std::span shares(static_cast<Pair *>(buffers[0].first.data), buffers[0].length);
    ASSERT_EQ(buffers[0].stride, sizeof(Pair));
    auto sum = [](const Pair &pair) { return pair[0] + pair[1]; };
    if (index == Split)
      for (size_t at = 0; at < shares.size(); ++at)
        shares[at] = {*static_cast<uint64_t *>(buffers[1][at].data) - 77 * at, 77 * at};
    else if (index == Sort)
      std::ranges::sort(shares, {}, sum);
    else
      std::ranges::transform(shares, std::back_inserter(joined), sum);
  }
  void receive(uint32_t, vm::Value) override {}
  void apply(uint32_t, std::span<const vm::Value>, std::span<const vm::Value>) override {}
  void output(uint32_t, const void *) override {}
  void verdict(const void *) override {}

  Words joined;
};

/// Sorts a table, and then copies its greatest element over its least.
struct Primitives : testing::Test {
  Primitives() {
    main.body = {{Opcode::Primitive, {}, {}, {shares, addTable(main, u64, {4}, {5, 9, 2, 7})}, Split},
                 {Opcode::Primitive, {}, {}, {shares}, Sort},
                 {Opcode::Load, {element}, {addConstant(main, 3)}, {shares}},
                 {Opcode::Store, {}, {element, addConstant(main, 0)}, {shares}},
                 {Opcode::Primitive, {}, {}, {shares}, Join}};
  }

  testing::AssertionResult refuses(Instruction instruction, std::string_view reason) {
    vm::Program changed = program;
    changed.functions[changed.main].body.push_back(std::move(instruction));
    return throws<Refused>([&] { vm::verify(changed); }, reason);
  }

  vm::Program program = sumsProgram(1);
  vm::Function &main = program.functions[program.main] = {};
  uint32_t shares = addBuffer(main, u64, {4}, Storage::Ring), element = addRegister(main, u64, Storage::Ring);
};

TEST_F(Primitives, TakeWholeBuffersFromAFile) {
  vm::Program loaded = vm::load(vm::serialize(program));
  TwoShares domain;
  vm::PortValues none;
  vm::Machine(loaded, loaded.main, {0, sizeof(TwoShares::Pair)}).run({none, none, nullptr, &domain});
  EXPECT_EQ(domain.joined, (Words{9, 5, 7, 9}));
  EXPECT_EQ(vm::tally(loaded).size(), 3U);
}

TEST_F(Primitives, AreRefusedByAProtocolThatHasNone) {
  EXPECT_TRUE(throws<Refused>([&] { build(program); }, "its protocol does not take"));
}

TEST_F(Primitives, TheirKindsGoNowhereElse) {
  uint32_t clear = addRegister(main, u64), field = addRegister(main, u64, Storage::Field);
  uint32_t wires = addRegister(main, u32, Storage::Wired);
  EXPECT_TRUE(refuses({Opcode::Primitive, {clear}, {element}}, "result is clear"));
  EXPECT_TRUE(refuses({Opcode::Move, {field}, {element}}, "changes type or storage"));
  EXPECT_TRUE(refuses({Opcode::Add, {clear}, {clear, element}}, "arithmetic touches"));
  EXPECT_TRUE(refuses({Opcode::Apply, {wires}, {element}}, "neither clear nor wired"));
  EXPECT_TRUE(refuses({Opcode::Receive, {element}}, "not as wires"));
  EXPECT_TRUE(refuses({Opcode::Release, {}, {field}}, "not wired"));
  EXPECT_TRUE(refuses({Opcode::Output, {}, {}, {addBuffer(main, u32, {}, Storage::Ring)}}, "neither clear nor wired"));
}

} // namespace
} // namespace quatrain::test
