// Numbers in a file, or from a peer, that ask for more than there is. test/bytes looks for others.
#include "model/branching/layered_program.h"
#include "model/cmux/parameters.h"
#include "runtime/net/cluster/cluster.h"
#include "runtime/net/cluster/transport.h"
#include "runtime/proofs/witness.h"
#include "runtime/session/session.h"
#include "runtime/vm/machine.h"
#include "test/runtime/support/expect.h"
#include "test/runtime/support/links.h"
#include "test/runtime/support/programs.h"

#include <sys/resource.h>

namespace quatrain::test {
namespace {

/// Under this cap, an allocation that nothing has checked throws `bad_alloc`.
class LittleMemory : public testing::Test {
protected:
  LittleMemory() {
    getrlimit(RLIMIT_DATA, &before);
    rlimit capped{300 << 20, before.rlim_max};
    setrlimit(RLIMIT_DATA, &capped);
  }
  ~LittleMemory() override { setrlimit(RLIMIT_DATA, &before); }

  template <typename Action> static testing::AssertionResult isRefused(Action action) {
    return throws<Unavailable>(action, "this machine allows");
  }

  rlimit before;
};

vm::Program twoPartyProgram(const std::string &backend, vm::Function main, vm::Function local = {}) {
  vm::Program program = plainProgram({std::move(local), std::move(main)});
  program.backend = backend;
  program.parties = {"alice", "bob"};
  program.locals = {0, 0};
  return program;
}

TEST_F(LittleMemory, RefusesARecipeThatMakesFarMoreVariablesThanWires) {
  constraints::SystemWriter writer;
  for (int step = 0; step < 100; ++step)
    writer.addStep(constraints::StepKind::Bits, {1 << 20}, {{}});
  std::string payload = writer.finish({(mpz_class(1) << 255) - 19}, {0});
  EXPECT_TRUE(isRefused([&] { constraints::solveWitness(constraints::System(payload), {}, {}); }));
}

TEST_F(LittleMemory, RefusesALoopThatFeedsWithoutEnd) {
  vm::Function local;
  Instruction feed{Opcode::Feed, {}, {addRegister(local, {vm::maxBits, false})}};
  local.body = {loop(addRegister(local, i64), {addConstant(local, INT64_MAX)}, {feed})};
  EXPECT_TRUE(isRefused([&] { vm::runLocal(twoPartyProgram("yao", {}, local), 0, {}); }));
}

TEST_F(LittleMemory, RefusesAnOutputThatNoBufferBacks) {
  EXPECT_TRUE(isRefused([] { vm::blankOutputs(plainProgram({{}}, {{vm::everyone, u64, 1ULL << 35}}), vm::everyone); }));
}

// One symbol of 16 bits, all of which it remembers.
TEST_F(LittleMemory, RefusesTheStatesInsideASymbolOfCmux) {
  using namespace branching;
  LayeredProgram layered{
      .fedParty = 0, .constants = {0}, .tables = {}, .rules = {Rule()}, .steps = {}, .results = {}, .symbolBits = {16}};
  for (uint32_t bit = 0, sum = 0; bit < 16; ++bit, sum += 2) {
    layered.rules.push_back({Op::Bit, {}, 0, bit});
    layered.rules.push_back({Op::Add, {sum, sum + 1}, 1, 1 << bit});
    layered.steps.push_back({sum + 1, sum + 3, {{sum + 2, 0, 1, 2U << bit}}});
  }
  layered.results = {{32, 16}};
  layered.security = cmux::defaultStatisticalBits;
  layered.modulus = cmux::currentModulus;
  vm::Program program = twoPartyProgram("cmux", {});
  program.inputs = {inputPort(0, {16, false}, 1)};
  program.outputs = {{0, {16, false}, 1}};
  program.payload = encode(layered);
  EXPECT_TRUE(isRefused([&] { runOnce(program, {Words{5}}); }));

  layered.rules[2].x = layered.rules[2].y = INT64_MIN;
  program.payload = encode(layered);
  EXPECT_TRUE(throws<Refused>([&] { build(program); }, "does not hold together"));
}

TEST_F(LittleMemory, RefusesTheLengthThatAnotherRankGives) {
  struct Boaster final : cluster::Transport {
    void send(uint32_t, uint32_t, const void *, int, const Wait &) override {}
    void receive(uint32_t, uint32_t, void *bytes, int count, const Wait &) override { std::memset(bytes, 1, count); }
    uint32_t rank() const override { return 0; }
    uint32_t size() const override { return 2; }
  } ranks;
  cluster::standInForMpi(&ranks);
  EXPECT_TRUE(isRefused([] { cluster::Cluster(0).receive(1); }));
  cluster::standInForMpi(nullptr);
}

// The labels of 2^60 bits would take 0 bytes, modulo 2^64.
TEST(Lengths, GazelleRefusesACountOfBitsThatWouldOverflow) {
  vm::Function main;
  Instruction receive{Opcode::Receive, {addRegister(main, u1, Storage::Wired)}};
  main.body = {loop(addRegister(main, i64), {addConstant(main, int64_t{1} << 60)}, {receive})};
  vm::Program program = twoPartyProgram("gazelle", main);
  program.payload = std::string(2, '\0');
  EXPECT_TRUE(throws<Refused>([&] { runOnce(program); }, "more input bits"));
}

TEST(Lengths, TheGarblerBlamesThePeerForTooFewTransfers) {
  vm::Program honest = sumsProgram(1), stingy = honest;
  stingy.functions[1].body.clear();
  LinkPair links;
  auto play = [](const vm::Program &program, link::Mesh &mesh) {
    auto executable = build(program);
    executable->interactive()
        ->join(*executable, mesh, {})
        ->run(seenBy(int32_t(mesh.self()), program.inputs, sumsInputs(1, 1)));
  };
  link::Mesh garbling(0, std::move(links.first)), evaluating(1, std::move(links.second));
  auto evaluator = inBackground([&] { play(stingy, evaluating); });
  EXPECT_TRUE(throws<BadPeer>([&] { play(honest, garbling); }, "fewer bits"));
  EXPECT_TRUE(throws<Refused>([&] { evaluator.get(); }, "takes more bits"));
}

} // namespace
} // namespace quatrain::test
