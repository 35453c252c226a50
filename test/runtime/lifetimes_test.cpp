// Buffers that share memory.
#include "runtime/vm/machine.h"
#include "test/runtime/support/expect.h"
#include "test/runtime/support/programs.h"

namespace quatrain::test {
namespace {

/// Its last function is the entry, and gives a sum of all that it has loaded. Only elements 0 and 1 are touched.
vm::Program randomProgram(uint64_t seed, uint64_t length) {
  std::mt19937_64 random(seed);
  std::vector<vm::Function> functions(5);
  for (uint32_t index = 0; index < functions.size(); ++index) {
    vm::Function &function = functions[index];
    bool isEntry = index + 1 == functions.size();
    for (int buffer = 0; buffer < 5; ++buffer)
      addBuffer(function, u64, {length});
    function.buffers[0].isParameter = !isEntry;
    uint32_t sum = addRegister(function, u64), loaded = addRegister(function, u64);
    for (int step = 0; step < 8; ++step) {
      uint32_t buffer = random() % 5, at = addConstant(function, int64_t(random() % 2));
      std::vector<Instruction> work{{Opcode::Load, {loaded}, {at}, {buffer}}};
      if (index > 0 && random() % 5 == 0)
        work = {{Opcode::Call, {loaded}, {}, {buffer}, uint32_t(random() % index)}};
      work.push_back({Opcode::Mul, {sum}, {sum, addConstant(function, 1000003)}});
      work.push_back({Opcode::Add, {sum}, {sum, loaded}});
      work.push_back({Opcode::Add, {sum}, {sum, addConstant(function, 1)}});
      work.push_back({Opcode::Store, {}, {sum, at}, {buffer}});
      if (random() % 3 == 0)
        work = {loop(addRegister(function, i64), {addConstant(function, int64_t(random() % 3))}, work)};
      function.body.insert(function.body.end(), work.begin(), work.end());
    }
    if (isEntry) {
      uint32_t out = addBuffer(function, u64, {});
      function.body.push_back({Opcode::Store, {}, {sum}, {out}});
      function.body.push_back({Opcode::Output, {}, {}, {out}});
    } else {
      function.results = {sum};
    }
  }
  return plainProgram(std::move(functions), {{vm::everyone, u64, 1}});
}

TEST(Lifetimes, SharingMemoryChangesNoResult) {
  constexpr uint64_t shared = 1 << 11, apart = 2;
  for (uint64_t seed = 0; seed < 500; ++seed)
    ASSERT_EQ(runOnce(randomProgram(seed, shared)), runOnce(randomProgram(seed, apart))) << seed;
}

TEST(Lifetimes, AChainOfStagesHoldsTwoBuffers) {
  constexpr uint64_t length = 1 << 17;
  vm::Function main;
  uint32_t index = addRegister(main, i64), value = addRegister(main, u64), last = addBuffer(main, u64, {length});
  for (int stage = 0; stage < 20; ++stage) {
    uint32_t source = std::exchange(last, addBuffer(main, u64, {length}));
    main.body.push_back(loop(index, {addConstant(main, length)},
                             {{Opcode::Load, {value}, {index}, {source}},
                              {Opcode::Add, {value}, {value, index}},
                              {Opcode::Store, {}, {value, index}, {last}}}));
  }
  main.body.push_back({Opcode::Output, {}, {}, {last}});
  vm::Program program = plainProgram({main}, {{vm::everyone, u64, length}});
  EXPECT_EQ(runOnce(program)[0]->back(), 20 * (length - 1));
  EXPECT_EQ(vm::Machine::memory(program, program.main) / (8 * length), 2U);
}

} // namespace
} // namespace quatrain::test
