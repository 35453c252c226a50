#include "runtime/vm/branching/plan.h"

#include "model/encoding.h"
#include "model/memory.h"
#include "model/vm/integers.h"
#include "model/watch.h"

#include <map>
#include <unordered_map>

namespace quatrain::branching {
namespace {

using WordBounds = Interval<Wide>;
constexpr WordBounds anyWord{INT64_MIN, INT64_MAX};

/// Asks the machine for memory each time that a total doubles.
class Growth {
public:
  void add(uint64_t bytes) {
    if ((total += bytes) > allowed)
      requireMemory(allowed = 2 * total);
  }

private:
  uint64_t total = 0, allowed = 1 << 20;
};

/// A table's entries all come before the first rule that reads it.
template <typename Number> class TableBounds {
public:
  explicit TableBounds(const LayeredProgram &layered) : layered(layered), hulls(layered.tables.size()) {}

  Interval<Number> of(uint32_t index, const std::vector<Interval<Number>> &bounds) {
    const Rule &rule = layered.rules[index];
    const std::vector<uint32_t> &table = layered.tables[rule.x];
    std::optional<Interval<Number>> &hull = hulls[rule.x];
    if (!hull) {
      if (std::ranges::max(table) >= index)
        refuseMalformed("a table of its branching program is read before it is filled");
      hull = bounds[table[0]];
      for (uint32_t entry : table)
        hull = hull->hull(bounds[entry]);
    }
    return *hull;
  }

private:
  const LayeredProgram &layered;
  std::vector<std::optional<Interval<Number>>> hulls;
};

std::vector<Bounds> hiddenBounds(const LayeredProgram &layered, const vm::Program &program) {
  std::vector<Bounds> bounds(layered.hiddenRules());
  TableBounds<Integer> tables(layered);
  Growth growth;
  for (uint32_t index = 0; index < bounds.size(); ++index) {
    const Rule &rule = layered.rules[index];
    auto [a, b, c] = rule.operands;
    if (rule.op == Op::Constant) {
      bounds[index] = {layered.constants[rule.x], layered.constants[rule.x]};
    } else if (rule.op == Op::Hidden) {
      const vm::Port &port = program.inputs[rule.x];
      bounds[index] = {vm::integerOf({port.type, port.least.data()}), vm::integerOf({port.type, port.greatest.data()})};
    } else {
      bounds[index] =
          rule.op == Op::Lookup ? tables.of(index, bounds) : boundsOf(rule, bounds[a], bounds[b], bounds[c]);
    }
    if (bounds[index].width() > longestNumber)
      refuseMalformed("a number of its branching program is too long");
    growth.add(bounds[index].width() / 2);
  }
  return bounds;
}

/// A result joins the first part that has no more states with it than the two have apart. A layer's first state is not
/// counted, since one that is alone seldom costs a product.
std::vector<Part> partsOf(const LayeredProgram &layered, const std::vector<ResultSet> &readers) {
  auto statesOf = [&](ResultSet results) {
    uint64_t total = 0;
    for (const Step &step : layered.steps) {
      uint64_t count = step.stateCount(readers, results);
      if (count > widestUnmerged)
        return UINT64_MAX;
      total += count - 1;
    }
    return total;
  };
  std::vector<Part> parts;
  for (size_t index = 0; index < layered.results.size(); ++index) {
    auto result = ResultSet(1 << index);
    uint64_t alone = statesOf(result);
    auto joined = std::ranges::find_if(
        parts, [&](const Part &part) { return statesOf(part.results | result) <= statesOf(part.results) + alone; });
    (joined == parts.end() ? parts.emplace_back() : *joined).results |= result;
  }
  return parts;
}

/// Runs each step on each state that is reached, with every hidden value at its whole range.
class Explorer {
public:
  Explorer(const Plan &plan, const std::vector<Bounds> &hidden)
      : plan(plan), layered(plan.layered), bounds(layered.rules.size()), tables(layered) {
    std::ranges::transform(hidden, bounds.begin(), [](const Bounds &each) {
      return each.least.fits_slong_p() && each.greatest.fits_slong_p()
                 ? WordBounds{each.least.get_si(), each.greatest.get_si()}
                 : anyWord;
    });
  }

  void explore(Part &part) {
    std::vector<uint32_t> codes{0};
    std::vector<Remembered> before;
    for (size_t index = 0; index < layered.steps.size(); ++index) {
      Watch::checkpoint();
      std::vector<Remembered> after = plan.stateOf(part, index);
      Layer &layer = part.layers.emplace_back();
      Reached reached;
      growth.add(codes.size() * sizeof(Layer::State));
      for (uint32_t code : codes) {
        forEachValue(before, code, [&](uint32_t rule, int64_t value) { bounds[rule] = {value, value}; });
        Layer::State &state = layer.states.emplace_back(Layer::State{code, {}});
        for (int bit : {0, 1}) {
          boundStep(part, layered.steps[index], bit);
          state.moves[bit] =
              index + 1 < layered.steps.size() ? moveToStates(after, layer, reached) : moveToResults(part, layer);
        }
      }
      codes = std::move(reached.codes);
      before = std::move(after);
    }
  }

private:
  struct Reached {
    std::vector<uint32_t> codes;
    std::unordered_map<uint32_t, uint32_t> states;
    /// By the codes of a box's lowest and highest corners.
    std::unordered_map<uint64_t, Move> moves;
  };

  void boundStep(const Part &part, const Step &step, int bit) {
    bounds[step.firstRule] = {bit, bit};
    for (uint32_t index = step.firstRule + 1; index < step.endRule; ++index) {
      if (!(plan.readers[index] & part.results))
        continue;
      const Rule &rule = layered.rules[index];
      const WordBounds &a = bounds[rule.operands[0]];
      WordBounds &found = bounds[index];
      if (rule.op != Op::Lookup)
        found = boundsOf(rule, a, bounds[rule.operands[1]], bounds[rule.operands[2]]);
      else if (const std::vector<uint32_t> &table = layered.tables[rule.x]; a.isSingle())
        found = bounds[table[uint64_t(a.least) < table.size() ? uint64_t(a.least) : 0]];
      else
        found = tables.of(index, bounds);
      if (found.least < anyWord.least || found.greatest > anyWord.greatest)
        found = anyWord;
    }
  }

  /// The successors are the box of all codes whose digits are each within their bounds.
  Move moveToStates(const std::vector<Remembered> &state, Layer &layer, Reached &reached) {
    auto digitsOf = [&](const Remembered &value) {
      auto digit = [&](Wide number) {
        Wide offset = std::max<Wide>(number - value.least, 0);
        return uint32_t(std::min<uint64_t>(uint64_t(offset) / value.stride, value.count - 1));
      };
      return std::minmax({digit(bounds[value.rule].least), digit(bounds[value.rule].greatest)});
    };
    uint32_t lowest = 0, highest = 0, weight = 1;
    for (const Remembered &value : state) {
      auto [low, high] = digitsOf(value);
      lowest += weight * low;
      highest += weight * high;
      weight *= value.count;
    }
    auto [known, isNew] = reached.moves.try_emplace(uint64_t{lowest} << 32 | highest);
    if (!isNew)
      return known->second;

    std::vector<uint32_t> box{lowest};
    weight = 1;
    for (const Remembered &value : state) {
      auto [low, high] = digitsOf(value);
      for (size_t at = 0, added = box.size() * (high - low); at < added; ++at)
        box.push_back(box[at] + weight);
      weight *= value.count;
    }
    growth.add(box.size() * sizeof(Successor));
    if (layer.successors.size() + box.size() > UINT32_MAX)
      throw Unavailable("the branching program has too many transitions that depend on the server's inputs");
    known->second = {uint32_t(layer.successors.size()), uint32_t(box.size())};
    for (uint32_t code : box) {
      auto [place, isFirst] = reached.states.try_emplace(code, reached.codes.size());
      if (isFirst)
        reached.codes.push_back(code);
      layer.successors.push_back({code, place->second});
    }
    return known->second;
  }

  Move moveToResults(const Part &part, Layer &layer) {
    bool isKnown = true;
    uint32_t code = layered.resultCode(part.results, [&](uint32_t rule) {
      isKnown &= bounds[rule].isSingle();
      return int64_t(bounds[rule].least);
    });
    if (!isKnown)
      return {};
    layer.successors.push_back({code, code});
    return {uint32_t(layer.successors.size() - 1), 1};
  }

  const Plan &plan;
  const LayeredProgram &layered;
  std::vector<WordBounds> bounds;
  TableBounds<Wide> tables;
  Growth growth;
};

/// From the end backwards, states with the same two fixed successors become one.
void merge(Part &part) {
  std::vector<uint32_t> renamed;
  for (auto layer = part.layers.rbegin(); layer != part.layers.rend(); ++layer) {
    Layer merged;
    std::unordered_map<uint32_t, Move> moves;
    auto keep = [&](Move move) {
      if (move.count == 0)
        return move;
      auto [kept, isNew] = moves.try_emplace(move.first, Move{uint32_t(merged.successors.size()), move.count});
      if (isNew) {
        for (auto [code, state] : layer->of(move))
          merged.successors.push_back({code, renamed.empty() ? state : renamed[state]});
        std::ranges::sort(std::span(merged.successors).last(move.count), {}, &Successor::state);
      }
      return kept->second;
    };
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> byFixedMoves;
    std::vector<uint32_t> names;
    for (Layer::State state : layer->states) {
      state.moves = {keep(state.moves[0]), keep(state.moves[1])};
      std::optional<uint32_t> ifZero = merged.fixed(state.moves[0]), ifOne = merged.fixed(state.moves[1]);
      auto name = uint32_t(merged.states.size());
      if (ifZero && ifOne)
        name = byFixedMoves.try_emplace({*ifZero, *ifOne}, name).first->second;
      if (names.emplace_back(name) == merged.states.size())
        merged.states.push_back(state);
    }
    *layer = std::move(merged);
    renamed = std::move(names);
  }
}

} // namespace

std::optional<uint32_t> Layer::fixed(Move move) const {
  if (move.count == 0 || of(move).front().state != of(move).back().state)
    return std::nullopt;
  return of(move).front().state;
}

bool Layer::reads(const State &state) const {
  return !fixed(state.moves[0]) || fixed(state.moves[0]) != fixed(state.moves[1]);
}

Plan::Plan(const LayeredProgram &layered, const vm::Program &program)
    : layered(layered), readers(layered.readers()), parts(partsOf(layered, readers)) {
  std::vector<Bounds> hidden = hiddenBounds(layered, program);
  for (const Bounds &bounds : hidden)
    types.push_back({bounds.width(), bounds.least < 0});
  Explorer explorer(*this, hidden);
  for (Part &part : parts) {
    explorer.explore(part);
    merge(part);
  }
}

std::vector<Remembered> Plan::stateOf(const Part &part, size_t step) const {
  std::vector<Remembered> state;
  std::ranges::copy_if(layered.steps[step].state, std::back_inserter(state),
                       [&](const Remembered &value) { return readers[value.rule] & part.results; });
  return state;
}

} // namespace quatrain::branching
