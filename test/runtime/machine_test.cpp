#include "model/vm/fields.h"
#include "runtime/vm/machine.h"
#include "runtime/vm/verifier.h"
#include "test/runtime/support/expect.h"
#include "test/runtime/support/programs.h"

namespace quatrain::test {
namespace {

/// Ends `functions.back()` by giving these 64-bit registers as the one output.
vm::Program showing(std::vector<vm::Function> functions, const std::vector<uint32_t> &registers) {
  vm::Function &main = functions.back();
  uint32_t out = addBuffer(main, i64, {registers.size()});
  for (int64_t index = 0; uint32_t reg : registers)
    main.body.push_back({Opcode::Store, {}, {reg, addConstant(main, index++)}, {out}});
  main.body.push_back({Opcode::Output, {}, {}, {out}});
  return plainProgram(std::move(functions), {{vm::everyone, i64, registers.size()}});
}

TEST(Machine, LoopsReadTheirCountOnceAndMayRunNoTimes) {
  for (auto [count, expected] : {std::pair<int64_t, uint64_t>{5, 10}, {1, 0}, {0, 0}, {-3, 0}}) {
    vm::Function main;
    uint32_t trips = addRegister(main, i64), index = addRegister(main, i64), sum = addRegister(main, i64);
    main.body = {{Opcode::Move, {trips}, {addConstant(main, count)}},
                 loop(index, {trips},
                      {{Opcode::Add, {sum}, {sum, index}},
                       {Opcode::Add, {trips}, {trips, trips}},
                       {Opcode::Move, {index}, {trips}}})};
    EXPECT_EQ(runOnce(showing({main}, {sum}))[0], Words{expected}) << count;
  }
}

TEST(Machine, ALoopEndsEarlyOnceItsConditionIsZero) {
  for (int64_t start : {0, 7}) {
    vm::Function main;
    uint32_t left = addRegister(main, i64), index = addRegister(main, i64), trips = addRegister(main, i64);
    uint32_t one = addConstant(main, 1);
    main.body = {{Opcode::Move, {left}, {addConstant(main, start)}},
                 loop(index, {addConstant(main, INT64_MAX), left},
                      {{Opcode::Sub, {left}, {left, one}}, {Opcode::Add, {trips}, {trips, one}}})};
    EXPECT_EQ(runOnce(showing({main}, {trips}))[0], Words(1, start));
  }
}

TEST(Machine, EachIndexOutOfBoundsCountsAsZero) {
  vm::Function main;
  uint32_t table = addTable(main, i64, {2, 3}, {10, 11, 12, 20, 21, 22});
  std::vector<uint32_t> loaded;
  for (auto [row, column] : {std::pair{1, 2}, {2, 1}, {1, 3}, {-1, -1}}) {
    loaded.push_back(addRegister(main, i64));
    main.body.push_back({Opcode::Load, {loaded.back()}, {addConstant(main, row), addConstant(main, column)}, {table}});
  }
  EXPECT_EQ(runOnce(showing({main}, loaded))[0], (Words{22, 11, 20, 10}));
}

TEST(Machine, CallsCopyRegistersAndShareBuffers) {
  vm::Function exchange, middle, main;
  for (vm::Function *function : {&exchange, &middle}) {
    function->buffers.push_back({i64, Storage::Clear, {}, true, {}});
    function->parameters = {addRegister(*function, i64)};
    function->results = {addRegister(*function, i64)};
  }
  exchange.body = {{Opcode::Load, {1}, {}, {0}}, {Opcode::Store, {}, {0}, {0}}};
  middle.body = {{Opcode::Call, {1}, {0}, {0}, 0}};
  uint32_t first = addTable(main, i64, {}, {1}), second = addTable(main, i64, {}, {2});
  uint32_t a = addRegister(main, i64), b = addRegister(main, i64), c = addRegister(main, i64);
  main.body = {{Opcode::Call, {a}, {addConstant(main, 30)}, {first}, 1},
               {Opcode::Call, {b}, {a}, {second}, 0},
               {Opcode::Call, {c}, {b}, {first}, 1}};
  EXPECT_EQ(runOnce(showing({exchange, middle, main}, {a, b, c}))[0], (Words{1, 2, 30}));
}

TEST(Machine, EachRunStartsAfresh) {
  vm::Function main;
  uint32_t table = addTable(main, i64, {}, {5}), value = addRegister(main, i64), sum = addRegister(main, i64);
  main.body = {{Opcode::Load, {value}, {}, {table}},
               {Opcode::Add, {sum}, {sum, value}},
               {Opcode::Store, {}, {addConstant(main, 100)}, {table}}};
  auto executable = build(showing({main}, {sum}));
  auto localRun = executable->protocol.runLocally(executable);
  EXPECT_EQ(localRun->run({})[0], Words{5});
  EXPECT_EQ(localRun->run({})[0], Words{5});
}

TEST(Machine, InputsAreWrappedToTheirBuffer) {
  vm::Function main;
  addBuffer(main, {130, true}, {2});
  addBuffer(main, {4, false}, {2});
  main.body = {{Opcode::Input, {}, {}, {0}},
               {Opcode::Input, {}, {}, {1}},
               {Opcode::Output, {}, {}, {0}, 0},
               {Opcode::Output, {}, {}, {1}, 1}};
  vm::Program program = plainProgram({main}, {{vm::everyone, {130, true}, 2}, {vm::everyone, {4, false}, 2}});
  program.inputs = {inputPort(vm::everyone, i8, 2)};
  EXPECT_EQ(runOnce(program, {Words{UINT64_MAX, 18}}),
            (vm::PortValues{Words{UINT64_MAX, UINT64_MAX, UINT64_MAX, 18, 0, 0}, Words{15, 2}}));
}

TEST(Machine, AFailedCheckNamesItsSite) {
  vm::Function main;
  main.body = {{Opcode::Check, {}, {addConstant(main, 2)}, {}, 0}, {Opcode::Check, {}, {addConstant(main, 0)}, {}, 1}};
  vm::Program program = plainProgram({main});
  program.sites.resize(2);
  try {
    runOnce(program);
    FAIL() << "the run did not fail";
  } catch (const RunFailed &failure) {
    EXPECT_EQ(failure.site, 1U);
  }
}

TEST(Machine, RunsTheDeepestLegalNesting) {
  vm::Function main;
  uint32_t result = addRegister(main, i64), zero = addConstant(main, 0);
  main.body = {{Opcode::Move, {result}, {addConstant(main, 42)}}};
  for (unsigned depth = 0; depth < vm::maxNesting; ++depth) {
    Instruction outer = branch(zero, {}, std::exchange(main.body, {}));
    main.body.push_back(std::move(outer));
  }
  std::vector<vm::Function> functions;
  functions.push_back(std::move(main));
  EXPECT_EQ(runOnce(showing(std::move(functions), {result}))[0], Words{42});
}

TEST(Machine, RefusesARunThatNeedsMoreMemoryThanThereIs) {
  vm::Function main;
  addBuffer(main, {16384, false}, {uint64_t{1} << 36});
  EXPECT_TRUE(throws<Unavailable>([&] { runOnce(plainProgram({main})); }, "MiB of memory"));
}

TEST(Machine, AWatchCanStopAnEndlessRun) {
  vm::Function main;
  main.body = {loop(addRegister(main, i64), {addConstant(main, INT64_MAX)}, {})};
  Watch watch([](uint64_t) { throw std::range_error("stopped"); });
  EXPECT_THROW(runOnce(plainProgram({main})), std::range_error);
}

TEST(FedBits, PacksValuesOfAnyWidthWithoutTheirSignExtension) {
  std::mt19937_64 random(1);
  vm::FedBits fed;
  std::vector<bool> expected;
  for (uint32_t bits : {1, 63, 64, 3, 64, 65, 200, 128, 5}) {
    Words words{random(), random(), random(), random()};
    fed.append(words.data(), bits);
    for (uint32_t bit = 0; bit < bits; ++bit)
      expected.push_back(words[bit / 64] >> bit % 64 & 1);
  }
  ASSERT_EQ(fed.size(), expected.size());
  expected.resize(expected.size() + 300);
  for (size_t index = 0; index < expected.size(); ++index)
    ASSERT_EQ(fed[index], expected[index]) << index;
}

} // namespace
} // namespace quatrain::test
