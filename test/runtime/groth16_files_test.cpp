#include "runtime/proofs/groth16/ceremony.h"
#include "test/runtime/support/circuits.h"
#include "test/runtime/support/powers.h"

#include <filesystem>

namespace quatrain::test {
namespace {

using namespace groth16;
using math::Bls12381;
using math::Bn254;

class Groth16Files : public WithFiles {
protected:
  /// Whatever byte is changed or wherever the file ends, `use` succeeds or throws an `Error`, and mostly the latter.
  static void expectDamageIsSurvived(const std::string &file, const std::function<void(const std::string &)> &use) {
    size_t refusals = 0, trials = 0;
    // Past its header and coefficients a key has points, each of which costs pairings to check.
    for (size_t offset = 0; offset < file.size(); offset += offset < 1024 ? 1 : 13, ++trials) {
      EXPECT_THROW(use(file.substr(0, offset)), Refused) << offset;
      try {
        use(patched(file, offset, std::string(1, char(~file[offset]))));
      } catch (const Error &) {
        ++refusals;
      }
    }
    EXPECT_GT(refusals, trials / 2);
  }

  const Chain chain, tiny{.steps = 1};
};

TEST_F(Groth16Files, ACircuitAndItsWitnessComeBackFromFiles) {
  chain.circuit().writeR1cs(path("circuit"));
  chain.witness().writeWtns(path("witness"));
  Circuit circuit = Circuit::fromR1cs(path("circuit"));
  setup(circuit, path("key"));
  ProvingKey key = keyFromBytes(read("key"));
  EXPECT_NO_THROW(checkKey(key, chain.circuit()));
  EXPECT_NO_THROW(VerifyingKey(key).verify(prove({key, Witness::fromWtns(path("witness"))}).proof, chain.statement()));
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(path("witness")).permissions(), perms::owner_read | perms::owner_write);
  EXPECT_TRUE(fails(1, "give a `.wtns` file", [&] { circuit.solve({}); }));
  EXPECT_TRUE(fails(1, "is a `.wtns` file, not a `.r1cs`", [&] { Circuit::fromR1cs(path("witness")); }));
  EXPECT_TRUE(fails(1, "cannot read the `.zkey` file", [&] { ProvingKey::fromPath(path("missing")); }));
  EXPECT_TRUE(fails(1, "not a regular file", [&] { ProvingKey::fromPath(path("")); }));
  EXPECT_TRUE(fails(1, "cannot write the `.zkey` file", [&] { setup(circuit, path("missing/key")); }));
  EXPECT_TRUE(fails(4, "its disk has", [&] { OutputFile file(path("huge"), "test", uint64_t{1} << 62); }));
}

TEST_F(Groth16Files, DamagedCircuitsAndWitnessesAreRefused) {
  Circuit circuit = tiny.circuit();
  Witness witness = tiny.witness();
  circuit.writeR1cs(path("circuit"));
  witness.writeWtns(path("witness"));
  expectDamageIsSurvived(read("circuit"),
                         [&](auto bytes) { checkWitness(Circuit::fromR1cs(write("bad", bytes)), witness); });
  expectDamageIsSurvived(read("witness"),
                         [&](auto bytes) { checkWitness(circuit, Witness::fromWtns(write("bad", bytes))); });
  size_t values = sectionOffset(wtnsFormat, read("witness"), 2);
  auto with = [&](size_t offset, std::string_view bytes) {
    return [file = write("bad", patched(read("witness"), values + offset, bytes))] { Witness::fromWtns(file); };
  };
  EXPECT_TRUE(fails(1, "wire 0 is not 1", with(0, "\x02")));
  EXPECT_TRUE(fails(1, "wire 1 is not below the prime", with(32, bytesOf(Bn254::Fr::modulus))));
}

TEST_F(Groth16Files, DamagedKeysAreRefused) {
  setUpKey(tiny);
  std::string file = read("key");
  Circuit circuit = tiny.circuit();
  expectDamageIsSurvived(file, [&](auto bytes) {
    ProvingKey key = keyFromBytes(bytes);
    checkKey(key, circuit);
  });
  auto with = [&](KeySection section, size_t offset, std::string_view bytes) {
    ProvingKey key = keyFromBytes(patched(file, sectionOffset(zkeyFormat, file, uint32_t(section)) + offset, bytes));
    checkKey(key, circuit);
  };
  EXPECT_TRUE(fails(1, "another proof system", [&] { with(KeySection::Protocol, 0, "\x02"); }));
  EXPECT_TRUE(fails(1, "does not exist", [&] { with(KeySection::Coefficients, 12, "\x03"); }));
  for (KeySection section : baseSections)
    EXPECT_TRUE(fails(1, "is not on the curve", [&] { with(section, 0, std::string(64, '\xff')); }));
}

TEST_F(Groth16Files, TablesKeepToTheirBudgetAndTheirKey) {
  ProvingKey key = setUpKey(chain), other = setUpKey(chain, "other");
  EXPECT_TRUE(fails(1, "need at least", [&] { preprocess(key, path("tables"), 1000); }));
  for (uint64_t budget : {1 << 30, 200000, 36000}) {
    preprocess(key, path("tables"), budget);
    Tables tables(path("tables"), key);
    EXPECT_LE(tables.size(), budget);
    EXPECT_NO_THROW(prove({key, chain.witness(), nullptr, &tables}));
    EXPECT_TRUE(fails(1, "another proving key", [&] { prove({other, chain.witness(), nullptr, &tables}); }));
  }
  std::string file = read("tables");
  auto with = [&](const std::string &bytes) {
    return [&, bad = write("bad", bytes)] {
      Tables tables(bad, key);
      prove({key, chain.witness(), nullptr, &tables});
    };
  };
  EXPECT_TRUE(fails(1, "cut short", with(file.substr(0, file.size() - 1))));
  EXPECT_TRUE(fails(1, "not a Quatrain tables file", with(read("key"))));
  EXPECT_TRUE(fails(1, "checksum is wrong", with(patched(file, 128, "damaged"))));
  EXPECT_TRUE(
      fails(1, "checksum is wrong", [&] { Tables(write("bad", patched(file, file.size() - 40, "damaged")), key); }));
  for (size_t shapeByte = 64; shapeByte < 124; ++shapeByte)
    EXPECT_TRUE(fails(1, "damaged", with(patched(file, shapeByte, "\xff")))) << shapeByte;
}

TEST_F(Groth16Files, AKeyComesFromPowersOfTau) {
  std::string powers = writePowers(path("powers"), 6);
  for (const Chain &each : {chain, tiny, Chain{.steps = 0}}) {
    setup(each.circuit(), path("key"), powers);
    ProvingKey key = ProvingKey::fromPath(path("key"));
    EXPECT_EQ(key.contributions(), 1);
    EXPECT_NO_THROW(VerifyingKey(key).verify(prove({key, each.witness()}).proof, each.statement()));
  }
  auto with = [&](const Chain &other, const std::string &file) {
    return [=, this] { setup(other.circuit(), path("key"), file); };
  };
  EXPECT_TRUE(fails(1, "it has power 6, and the circuit needs 7", with({.steps = 63}, powers)));
  EXPECT_TRUE(fails(1, "another curve", with({bls12381()}, powers)));
  EXPECT_TRUE(fails(1, "no ceremony", with({mnt4753()}, powers)));
  std::string file = read("powers");
  size_t alpha = sectionOffset(ptauFormat, file, 4);
  EXPECT_TRUE(fails(1, "not on the curve", with(chain, write("bad", patched(file, alpha, "damaged")))));
  // With alpha = 1, its sections are those of tau.
  for (auto [from, to] : {std::pair{2U, 4U}, {12, 14}}) {
    Sections sections(ptauFormat, file);
    file = patched(file, sectionOffset(ptauFormat, file, to), sections.body(from).substr(0, sections.body(to).size()));
  }
  EXPECT_TRUE(fails(1, "no contribution", with(chain, write("bad", file))));
  EXPECT_TRUE(fails(1, "not prepared", with(chain, writePowers(path("powers"), 6, false))));
}

TEST(Transcript, HashesToTheSamePointsAsSnarkjs) {
  std::string hash(64, '\0');
  std::iota(hash.begin(), hash.end(), 0);
  EXPECT_EQ(Transcript<Bn254>::hashToG2(hash).toAffine().y.c1,
            Bn254::Fq::fromHex("7e5f5e692f511f13c16f270392204a3e2ebf321f8b80f73d87faaea048b7bf0"));
  EXPECT_EQ(Transcript<Bls12381>::hashToG2(hash).toAffine().y.c1,
            Bls12381::Fq::fromHex(
                "466c63eee161adff05a6ef277f95a9dd3377d505756632eb4310be7f05a043ed2fdb5462abca9cb5db9dbcb7fc88e58"));
}

TEST(Transcript, AddsUnreducedBytesAsSnarkjsDoes) {
  using G1 = Bn254::G1;
  std::array<uint8_t, 64> bytes;
  std::iota(bytes.begin(), bytes.end(), 150);
  Affine<G1> one = Affine<G1>::generator(), two = Point<G1>(one).doubled().toAffine();
  EXPECT_EQ(Transcript<Bn254>::unreducedSum(std::bit_cast<Affine<G1>>(bytes), -one).y,
            Bn254::Fq::fromHex("9a35e73923b2e393f95495fc935a3f760db8c94b66853f08a737033a3a53fc9"));
  EXPECT_EQ(Transcript<Bn254>::unreducedSum(two, -one), one);
}

} // namespace
} // namespace quatrain::test
