#include "runtime/he/rlwe/values.h"

#include "model/encoding.h"
#include "model/watch.h"

namespace quatrain::he {
namespace {

using Kind = RecipeStep::Kind;

uint64_t readNumber(const vm::FedBits &fed, uint64_t first, vm::IntType type, const lattice::Modulus &modulus) {
  uint64_t value = type.isSigned && fed[first + type.bits - 1] ? modulus.value - 1 : 0;
  for (uint32_t end = type.bits; end > 0;) {
    uint32_t count = std::min(end, 32U);
    end -= count;
    uint64_t at = first + end;
    auto window = lattice::Modulus::Wide{fed.word(at / 64 + 1)} << 64 | fed.word(at / 64);
    value = modulus.reduce(lattice::Modulus::Wide{value} << count | (window >> at % 64 & ((uint64_t{1} << count) - 1)));
  }
  return value;
}

} // namespace

Values::Values(const Recipe &recipe, const RecipeOrder &order, Side side, uint32_t plain, lattice::Modulus modulus,
               const vm::FedBits *fed)
    : numbers(order.stageOfValue.size()), modulus(modulus), recipe(&recipe), order(&order), side(side), plain(plain) {
  uint64_t used = 0;
  for (auto [index, first] : order.byStage[0]) {
    const RecipeStep &step = recipe.steps[index];
    if (!fed || step.kind != (side == Side::Client ? Kind::ClientHeld : Kind::ServerHeld))
      continue;
    if (uint64_t{step.count} * step.a > fed->size() - used)
      refuseMalformed("the program takes more numbers than a party feeds");
    for (uint32_t element = 0; element < step.count; ++element, used += step.a)
      numbers[first + element] = readNumber(*fed, used, {step.a, step.b != 0}, modulus);
  }
  advance(0);
}

void Values::advance(uint32_t stage) {
  for (auto [index, first] : order->byStage[stage])
    compute(recipe->steps[index], numbers.data() + first);
}

void Values::compute(const RecipeStep &step, uint64_t *out) {
  switch (step.kind) {
  case Kind::ClientHeld:
  case Kind::ServerHeld:
  case Kind::Given: break;
  case Kind::Constant: *out = side == Side::Server ? recipe->constants[step.a][plain] : 0; break;
  case Kind::Add: *out = modulus.add(numbers[step.a], numbers[step.b]); break;
  case Kind::Scale: *out = modulus.multiply(numbers[step.a], recipe->constants[step.b][plain]); break;
  case Kind::Multiply: *out = modulus.multiply(numbers[step.a], numbers[step.b]); break;
  case Kind::ClientPart: *out = side == Side::Client ? numbers[step.a] : 0; break;
  case Kind::Interpolate:
    if (side == Side::Server)
      interpolate(recipe->tables[step.a], out);
  }
}

// Newton's form: the sum over k of the k-th difference, over k!, times x (x - 1) ... (x - k + 1).
void Values::interpolate(std::span<const uint32_t> table, uint64_t *out) const {
  size_t count = table.size();
  Words differences(count);
  std::ranges::transform(table, differences.begin(), [&](uint32_t value) { return numbers[value]; });
  uint64_t factorial = 1;
  for (size_t k = 1; k < count; factorial = modulus.multiply(factorial, k++))
    for (size_t at = count - 1; at >= k; --at)
      differences[at] = modulus.subtract(differences[at], differences[at - 1]);

  uint64_t scale = modulus.inverse(factorial);
  std::fill_n(out, count, 0);
  for (size_t k = count; k-- > 0; scale = modulus.multiply(scale, k)) {
    Watch::checkpoint();
    uint64_t carried = modulus.multiply(differences[k], scale);
    for (size_t at = 0; at < count - k; ++at)
      carried = std::exchange(out[at], modulus.subtract(carried, modulus.multiply(out[at], k)));
  }
}

} // namespace quatrain::he
