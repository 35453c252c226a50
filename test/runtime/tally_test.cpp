#include "runtime/vm/machine.h"
#include "runtime/vm/tally.h"
#include "runtime/vm/verifier.h"
#include "test/runtime/support/expect.h"
#include "test/runtime/support/programs.h"

namespace quatrain::test {
namespace {

const Instruction work{Opcode::Apply};

/// Under `yao`, with one empty kernel for `work`. The last function is the main one.
vm::Program programOf(std::vector<vm::Function> functions) {
  vm::Program program = plainProgram(std::move(functions));
  program.backend = "yao";
  program.parties = {"alice", "bob"};
  program.locals.assign(2, program.functions.size());
  program.functions.emplace_back();
  program.kernels.emplace_back();
  vm::verify(program);
  return program;
}

uint64_t counted(const vm::Program &program) {
  uint64_t total = 0;
  for (const vm::Tally &tally : vm::tally(program))
    total += tally.times;
  return total;
}

/// The same number, by running the program.
uint64_t executed(const vm::Program &program) {
  struct Counter : vm::Domain {
    void receive(uint32_t, vm::Value) override {}
    void apply(uint32_t, std::span<const vm::Value>, std::span<const vm::Value>) override { ++count; }
    void output(uint32_t, const void *) override {}
    void verdict(const void *) override {}
    uint64_t count = 0;
  } counter;
  vm::PortValues outputs;
  vm::Machine(program, program.main, 1).run({{}, outputs, nullptr, &counter});
  return counter.count;
}

TEST(Tally, MultipliesLoopsWhoseTripsAreAlike) {
  vm::Function inner, main;
  inner.parameters = {addRegister(inner, i64)};
  uint32_t doubled = addRegister(inner, i64);
  inner.body = {{Opcode::Add, {doubled}, {0, 0}}, loop(addRegister(inner, i64), {doubled}, {work})};
  uint32_t index = addRegister(main, i64), sum = addRegister(main, i64), count = addConstant(main, int64_t{1} << 30);
  main.body = {loop(index, {count}, {{Opcode::Add, {sum}, {sum, index}}, {Opcode::Call, {}, {count}, {}, 0}})};
  EXPECT_EQ(counted(programOf({inner, main})), uint64_t{1} << 61);
}

TEST(Tally, FollowsCountsThatDependOnACounter) {
  vm::Function main;
  uint32_t row = addRegister(main, i64), column = addRegister(main, i64);
  main.body = {loop(row, {addConstant(main, 1000000)}, {loop(column, {row}, {work})})};
  EXPECT_EQ(counted(programOf({main})), uint64_t{1000000} * 999999 / 2);
}

/// Clear code of every kind over a few small registers, so that much of it steers the rest.
class RandomCode {
public:
  explicit RandomCode(uint64_t seed) : random(seed) {}

  vm::Program program() {
    std::vector<vm::Function> functions(3);
    for (callable = 0; callable < functions.size(); ++callable) {
      vm::Function &function = functions[callable];
      for (uint32_t index = 0; index < variables; ++index)
        addRegister(function, small);
      for (uint64_t value = 0; value < constants; ++value)
        function.registers.push_back({small, Storage::Clear, {value}});
      addTable(function, small, {2}, {2, 3});
      addBuffer(function, small, {2});
      if (callable + 1 < functions.size()) {
        function.buffers[1].isParameter = true;
        function.parameters = {variable()};
        function.results = {value()};
      }
      function.body = block(3);
    }
    return programOf(std::move(functions));
  }

private:
  static constexpr uint32_t variables = 5, constants = 4;
  static constexpr IntType small{3, true};

  uint32_t below(uint32_t bound) { return random() % bound; }
  uint32_t variable() { return below(variables); }
  uint32_t value() { return below(variables + constants); }

  std::vector<Instruction> block(unsigned depth) {
    std::vector<Instruction> instructions(1 + below(4));
    for (Instruction &instruction : instructions)
      instruction = next(depth);
    return instructions;
  }
  Instruction next(unsigned depth) {
    switch (below(depth > 0 ? 11 : 7)) {
    case 0: return {Opcode::Add, {variable()}, {value(), value()}};
    case 1: return {Opcode::Move, {variable()}, {value()}};
    case 2: return {Opcode::Load, {variable()}, {value()}, {below(2)}};
    case 3: return {Opcode::Store, {}, {value(), value()}, {below(2)}};
    case 4:
      return callable > 0 ? Instruction{Opcode::Call, {variable()}, {value()}, {below(2)}, below(callable)} : work;
    case 7:
      return {.opcode = Opcode::If, .operands = {value()}, .body = block(depth - 1), .otherwise = block(depth - 1)};
    case 8:
      return {
          .opcode = Opcode::Loop, .results = {variable()}, .operands = {value(), value()}, .body = block(depth - 1)};
    case 9:
    case 10: return {.opcode = Opcode::Loop, .results = {variable()}, .operands = {value()}, .body = block(depth - 1)};
    default: return work;
    }
  }

  std::mt19937_64 random;
  uint32_t callable = 0;
};

TEST(Tally, EqualsWhatRandomProgramsDo) {
  uint64_t total = 0;
  for (uint64_t seed = 0; seed < 10000; ++seed) {
    vm::Program program = RandomCode(seed).program();
    uint64_t expected = executed(program);
    ASSERT_EQ(counted(program), expected) << "seed " << seed;
    total += expected;
  }
  EXPECT_GT(total, 10000U);
}

} // namespace
} // namespace quatrain::test
