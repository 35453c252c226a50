#include "model/vm/arithmetic.h"
#include "runtime/vm/machine.h"
#include "runtime/vm/verifier.h"
#include "test/runtime/support/expect.h"
#include "test/runtime/support/programs.h"

#include <gmpxx.h>

namespace quatrain::test {
namespace {

mpz_class power(unsigned long exponent) { return mpz_class(1) << exponent; }

mpz_class wrapped(const mpz_class &value, IntType type) {
  mpz_class low = value & (power(type.bits) - 1);
  return type.isSigned && low >= power(type.bits - 1) ? low - power(type.bits) : low;
}

Words wordsOf(const mpz_class &value, IntType type) {
  Words words;
  for (unsigned long index = 0; index < type.words(); ++index)
    words.push_back(mpz_class((value >> (64 * index)) & (power(64) - 1)).get_ui());
  return words;
}

/// What program.h says, in GMP's terms.
mpz_class meaning(Opcode opcode, const std::vector<mpz_class> &operands, IntType firstType) {
  const mpz_class &a = operands.front(), &b = operands.back();
  // No type here has 1,000 bits, so a longer shift gives the same.
  unsigned long amount = std::clamp<mpz_class>(b, 0, 1000).get_ui();
  mpz_class quotient, inverse;
  if (b != 0)
    mpz_fdiv_q(quotient.get_mpz_t(), a.get_mpz_t(), b.get_mpz_t());
  switch (opcode) {
  case Opcode::Add: return a + b;
  case Opcode::Sub: return a - b;
  case Opcode::Mul: return a * b;
  case Opcode::Div: return quotient;
  case Opcode::Mod: return b == 0 ? b : a - quotient * b;
  case Opcode::Shl: return a << amount;
  case Opcode::Shr: return a >> amount;
  case Opcode::And: return a & b;
  case Opcode::Or: return a | b;
  case Opcode::Xor: return a ^ b;
  case Opcode::Less: return a < b;
  case Opcode::Equal: return a == b;
  case Opcode::Min: return std::min(a, b);
  case Opcode::Max: return std::max(a, b);
  case Opcode::Select: return operands[a != 0 ? 1 : 2];
  case Opcode::Popcount: return mpz_popcount(wrapped(a, {firstType.bits, false}).get_mpz_t());
  case Opcode::Invert: return b >= 2 && mpz_invert(inverse.get_mpz_t(), a.get_mpz_t(), b.get_mpz_t()) ? inverse : 0;
  default: return a;
  }
}

class Arithmetic : public testing::TestWithParam<int> {
protected:
  IntType randomType() {
    constexpr uint32_t widths[] = {1, 2, 7, 32, 63, 63, 64, 64, 64, 65, 127, 128, 129, 300};
    return {widths[random() % std::size(widths)], random() % 2 == 0};
  }
  mpz_class randomValue(IntType type) {
    mpz_class value = static_cast<long>(random() % 5) - 2;
    switch (random() % 5) {
    case 0: break;
    case 1: value += power(type.bits - 1); break;
    case 2: value += power(random() % type.bits); break;
    case 3: value += 64 * (random() % 3); break;
    default:
      for (uint32_t word = 0; word < type.words(); ++word)
        value = (value << 64) + random();
    }
    return wrapped(value, type);
  }

  std::mt19937_64 random{static_cast<uint64_t>(GetParam())};
};

TEST_P(Arithmetic, EvaluateAndTheMachineAgreeWithGmp) {
  auto opcode = static_cast<Opcode>(GetParam());
  for (int trial = 0; trial < 6000; ++trial) {
    vm::Function function;
    Instruction instruction{opcode};
    std::vector<mpz_class> values;
    std::string description;
    for (unsigned index = 0; index < vm::operandCount(opcode); ++index) {
      IntType type = randomType();
      values.push_back(randomValue(type));
      function.registers.push_back({type, Storage::Clear, wordsOf(values.back(), type)});
      instruction.operands.push_back(index);
      description += values.back().get_str() + (type.isSigned ? ":i" : ":u") + std::to_string(type.bits) + " ";
    }
    size_t aliased = random() % 6;
    IntType type = aliased < values.size() ? function.registers[aliased].type : randomType();
    Words expected = wordsOf(wrapped(meaning(opcode, values, function.registers[0].type), type), type);

    std::vector<vm::Register> copies = function.registers;
    std::vector<vm::Operand> operands;
    for (const vm::Register &copy : copies)
      operands.push_back({copy.type, copy.constant.data()});
    Words separate(type.words(), 0xdead);
    Words &result = aliased < copies.size() ? copies[aliased].constant : separate;
    vm::evaluate(opcode, type, result.data(), operands);
    ASSERT_EQ(result, expected) << description << "to " << type.bits << " bits";

    instruction.results = {addRegister(function, type)};
    uint32_t out = addBuffer(function, type, {});
    function.body = {instruction, {Opcode::Store, {}, instruction.results, {out}}, {Opcode::Output, {}, {}, {out}}};
    vm::Program program = plainProgram({function}, {{vm::everyone, type, 1}});
    vm::verify(program);
    vm::PortValues outputs = vm::blankOutputs(program, vm::everyone);
    vm::Machine(program, program.main).run({{}, outputs});
    ASSERT_EQ(outputs[0], expected) << description << "to " << type.bits << " bits, in the machine";

    if (opcode == Opcode::Invert)
      continue;
    // As a party's local work, with some of the operands as its private inputs.
    program.parties = {"alice"};
    program.locals = {0};
    vm::PortValues inputs;
    vm::Function &local = program.functions[0];
    for (uint32_t index = 0, secrets = 1 + random() % ((1 << values.size()) - 1); index < values.size(); ++index) {
      if (!(secrets >> index & 1))
        continue;
      IntType own = local.registers[index].type;
      uint32_t buffer = addBuffer(local, own, {});
      local.body.insert(local.body.begin(), {{Opcode::Input, {}, {}, {buffer}, uint32_t(inputs.size())},
                                             {Opcode::Load, {index}, {}, {buffer}}});
      program.inputs.push_back({0, own, 1});
      inputs.emplace_back(std::exchange(local.registers[index].constant, {}));
    }
    if (aliased < values.size() && local.registers[aliased].constant.empty())
      local.body.end()[-3].results = local.body.end()[-2].operands = {uint32_t(aliased)};
    outputs = vm::blankOutputs(program, vm::everyone);
    vm::Machine(program, 0).run({inputs, outputs});
    ASSERT_EQ(outputs[0], expected) << description << "to " << type.bits << " bits, in constant time";
  }
}

// Words near 0, 2^63 and 2^64 make the estimates of a quotient's digits wrong, which random ones almost never do.
TEST(ConstantTime, LongNumbersAgreeWithGmp) {
  std::mt19937_64 random(1);
  vm::ConstantTimeArithmetic arithmetic;
  for (int trial = 0; trial < 30000; ++trial) {
    const Opcode opcode = std::array{Opcode::Div, Opcode::Mod, Opcode::Mul}[trial % 3];
    auto randomType = [&] { return IntType{uint32_t(64 * (trial < 6 ? 1100 : 1 + random() % 5)), false}; };
    const IntType types[] = {randomType(), randomType()}, type{types[0].bits + types[1].bits, false};
    std::vector<mpz_class> values(2);
    Words words[2], result(type.words());
    for (int side : {0, 1}) {
      for (uint32_t word = 0; word < types[side].words(); ++word)
        words[side].push_back(random() % 8 ? (random() % 2 << 63) + random() % 4 - 2 : random());
      mpz_import(values[side].get_mpz_t(), words[side].size(), -1, 8, 0, 0, words[side].data());
    }
    const vm::Operand operands[] = {{types[0], words[0].data()}, {types[1], words[1].data()}};
    arithmetic.evaluate(opcode, type, result.data(), operands, trial % 4 > 0);
    ASSERT_EQ(result, wordsOf(meaning(opcode, values, types[0]), type)) << values[0] << " " << values[1];
  }
}

INSTANTIATE_TEST_SUITE_P(EachOpcode, Arithmetic, testing::Range(0, static_cast<int>(Opcode::Move) + 1));

TEST(Ports, TakeOnlyWholeValuesWithinTheirBounds) {
  constexpr IntType wide{70, true};
  vm::Port port{0, wide, 2, wordsOf(-5, wide), wordsOf(power(65), wide)};
  auto pair = [&](const mpz_class &second) {
    Words words = wordsOf(second, wide);
    words.insert(words.begin(), {0, 0});
    return words;
  };
  EXPECT_NO_THROW(vm::checkInput(port, pair(-5)));
  EXPECT_NO_THROW(vm::checkInput(port, pair(power(65))));
  for (const Words &words : {pair(-6), pair(power(65) + 1), pair(power(100))})
    EXPECT_TRUE(throws<Refused>([&] { vm::checkInput(port, words); }, "element 1"));
  EXPECT_TRUE(throws<Refused>([&] { vm::checkInput(port, Words{0, 0, 0}); }, "3 words"));
}

TEST(Ports, APartyGivesItsOwnAndThePublicInputsOnly) {
  vm::Program program = sumsProgram(2);
  vm::PortValues all = sumsInputs(2, 0), bobs = seenBy(1, program.inputs, all);
  EXPECT_NO_THROW(vm::checkInputs(program, 1, bobs));
  EXPECT_TRUE(throws<Refused>([&] { vm::checkInputs(program, 1, all); }, "another party"));
  EXPECT_TRUE(throws<Refused>([&] { vm::checkInputs(program, 0, bobs); }, "missing"));
  EXPECT_TRUE(throws<Refused>([&] { vm::checkInputs(program, 0, {}); }, "takes 3"));
}

} // namespace
} // namespace quatrain::test
