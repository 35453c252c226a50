// The ate pairing, for each curve of pairing_parameters.h.
#pragma once

#include "runtime/crypto/math/normalize.h"
#include "runtime/crypto/math/pairing_field.h"

namespace quatrain::math {

template <typename Curve> class Pairing {
public:
  using G1 = typename Curve::G1;
  using G2 = typename Curve::G2;
  using Value = PairingField<Curve>;
  using Pair = std::pair<Affine<G1>, Affine<G2>>;

  /// The product of the pairings of points that lie in their groups.
  static Value product(std::span<const Pair> pairs) {
    std::vector<std::vector<Value>> lines;
    for (const auto &[p, q] : pairs)
      if (!p.isInfinity() && !q.isInfinity())
        lines.push_back(linesAt(p, q));
    Value total = Value::one();
    std::vector<Step> schedule = steps();
    for (size_t step = 0; step < schedule.size(); ++step) {
      if (schedule[step] == Step::Double)
        total = total.squared();
      for (const std::vector<Value> &ofPair : lines)
        total = total * ofPair[step];
    }
    return finalPower(Parameters::isLoopNegative ? total.conjugate() : total);
  }

private:
  using Parameters = PairingParameters<Curve>;
  using Fq2 = typename Curve::Fq2;

  /// An addition's number is its place among the addends of `linesAt`.
  enum Step : uint8_t { Add, AddImage, SubtractSecondImage, Double };

  static std::vector<Step> steps() {
    std::vector<Step> schedule;
    for (size_t bit = bitLength(Parameters::loop) - 1; bit-- > 0;) {
      schedule.push_back(Double);
      if (bitsAt(Parameters::loop, bit, 1))
        schedule.push_back(Add);
    }
    if (Parameters::addsFrobeniusImages)
      schedule.insert(schedule.end(), {AddImage, SubtractSecondImage});
    return schedule;
  }

  static Affine<G2> frobenius(const Affine<G2> &q) {
    return {q.x.conjugate() * Value::frobeniusFactor(2), q.y.conjugate() * Value::frobeniusFactor(3)};
  }

  /// The line of each step of the walk from `q`, evaluated at `p`, up to a factor that the final power removes. The
  /// whole walk is taken first, so that its affine points and its slopes cost one inversion each.
  static std::vector<Value> linesAt(const Affine<G1> &p, const Affine<G2> &q) {
    std::array<Affine<G2>, Double> addends{q};
    if constexpr (Parameters::addsFrobeniusImages)
      addends = {q, frobenius(q), -frobenius(frobenius(q))};
    std::vector<Step> schedule = steps();
    std::vector<Point<G2>> walk{q};
    for (Step step : schedule)
      walk.push_back(step == Double ? walk.back().doubled() : Point<G2>(walk.back()) += addends[step]);
    std::vector<Affine<G2>> from = normalizeAll<G2>(walk);

    size_t count = schedule.size();
    std::vector<Fq2> slopes(count), runs(count), scratch(count);
    for (size_t i = 0; i < count; ++i) {
      if (schedule[i] == Double) {
        Fq2 square = from[i].x.squared();
        slopes[i] = square.doubled() + square + G2::a;
        runs[i] = from[i].y.doubled();
      } else {
        slopes[i] = addends[schedule[i]].y - from[i].y;
        runs[i] = addends[schedule[i]].x - from[i].x;
      }
    }
    invertAll(runs.data(), scratch.data(), count);
    multiplyAll(slopes.data(), slopes.data(), runs.data(), count);

    std::vector<Value> lines(count);
    auto place = [](size_t exponent) { return Parameters::twistDivides ? exponent : 3 - exponent; };
    for (size_t i = 0; i < count; ++i) {
      lines[i].addTerm({p.y, {}}, place(0));
      lines[i].addTerm(-slopes[i] * p.x, place(1));
      lines[i].addTerm(slopes[i] * from[i].x - from[i].y, place(3));
    }
    return lines;
  }

  static Value finalPower(Value value) {
    value = value.conjugate() * value.inverse();
    if constexpr (Parameters::degree == 6)
      value = value.frobenius().frobenius() * value;
    // Entry `s` is the product of value^(q^i) over the bits `i` of `s`, so that the digits share their squarings.
    constexpr size_t digits = Parameters::hardPart.size();
    std::vector<Value> subsets{Value::one()};
    for (size_t digit = 0; digit < digits; ++digit, value = value.frobenius())
      for (size_t lower = 0; lower < size_t{1} << digit; ++lower)
        subsets.push_back(subsets[lower] * value);
    Value result = Value::one();
    for (size_t bit = Curve::Fq::bits; bit-- > 0;) {
      size_t subset = 0;
      for (size_t digit = 0; digit < digits; ++digit)
        subset |= bitsAt(Parameters::hardPart[digit], bit, 1) << digit;
      result = subset == 0 ? result.squared() : result.squared() * subsets[subset];
    }
    return result;
  }
};

} // namespace quatrain::math
