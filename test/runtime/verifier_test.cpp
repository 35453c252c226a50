#include "runtime/vm/verifier.h"
#include "test/runtime/support/expect.h"
#include "test/runtime/support/programs.h"

namespace quatrain::test {
namespace {

using vm::GateKind;

/// Each test breaks a good program in one way.
class Verifier : public testing::Test {
protected:
  testing::AssertionResult isRefused(std::string_view reason) const {
    return throws<Refused>([&] { vm::verify(program); }, reason);
  }
  testing::AssertionResult refuses(Instruction instruction, std::string_view reason, vm::Function *function = nullptr) {
    std::vector<Instruction> &body = (function ? function : &main)->body;
    body.push_back(std::move(instruction));
    testing::AssertionResult result = isRefused(reason);
    body.pop_back();
    return result;
  }
  /// Applies a kernel of two wires (slots 3 and 4), a known bit (slot 5), and two more slots.
  testing::AssertionResult refuses(std::vector<vm::Gate> gates, std::vector<vm::GateRun> runs, std::string_view reason,
                                   uint32_t output = vm::oneSlot) {
    program.kernels.resize(4);
    program.kernels[3] = {8, 3, std::move(gates), std::move(runs), {output}};
    return refuses({Opcode::Apply, {wire}, {wire, wire, bit}, {}, 3}, reason);
  }

  vm::Program program = sumsProgram(3);
  vm::Function &alice = program.functions[0], &main = program.functions[2];
  uint32_t wire = addRegister(main, u1, Storage::Wired), wires = addRegister(main, u8, Storage::Wired);
  uint32_t bit = addRegister(main, u1), wide = addRegister(main, {65, false}), zero = addConstant(main, 0);
  uint32_t bits = addBuffer(main, u1, {3});
};

TEST_F(Verifier, TakesTheGoodProgram) { EXPECT_NO_THROW(vm::verify(program)); }

TEST_F(Verifier, RefusesIndicesPastTheirTables) {
  for (const Instruction &instruction : std::vector<Instruction>{
           {Opcode::Move, {99}, {bit}},
           {Opcode::Move, {bit}, {99}},
           {Opcode::Load, {bit}, {zero}, {99}},
           {Opcode::Input, {}, {}, {bits}, 3},
           {Opcode::Output, {}, {}, {bits}, 3},
           {Opcode::Check, {}, {bit}, {}, 2},
           {Opcode::Receive, {wire}, {}, {}, 2},
           {Opcode::Apply, {}, {}, {}, 3},
           {.opcode = Opcode::Apply, .costs = {{2, 1}}},
           branch(bit, {}, {{Opcode::Move, {99}, {bit}}}),
       })
    EXPECT_TRUE(refuses(instruction, "past the end"));
}

TEST_F(Verifier, RefusesBadArithmeticAndControl) {
  EXPECT_TRUE(refuses({Opcode::Add, {bit}, {bit}}, "wrong number"));
  EXPECT_TRUE(refuses({Opcode::Move, {zero}, {bit}}, "constant is written"));
  EXPECT_TRUE(refuses({Opcode::Add, {bit}, {bit, wire}}, "wired register"));
  EXPECT_TRUE(refuses({Opcode::Move, {bit}, {wire}}, "wired register"));
  EXPECT_TRUE(refuses({Opcode::Move, {wires}, {wire}}, "wired move"));
  EXPECT_TRUE(refuses(branch(wire, {}), "condition"));
  EXPECT_TRUE(refuses(loop(bit, {wide}, {}), "loop"));
  EXPECT_TRUE(refuses(loop(bit, {zero, wire}, {}), "loop"));
  EXPECT_TRUE(refuses({Opcode::Verdict, {}, {wires}}, "verdict"));
}

TEST_F(Verifier, RefusesBadAccesses) {
  EXPECT_TRUE(refuses({Opcode::Load, {bit}, {}, {bits}}, "wrong number"));
  EXPECT_TRUE(refuses({Opcode::Load, {wide}, {zero}, {bits}}, "changes type"));
  EXPECT_TRUE(refuses({Opcode::Store, {}, {wire, zero}, {bits}}, "changes type"));
  EXPECT_TRUE(refuses({Opcode::Load, {bit}, {wide}, {bits}}, "index"));
  EXPECT_TRUE(refuses({Opcode::Load, {bit}, {zero}, {addBuffer(main, u1, {0})}}, "empty"));
  EXPECT_TRUE(refuses({Opcode::Input, {}, {}, {bits}, 2}, "differ in length"));
  EXPECT_TRUE(refuses({Opcode::Output, {}, {}, {bits}, 1}, "differ in type"));
}

TEST_F(Verifier, RefusesBadCalls) {
  EXPECT_TRUE(refuses({Opcode::Call, {}, {}, {}, 2}, "come earlier"));
  alice.parameters = {addRegister(alice, u1)};
  alice.buffers.push_back({u1, Storage::Clear, {4}, true, {}});
  EXPECT_TRUE(refuses({Opcode::Call, {}, {bit}, {}, 0}, "wrong number"));
  EXPECT_TRUE(refuses({Opcode::Call, {}, {wide}, {bits}, 0}, "changes the type"));
  EXPECT_TRUE(refuses({Opcode::Call, {}, {bit}, {bits}, 0}, "another shape"));
  EXPECT_TRUE(isRefused("entry has parameters"));
}

TEST_F(Verifier, RefusesCallsNestedTooDeeply) {
  std::vector<vm::Function> chain(vm::maxCallDepth + 2);
  for (uint32_t index = 1; index < chain.size(); ++index)
    chain[index].body = {{Opcode::Call, {}, {}, {}, index - 1}};
  EXPECT_TRUE(throws<Refused>([&] { vm::verify(plainProgram(chain)); }, "calls nest"));
}

TEST_F(Verifier, KeepsEachRoleToItsOwnData) {
  EXPECT_TRUE(refuses({Opcode::Input, {}, {}, {bits}, 0}, "reads a private input"));
  EXPECT_TRUE(refuses({Opcode::Input, {}, {}, {0}, 1}, "another party's input", &alice));
  EXPECT_TRUE(refuses({Opcode::Call, {}, {}, {}, 0}, "another party's input", &program.functions[1]));
  EXPECT_TRUE(refuses({Opcode::Feed, {}, {bit}}, "feeds"));
  EXPECT_TRUE(refuses({Opcode::Check, {}, {bit}}, "checks in the clear"));
  addRegister(alice, u1, Storage::Wired);
  EXPECT_TRUE(isRefused("local function has wires"));
  program.locals.clear();
  EXPECT_TRUE(isRefused("no protocol"));
}

TEST_F(Verifier, RefusesSizesThatCouldOverflow) {
  main.buffers[bits].dims = {uint64_t{1} << 32, uint64_t{1} << 32};
  EXPECT_TRUE(isRefused("too large"));
  main.buffers[bits] = {{vm::maxBits, false}, Storage::Wired, {vm::maxElements}, false, {}};
  EXPECT_TRUE(isRefused("too large"));
  main.registers[bit].type.bits = 0;
  EXPECT_TRUE(isRefused("no bits"));
}

TEST_F(Verifier, RefusesConstantsThatDoNotFit) {
  main.buffers[bits].contents = {0, 1};
  EXPECT_TRUE(isRefused("wrong length"));
  main.buffers[bits].contents = {0, 1, 2};
  EXPECT_TRUE(isRefused("does not fit"));
  program.inputs[0].least.clear();
  EXPECT_TRUE(isRefused("wrong length"));
}

TEST_F(Verifier, RefusesBadKernels) {
  constexpr vm::GateRun oneXor{GateKind::Xor, 1}, twoAnds{GateKind::And, 2};
  EXPECT_TRUE(refuses({Opcode::Apply, {wire}, {wires}, {}, 2}, "number of input bits"));
  EXPECT_TRUE(refuses({Opcode::Apply, {wires}, {0}, {}, 2}, "wrong number of bits"));
  EXPECT_TRUE(refuses({{3, 4, 6}}, {}, "do not cover"));
  EXPECT_TRUE(refuses({{3, 8, 6}}, {oneXor}, "does not exist"));
  EXPECT_TRUE(refuses({}, {}, "does not exist", 8));
  EXPECT_TRUE(refuses({{3, 4, vm::oneSlot}}, {oneXor}, "overwrites a constant"));
  EXPECT_TRUE(refuses({{3, 7, 6}}, {oneXor}, "nothing has written"));
  EXPECT_TRUE(refuses({{3, 5, 6}}, {oneXor}, "with a known bit"));
  EXPECT_TRUE(refuses({{3, 4, 6}}, {{GateKind::Mask, 1}}, "two wires"));
  EXPECT_TRUE(refuses({{3, 4, 6}, {3, 5, 7}}, {twoAnds}, "holds no wire"));
  EXPECT_TRUE(refuses({{3, 4, 6}, {3, 3, 4}}, {twoAnds}, "not independent"));
  EXPECT_TRUE(refuses({{3, 4, 6}, {3, 4, 6}}, {twoAnds}, "write one slot"));
  EXPECT_TRUE(refuses({}, {}, "output holds no wire", 5));
}

} // namespace
} // namespace quatrain::test
