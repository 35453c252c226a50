#include "test/runtime/support/circuits.h"
#include "test/runtime/support/programs.h"

#include <future>

namespace quatrain::test {
namespace {

using namespace groth16;

class Groth16 : public WithFiles {};
class Groth16OnEachCurve : public WithFiles, public testing::WithParamInterface<const char *> {};
INSTANTIATE_TEST_SUITE_P(, Groth16OnEachCurve, testing::Values("bn254", "bls12-381", "mnt4-753"));

TEST_P(Groth16OnEachCurve, ProvesItsStatementAndNoOther) {
  Chain chain{curveNamed(GetParam()), GetParam() == mnt4753().name ? 12U : 300U, 2};
  ProvingKey key = setUpKey(chain);
  EXPECT_LE(read("key").size(), estimate(chain.circuit()).keyBytes);
  Proof proof = prove({key, chain.witness()}).proof;
  VerifyingKey verifier(key);
  EXPECT_EQ(chain.witness().publicValues(2), chain.statement());
  EXPECT_NO_THROW(verifier.verify(proof, chain.statement()));
  EXPECT_THROW(verifier.verify(proof, chain.statement(6)), BadProof);

  preprocess(key, path("tables"), 4 * read("key").size());
  Tables tables(path("tables"), key);
  EXPECT_LE(tables.size(), 4 * read("key").size());
  Proof second = prove({key, chain.witness(), nullptr, &tables}).proof;
  EXPECT_NO_THROW(verifier.verify(second, chain.statement()));
  EXPECT_TRUE(second.a != proof.a && second.b != proof.b && second.c != proof.c);
}

TEST_F(Groth16, ProvesWithNoPublicValuesNoPrivateOnesOrNoConstraints) {
  for (auto [steps, publics] : {std::pair{5U, 0U}, {5, 6}, {0, 0}, {0, 1}, {6, 1}, {7, 1}, {70, 71}}) {
    Chain chain{.steps = steps, .publics = publics};
    ProvingKey key = setUpKey(chain);
    preprocess(key, path("tables"), 1 << 20);
    const Tables tables(path("tables"), key);
    for (const Tables *choice : {&tables, static_cast<const Tables *>(nullptr)})
      EXPECT_NO_THROW(VerifyingKey(key).verify(prove({key, chain.witness(), nullptr, choice}).proof, chain.statement()))
          << steps << " steps and " << publics << " public values";
  }
}

TEST_F(Groth16, BindsAPublicValueThatNoConstraintUses) {
  Chain chain{.steps = 0};
  ProvingKey key = setUpKey(chain);
  EXPECT_THROW(VerifyingKey(key).verify(prove({key, chain.witness(5)}).proof, {6}), BadProof);
}

TEST_F(Groth16, SharesALargerKeyBetweenThreads) {
  Chain chain{.steps = 17000};
  ProvingKey key = setUpKey(chain);
  auto other = std::async(std::launch::async, [&] { return prove({key, chain.witness(9), nullptr, nullptr, 1}); });
  EXPECT_NO_THROW(VerifyingKey(key).verify(prove({key, chain.witness()}).proof, chain.statement()));
  EXPECT_NO_THROW(VerifyingKey(key).verify(other.get().proof, chain.statement(9)));
}

TEST_F(Groth16, DrawsANewTrapdoorEachTime) {
  ProvingKey first = setUpKey({}, "first"), second = setUpKey({}, "second");
  Proof proof = prove({first, Chain().witness()}).proof;
  EXPECT_THROW(VerifyingKey(second).verify(proof, Chain().statement()), BadProof);
}

TEST_F(Groth16, CountsConstraintsBySite) {
  vm::Program program = Chain().program();
  program.sites.resize(3);
  program.payloadCosts = {30, 0, 10};
  Cost cost = build(program)->protocol.cost(build(program)->program);
  EXPECT_EQ(cost.counts, (std::map<std::string, uint64_t>{{"constraints", 40}, {"variables", 42}}));
  EXPECT_EQ(cost.bySite, (std::map<uint32_t, uint64_t>{{0, 30}, {2, 10}}));
  program.payload.pop_back();
  EXPECT_THROW(build(program), Refused);
}

TEST_F(Groth16, SaysWhatIsWrongWithAWitness) {
  Chain chain;
  ProvingKey key = setUpKey(chain);
  Circuit circuit = chain.circuit();
  Witness wrong = Chain{.addend = 1}.witness();
  EXPECT_TRUE(fails(3, "witness does not satisfy the constraints", [&] { prove({key, wrong}); }));
  EXPECT_TRUE(fails(3, "satisfy constraint 0 ", [&] { prove({key, wrong, &circuit}); }));
  EXPECT_TRUE(fails(1, "number of wires is 43", [&] { prove({key, Chain{.steps = 41}.witness()}); }));
  EXPECT_TRUE(fails(1, "it is on bls12-381", [&] { prove({key, Chain{bls12381()}.witness()}); }));

  chain.witness().writeWtns(path("good"));
  std::string file = read("good");
  size_t values = sectionOffset(wtnsFormat, file, 2);
  for (uint32_t wire = 1; wire < 42; ++wire) {
    Witness changed = Witness::fromWtns(write("changed", patched(file, values + size_t{32} * wire, "changed")));
    std::string row = std::to_string(wire == 41 ? 0 : 40 - wire);
    EXPECT_TRUE(fails(3, "satisfy constraint " + row + " ", [&] { prove({key, changed, &circuit}); }));
  }
}

TEST_F(Groth16, SaysWhatIsWrongWithAKey) {
  Circuit circuit = Chain().circuit();
  auto proveWith = [&](const Chain &other) {
    return [&, key = setUpKey(other)] { prove({key, Chain().witness(), &circuit}); };
  };
  EXPECT_TRUE(fails(1, "number of wires is 41", proveWith({.steps = 39})));
  EXPECT_TRUE(fails(1, "number of public values is 2", proveWith({.publics = 2})));
  EXPECT_TRUE(fails(1, "it is on bls12-381", proveWith({bls12381()})));
  EXPECT_TRUE(fails(1, "its constraint 0 differs", proveWith({.factor = 2})));
  EXPECT_TRUE(fails(1, "the witness satisfies the circuit", proveWith({.addend = 2})));
}

TEST_F(Groth16, SaysWhatIsWrongWithAProofOrAStatement) {
  Chain chain{bls12381()};
  ProvingKey key = setUpKey(chain);
  VerifyingKey verifier(key);
  Proof good = prove({key, chain.witness()}).proof;
  auto [a, b, c] = good;
  mpz_class value = chain.statement()[0], q = chain.curve.basePrime, r = chain.curve.scalarPrime;
  auto with = [&](const Proof &proof, const std::vector<mpz_class> &statement) {
    return [=, &verifier] { verifier.verify(proof, statement); };
  };
  EXPECT_TRUE(fails(1, "wrong length", with(good, {})));
  EXPECT_TRUE(fails(1, "wrong length", with(good, {value, 0})));
  EXPECT_TRUE(fails(1, "public value 0 is not below", with(good, {value + r})));
  EXPECT_TRUE(fails(1, "public value 0 is not below", with(good, {value + (mpz_class(1) << 256)})));
  EXPECT_TRUE(fails(1, "public value 0 is negative", with(good, {value - r})));
  EXPECT_TRUE(fails(1, "A has a coordinate that is not reduced", with({{a.first + q, a.second}, b, c}, {value})));
  EXPECT_TRUE(fails(1, "C has a coordinate that is not reduced", with({a, b, {c.first, c.second - q}}, {value})));
  EXPECT_TRUE(fails(1, "B is not on the curve", with({a, {b.second, b.first}, c}, {value})));
  // (0, 2) has order 3.
  EXPECT_TRUE(fails(1, "C is on the curve, but outside the subgroup", with({a, b, {0, 2}}, {value})));
  EXPECT_TRUE(fails(3, "does not verify", with({c, b, a}, {value})));
  EXPECT_TRUE(fails(3, "does not verify", with({}, {value})));
}

TEST_F(Groth16, SaysWhatIsWrongWithAVerifyingKey) {
  VerifyingPoints good = VerifyingKey(setUpKey({})).points;
  auto with = [&](const std::function<void(VerifyingPoints &)> &change) {
    VerifyingPoints points = good;
    change(points);
    return [points] { VerifyingKey checked(bn254(), points); };
  };
  const G2Value outside = {{1, 0},
                           {mpz_class("18278151005453108793778860132295291098363647455926340152056652516292830556603"),
                            mpz_class("5912654199736721486680175016176231956195085055698687135131307249486702594212")}};
  EXPECT_TRUE(fails(1, "gamma equals its delta", with([](auto &key) { key.gamma = key.delta; })));
  EXPECT_TRUE(fails(1, "gamma is the point at infinity", with([](auto &key) { key.gamma = {}; })));
  EXPECT_TRUE(fails(1, "beta is on the curve, but outside", with([&](auto &key) { key.beta = outside; })));
  EXPECT_TRUE(fails(1, "IC[1] is not on the curve", with([](auto &key) { key.ic[1] = {1, 1}; })));
  EXPECT_TRUE(fails(1, "no IC points", with([](auto &key) { key.ic.clear(); })));
  EXPECT_TRUE(fails(1, "the curve is none of", [] { curveNamed("bn128"); }));
}

} // namespace
} // namespace quatrain::test
