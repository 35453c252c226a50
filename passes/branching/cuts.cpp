#include "passes/branching/cuts.h"

#include "model/watch.h"
#include "passes/analysis/min_cut.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace quatrain::branching {
namespace {

double bitsOf(const Node &node) { return std::log2(node.valueCount().get_d()); }

/// The entries of tables that go on to pick from another table. They are the states of an automaton that the source
/// spells out, and keeping them keeps its width the same at every length.
std::vector<bool> automatonStates(const Graph &graph, const std::vector<uint32_t> &uses) {
  std::vector<bool> isIndex(uses.size()), isState(uses.size());
  for (NodeId id = uses.size(); id-- > 0;) {
    const Node &node = graph[id];
    isState[id] = isIndex[id] && node.op == Op::Lookup;
    if (uses[id] > 0 && (node.op == Op::Lookup || (isIndex[id] && node.op == Op::Add)))
      for (NodeId input : node.inputs())
        isIndex[input] = true;
  }
  return isState;
}

class Cutter {
public:
  Cutter(const Graph &graph, const Order &order, const std::vector<uint32_t> &uses, std::vector<bool> isEager)
      : graph(graph), isEager(std::move(isEager)), waiting(uses), lastLevel(uses.size()), places(uses.size()),
        bits(uses.size()), readers(graph.readers()) {
    std::vector<uint32_t> levels = levelsOf(graph, order);
    std::vector<std::vector<NodeId>> byLevel(order.size() + 1);
    for (NodeId id = 0; id < uses.size(); ++id)
      if (uses[id] > 0 && graph[id].isFed) {
        byLevel[levels[id]].push_back(id);
        bits[id] = bitsOf(graph[id]);
        for (NodeId input : graph[id].inputs())
          lastLevel[input] = std::max(lastLevel[input], levels[id]);
      }
    for (Result result : graph.results)
      lastLevel[result.rule] = order.size();
    cuts.steps.resize(uses.size());
    for (uint32_t step = 1; step <= order.size() && cuts.widestBits <= hopelessBits; ++step) {
      Watch::checkpoint();
      region.insert(region.end(), byLevel[step].begin(), byLevel[step].end());
      advance(step, step == order.size());
    }
  }

  Cuts cuts;

private:
  /// Each node is two vertices: that it is put off, and that a use of it is. It is remembered if only the second holds.
  llvm::BitVector putOffAt(uint32_t step) {
    // Whole prices keep ties exact, and a tie goes to computing early.
    constexpr double priceOfBit = 4096, tooDear = 1e12;
    MinCut network(2 * region.size());
    for (size_t place = 0; place < region.size(); ++place)
      places[region[place]] = place;
    for (NodeId id : region) {
      unsigned itself = 2 * places[id], use = itself + 1;
      // Results that are computed apart each hold their own copy.
      network.link(use, itself,
                   std::round(priceOfBit * std::min(bits[id], 2 * hopelessBits)) * std::popcount(readers[id]), 0);
      if (cuts.steps[id] > 0 || graph[id].op == Op::Bit || isEager[id])
        network.price(itself, MinCut::never, 0);
      if (lastLevel[id] > step)
        network.price(use, 0, tooDear);
      for (NodeId input : graph[id].inputs())
        if (cuts.steps[id] == 0 && graph[input].isFed) {
          network.link(itself, 2 * places[input] + 1, MinCut::never, 0);
          network.link(2 * places[input], itself, MinCut::never, 0);
        }
    }
    return std::move(network).solve();
  }

  void advance(uint32_t step, bool isLast) {
    llvm::BitVector isPutOff = isLast ? llvm::BitVector(2 * region.size()) : putOffAt(step);
    for (size_t place = 0; place < region.size(); ++place)
      if (NodeId id = region[place]; cuts.steps[id] == 0 && !isPutOff[2 * place]) {
        cuts.steps[id] = step;
        for (NodeId input : graph[id].inputs())
          --waiting[input];
      }
    std::erase_if(region, [&](NodeId id) { return isLast || waiting[id] == 0; });
    std::vector<NodeId> &state = cuts.states.emplace_back();
    for (NodeId id : region)
      if (cuts.steps[id] > 0)
        state.push_back(id);
    double total = 0;
    for (NodeId id : widestShare(graph, readers, state))
      total += bits[id];
    if (total > cuts.widestBits + 1e-9) {
      cuts.widestBits = total;
      cuts.widestStep = step - 1;
    }
  }

  const Graph &graph;
  const std::vector<bool> isEager;
  /// For each node: its uses that are not yet computed, the level of the last, and its place in the region.
  std::vector<uint32_t> waiting, lastLevel;
  std::vector<unsigned> places;
  std::vector<double> bits;
  const std::vector<ResultSet> readers;
  /// The last state, and what could be computed by now and has not been.
  std::vector<NodeId> region;
};

} // namespace

std::vector<NodeId> widestShare(const Graph &graph, const std::vector<ResultSet> &readers,
                                const std::vector<NodeId> &state) {
  if (!graph.isSplit || graph.results.size() < 2)
    return state;
  std::vector<double> bits(graph.results.size());
  for (NodeId id : state) {
    double own = bitsOf(graph[id]);
    for (size_t result = 0; result < bits.size(); ++result)
      bits[result] += readers[id] >> result & 1 ? own : 0;
  }
  std::vector<NodeId> share;
  std::ranges::copy_if(
      state, std::back_inserter(share),
      [&, result = std::ranges::max_element(bits) - bits.begin()](NodeId id) { return readers[id] >> result & 1; });
  return share;
}

Cuts cut(const Graph &graph, const Order &order) {
  std::vector<uint32_t> uses = graph.useCounts();
  std::vector<bool> isState = automatonStates(graph, uses), none(uses.size());
  Cuts cuts = Cutter(graph, order, uses, isState).cuts;
  return cuts.widestBits > std::log2(widest) + 1e-9 && isState != none ? Cutter(graph, order, uses, none).cuts : cuts;
}

LayeredProgram layOut(const Graph &graph, const Cuts &cuts) {
  std::vector<uint32_t> uses = graph.useCounts(), ruleOf(uses.size());
  std::vector<NodeId> nodes;
  for (NodeId id = 0; id < uses.size(); ++id)
    if (uses[id] > 0)
      nodes.push_back(id);
  std::ranges::sort(nodes, {}, [&](NodeId id) { return std::tuple(cuts.steps[id], graph[id].op != Op::Bit, id); });
  for (size_t rule = 0; rule < nodes.size(); ++rule)
    ruleOf[nodes[rule]] = rule;

  LayeredProgram layered;
  std::map<int64_t, int64_t> tables;
  for (NodeId id : nodes) {
    Rule &rule = layered.rules.emplace_back(static_cast<const Rule &>(graph[id]));
    for (unsigned operand = 0; operand < operandCount(rule.op); ++operand)
      rule.operands[operand] = ruleOf[rule.operands[operand]];
    if (rule.op == Op::Constant) {
      rule.x = int64_t(layered.constants.size());
      layered.constants.push_back(graph[id].least);
    } else if (rule.op == Op::Lookup) {
      auto [found, isNew] = tables.try_emplace(rule.x, tables.size());
      if (isNew)
        for (uint32_t &entry : layered.tables.emplace_back(graph.tables[rule.x]))
          entry = ruleOf[entry];
      rule.x = found->second;
    } else if (rule.op == Op::Bit) {
      Step &step = layered.steps.emplace_back(Step{ruleOf[id], 0, {}});
      for (NodeId kept : cuts.states[cuts.steps[id] - 1])
        step.state.push_back({ruleOf[kept], lowWord(graph[kept].least), graph[kept].stride.get_ui(),
                              uint32_t(graph[kept].valueCount().get_ui())});
    }
    if (!layered.steps.empty())
      layered.steps.back().endRule = layered.rules.size();
  }
  for (Result result : graph.results)
    layered.results.push_back({ruleOf[result.rule], result.bits});
  return layered;
}

} // namespace quatrain::branching
