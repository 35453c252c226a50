// Numbers wider than the field, as polynomials in 2^limbBits whose carries are put off for as long as they can be.
#include "passes/constraint/gadgets/numbers.h"

namespace quatrain::constraints {
namespace {

unsigned magnitude(const Range &range) {
  return std::max(quat::bitLength(abs(range.least)), quat::bitLength(abs(range.greatest)));
}

unsigned largestOf(const std::vector<Number *> &limbs) {
  return *llvm::max_element(llvm::map_to_vector(limbs, [](Number *limb) { return magnitude(limb->range); }));
}

} // namespace

Number *Numbers::fromLimbs(Limbs limbs, const Range &range) {
  return make({.range = range, .limbs = std::move(limbs)});
}

Numbers::Limbs Numbers::reducedLimbs(Number *number) {
  const Bits &bits = bitsOf(number);
  Limbs limbs;
  for (size_t first = 0; first < bits.bits.size(); first += limbBits)
    limbs.push_back(fromBits(bits.slice(first, limbBits, bits.isSigned && first + limbBits >= bits.bits.size())));
  return number->limbs = limbs;
}

Numbers::Limbs Numbers::limbsOf(Number *number) {
  if (magnitude(number->range) <= limbRoom)
    return {number};
  if (!number->limbs.empty())
    return number->limbs;
  if (Number *source = number->source; source && !source->hasBits()) {
    Limbs limbs(number->shift / limbBits, constant(0));
    for (Number *limb : limbsOf(source))
      limbs.push_back(shiftLeft(limb, number->shift % limbBits));
    if (largestOf(limbs) <= limbRoom)
      return number->limbs = limbs;
  }
  return reducedLimbs(number);
}

Number *Numbers::onLimbs(Number *a, Number *b, const Range &range,
                         llvm::function_ref<std::optional<Limbs>(const Limbs &, const Limbs &)> combine) {
  Limbs left = limbsOf(a), right = limbsOf(b);
  for (;;) {
    if (auto limbs = combine(left, right))
      return fromLimbs(std::move(*limbs), range);
    if (std::max(largestOf(left), largestOf(right)) <= limbBits)
      throw Refused("the field is too small for numbers this wide");
    if (largestOf(left) > largestOf(right))
      left = reducedLimbs(a);
    else
      right = reducedLimbs(b);
  }
}

std::optional<Numbers::Limbs> Numbers::zipLimbs(const Limbs &a, const Limbs &b,
                                                llvm::function_ref<Number *(Number *, Number *)> combine) {
  if (std::max(largestOf(a), largestOf(b)) >= limbRoom)
    return std::nullopt;
  Limbs limbs;
  for (size_t position = 0; position < std::max(a.size(), b.size()); ++position)
    limbs.push_back(
        combine(position < a.size() ? a[position] : constant(0), position < b.size() ? b[position] : constant(0)));
  return limbs;
}

/// Two polynomials of this degree that agree at so many points are equal, which takes one constraint a coefficient.
std::optional<Numbers::Limbs> Numbers::convolve(const Limbs &a, const Limbs &b) {
  std::vector<Range> ranges(a.size() + b.size() - 1);
  for (auto [i, x] : llvm::enumerate(a))
    for (auto [j, y] : llvm::enumerate(b)) {
      Range part = productRange(x->range, y->range, false);
      ranges[i + j].least += part.least;
      ranges[i + j].greatest += part.greatest;
      if (std::max(magnitude(part), magnitude(ranges[i + j])) > limbRoom)
        return std::nullopt;
    }

  auto unknowns = [](const Limbs &limbs) { return llvm::count_if(limbs, [](Number *x) { return !x->isConstant(); }); };
  Limbs limbs(ranges.size(), constant(0));
  if (unknowns(a) * unknowns(b) <= std::ssize(ranges) || ranges.size() > prime()) {
    for (auto [i, x] : llvm::enumerate(a))
      for (auto [j, y] : llvm::enumerate(b))
        limbs[i + j] = add(limbs[i + j], multiply(x, y));
    return limbs;
  }

  std::vector<Sum> factors, coefficients;
  for (Number *limb : llvm::concat<Number *const>(a, b))
    factors.push_back(exprs.flatten(exprOf(limb)));
  // The rows below would repeat every bit of a limb at every point, were it not given a variable of its own.
  for (Sum &factor : factors)
    if (factor.size() > 1)
      factor = exprs.pool.single(exprs.table.define({}, {}, factor));
  uint32_t first = exprs.table.hint(StepKind::Convolve, {a.size()}, factors, ranges.size());
  for (uint32_t power = 0; power < ranges.size(); ++power) {
    coefficients.push_back(exprs.pool.single(first + power));
    limbs[power] = fromExpr(exprs.variable(first + power), ranges[power]);
  }
  for (unsigned long point = 0; point < ranges.size(); ++point) {
    auto evaluate = [&](llvm::ArrayRef<Sum> polynomial) {
      Combination value;
      Integer power = 1;
      for (Sum coefficient : polynomial) {
        exprs.pool.addScaled(value, coefficient, power);
        exprs.field.reduce(power *= point);
      }
      exprs.field.normalize(value);
      return exprs.pool.pack(value);
    };
    llvm::ArrayRef<Sum> both = factors;
    exprs.table.assertZero(evaluate(both.take_front(a.size())), evaluate(both.drop_front(a.size())),
                           evaluate(coefficients));
  }
  return limbs;
}

Number *Numbers::propagate(const Limbs &limbs, llvm::function_ref<Number *(Number *, unsigned)> settle) {
  Number *run = constant(0);
  unsigned bits = 0;
  for (Number *limb : limbs) {
    if (bits > 0 && std::max(magnitude(run->range), magnitude(limb->range) + bits) > limbRoom)
      run = settle(run, std::exchange(bits, 0));
    run = add(run, shiftLeft(limb, bits));
    bits += limbBits;
  }
  return run;
}

Bits Numbers::splitLimbs(const Limbs &limbs) {
  Bits whole;
  Number *top = propagate(limbs, [&](Number *run, unsigned bits) {
    llvm::append_range(whole.bits, bitsOf(run).slice(0, bits, false).bits);
    return shiftRight(run, bits);
  });
  llvm::append_range(whole.bits, bitsOf(top).bits);
  whole.isSigned = bitsOf(top).isSigned;
  return whole;
}

/// Each run must be an exact multiple of its span. Only the carries are split, to show that they are small.
void Numbers::requireZero(Number *number) {
  if (wrapsNever(number->range))
    return exprs.requireZero(exprOf(number));
  Number *top = propagate(limbsOf(number), [&](Number *run, unsigned bits) {
    Integer least = -(-run->range.least >> bits), spread = (run->range.greatest >> bits) - least;
    FieldExpr offset = exprs.add(exprs.constant(-least), exprOf(run), exprs.field.inverse(quat::powerOfTwo(bits)));
    if (spread > 0)
      return add(fromBits(splitExpr(offset, quat::bitLength(spread))), constant(least));
    exprs.requireZero(spread == 0 ? offset : FieldExprs::one);
    return constant(least);
  });
  exprs.requireZero(exprOf(top));
}

} // namespace quatrain::constraints
