#include "runtime/proofs/witness.h"

#include "model/constraints/recipe.h"
#include "model/memory.h"
#include "model/vm/integers.h"
#include "model/watch.h"

namespace quatrain::constraints {
namespace {

/// Past so many terms, a sum is quicker in words of a fixed number.
constexpr size_t shortSum = 16;

class Solver {
public:
  Solver(const System &system, const std::vector<vm::Port> &ports, const vm::PortValues &inputs)
      : system(system), prime(system.header.prime), words(system.header.words()), ports(ports), inputs(inputs),
        recipe(system.recipe, system.table) {}

  Witness solve() {
    requireMemory(2 * uint64_t{system.header.wires} * words * 8);
    values.reserve((system.header.wires + system.header.wires / 8 + 64) * words);
    append(1);
    for (uint64_t step = 0; step < system.steps; ++step) {
      runStep();
      if (step % 1024 == 0)
        Watch::checkpoint();
    }
    Witness witness(system.header.wires * words);
    forEachWire(system, [&](uint64_t wire, uint64_t variable) {
      if (variable >= count)
        refuseMalformed("a wire names a variable that does not exist");
      std::copy_n(&values[variable * words], words, &witness[wire * words]);
    });
    return witness;
  }

private:
  uint64_t *appendZero() {
    // A step of a few bytes can make a million variables.
    if (values.size() + words > values.capacity())
      requireMemory(3 * values.size() * 8);
    ++count;
    values.resize(count * words);
    return &values[values.size() - words];
  }

  /// `value` lies in 0..prime.
  void append(const mpz_class &value) {
    std::copy_n(mpz_limbs_read(value.get_mpz_t()), mpz_size(value.get_mpz_t()), appendZero());
  }

  void appendBits(const mpz_class &value, uint64_t bits) {
    if (bits > largestStep)
      refuseMalformed("a step of its recipe is too large");
    for (uint64_t bit = 0; bit < bits; ++bit)
      *appendZero() = mpz_tstbit(value.get_mpz_t(), bit);
  }

  void reduce(mpz_class &value) const {
    if (value < 0 || value >= prime)
      mpz_mod(value.get_mpz_t(), value.get_mpz_t(), prime.get_mpz_t());
  }

  void evaluate(mpz_class &total) {
    total = 0;
    size_t terms = 0;
    recipe.read(count, [&]<typename Coefficient>(uint64_t variable, const Coefficient &coefficient) {
      if constexpr (std::is_same_v<Coefficient, long>)
        if (++terms > shortSum)
          return addToLongSum(&values[variable * words], coefficient);
      mpz_t view;
      mpz_srcptr value = mpz_roinit_n(view, &values[variable * words], mp_size_t(words));
      if constexpr (std::is_same_v<Coefficient, long>)
        (coefficient < 0 ? mpz_submul_ui : mpz_addmul_ui)(total.get_mpz_t(), value, std::abs(coefficient));
      else
        mpz_addmul(total.get_mpz_t(), value, coefficient.get_mpz_t());
    });
    if (terms > shortSum) {
      mpz_t view;
      for (size_t isNegative = 0; isNegative < 2; ++isNegative)
        (isNegative ? mpz_sub : mpz_add)(total.get_mpz_t(), total.get_mpz_t(),
                                         mpz_roinit_n(view, &longSums[isNegative * (words + 2)], mp_size_t(words + 2)));
      std::ranges::fill(longSums, 0);
    }
    reduce(total);
  }

  void addToLongSum(const uint64_t *value, long coefficient) {
    uint64_t *sum = &longSums[(coefficient < 0) * (words + 2)];
    uint64_t carry = mpn_addmul_1(sum, value, mp_size_t(words), std::abs(coefficient));
    sum[words + 1] += (sum[words] += carry) < carry;
  }

  void runStep() {
    StepHeader step(recipe.decoder);
    numbers = step.numbers;
    // A step that lacks its operands reads stale ones, and never past the end.
    scratch.resize(std::max({scratch.size(), step.combinationCount, size_t{3}}));
    std::span operands = std::span(scratch).first(step.combinationCount);
    for (mpz_class &operand : operands)
      evaluate(operand);
    mpz_class &first = scratch[0];
    switch (step.kind) {
    case StepKind::Input: return readInput();
    case StepKind::InputLimb: return readLimb();
    case StepKind::Product:
      mpz_addmul(scratch[2].get_mpz_t(), first.get_mpz_t(), scratch[1].get_mpz_t());
      reduce(scratch[2]);
      return append(scratch[2]);
    case StepKind::Convolve: return convolve(operands.first(split(operands)), operands.subspan(numbers[0]));
    case StepKind::Inverse:
      return append(mpz_invert(first.get_mpz_t(), first.get_mpz_t(), prime.get_mpz_t()) ? first : 0);
    case StepKind::Bits: return appendBits(first, numbers[0]);
    case StepKind::Lookup: *appendZero() = numbers[0] >> (first.get_ui() & 63) & 1; return;
    case StepKind::Divide: return divide(operands.first(split(operands)), operands.subspan(numbers[0]));
    }
  }

  size_t split(std::span<mpz_class> operands) const {
    if (numbers[0] == 0 || numbers[0] >= operands.size())
      refuseMalformed("a step of its recipe lacks an operand");
    return numbers[0];
  }

  mpz_class inputElement() const {
    if (numbers[0] >= ports.size() || numbers[1] >= ports[numbers[0]].count)
      refuseMalformed("a step of its recipe names an input that does not exist");
    const vm::Port &port = ports[numbers[0]];
    return vm::integerOf({port.type, &inputs[numbers[0]].value()[numbers[1] * port.type.words()]});
  }

  void readLimb() {
    if (numbers[3] > 64 * words)
      refuseMalformed("a step of its recipe is too large");
    mpz_class value = inputElement() >> numbers[2];
    if (numbers[3] > 0)
      mpz_fdiv_r_2exp(value.get_mpz_t(), value.get_mpz_t(), numbers[3]);
    reduce(value);
    append(value);
  }

  void readInput() {
    mpz_class value = inputElement();
    value -= vm::integerOf({ports[numbers[0]].type, ports[numbers[0]].least.data()});
    if (numbers[2] > 0)
      return appendBits(value, numbers[2]);
    reduce(value);
    append(value);
  }

  void convolve(std::span<mpz_class> a, std::span<mpz_class> b) {
    for (size_t power = 0; power + 1 < a.size() + b.size(); ++power) {
      if (power % 1024 == 1023)
        Watch::checkpoint();
      product = 0;
      for (size_t i = power < b.size() ? 0 : power - b.size() + 1; i <= power && i < a.size(); ++i)
        mpz_addmul(product.get_mpz_t(), a[i].get_mpz_t(), b[power - i].get_mpz_t());
      reduce(product);
      append(product);
    }
  }

  mpz_class fromDigits(std::span<mpz_class> digits) const {
    if (numbers[1] > 64 * words)
      refuseMalformed("a step of its recipe is too large");
    mpz_class value;
    for (size_t index = digits.size(); index-- > 0;) {
      if (index % 1024 == 1023)
        Watch::checkpoint();
      value = (value << numbers[1]) + (2 * digits[index] > prime ? digits[index] - prime : digits[index]);
    }
    return value;
  }

  void divide(std::span<mpz_class> dividend, std::span<mpz_class> divisor) {
    mpz_class a = fromDigits(dividend), b = fromDigits(divisor), quotient, remainder;
    if (b != 0)
      mpz_fdiv_qr(quotient.get_mpz_t(), remainder.get_mpz_t(), a.get_mpz_t(), b.get_mpz_t());
    appendBits(quotient, numbers[2]);
    appendBits(remainder, numbers[3]);
  }

  const System &system;
  const mpz_class &prime;
  size_t words;
  const std::vector<vm::Port> &ports;
  const vm::PortValues &inputs;
  CombinationReader recipe;
  Witness values;
  uint64_t count = 0;
  std::array<uint64_t, 4> numbers = {};
  std::vector<mpz_class> scratch;
  mpz_class product;
  /// The positive terms and the negative ones, each in two words more than an element.
  Witness longSums = Witness(2 * (words + 2));
};

} // namespace

Witness solveWitness(const System &system, const std::vector<vm::Port> &ports, const vm::PortValues &inputs) {
  return Solver(system, ports, inputs).solve();
}

} // namespace quatrain::constraints
