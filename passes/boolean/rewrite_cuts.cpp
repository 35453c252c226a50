#include "passes/boolean/rewrite_cuts.h"

#include "passes/boolean/least_ands.h"

#include <algorithm>

namespace quatrain::boolean {
namespace {

constexpr unsigned mostCuts = 8, mostRounds = 4;

using Nodes = llvm::SmallVector<uint32_t, smallInputs>;

/// A node as a function of some earlier ones, which are in order.
struct Cut {
  std::array<uint32_t, smallInputs> nodes = {};
  uint8_t size = 0;
  TruthTable function = 0;

  llvm::ArrayRef<uint32_t> leaves() const { return {nodes.data(), size}; }

  /// The same function, over more leaves.
  TruthTable over(const Cut &wider) const {
    TruthTable table = function;
    // Each input moves up to its place, the last first, by swaps with its neighbour.
    for (unsigned input = size; input-- > 0;)
      for (unsigned place = input; wider.nodes[place] != nodes[input]; ++place) {
        TruthTable up = inputTables[place] & ~inputTables[place + 1], down = up << (1 << place);
        table = (table & ~(up | down)) | (table & up) << (1 << place) | (table & down) >> (1 << place);
      }
    return table;
  }

  bool dependsOn(unsigned input) const { return (function ^ function >> (1 << input)) & ~inputTables[input] & 0xffff; }
};

std::optional<Cut> join(const Cut &left, const Cut &right, GateKind kind) {
  uint32_t all[2 * smallInputs];
  size_t size = std::ranges::set_union(left.leaves(), right.leaves(), all).out - all;
  if (size > smallInputs)
    return std::nullopt;
  Cut cut{.size = uint8_t(size)};
  std::copy_n(all, size, cut.nodes.begin());
  cut.function = kind == GateKind::Xor ? left.over(cut) ^ right.over(cut) : left.over(cut) & right.over(cut);
  return cut;
}

/// Chooses a cut for some nodes. It counts the readers of each, so it knows which gates a choice would free.
class Rewriter {
public:
  Rewriter(const Netlist &netlist, llvm::ArrayRef<uint32_t> outputs, const std::vector<bool> &isOpaque)
      : netlist(netlist), nodes(netlist.allNodes()), readers(nodes.size()), firstCut(nodes.size() + 1) {
    count(outputs, 1);
    for (uint32_t node = 0; node < nodes.size(); ++node) {
      const Netlist::Node &gate = nodes[node];
      if (node >= netlist.firstGate() && readers[node] > 0 && !gate.isKnown && gate.kind != GateKind::Mask &&
          !isOpaque[gate.origin]) {
        findCuts(gate);
        for (const Cut &cut : llvm::ArrayRef(cuts).drop_front(firstCut[node]))
          tryCut(node, cut);
      }
      firstCut[node + 1] = cuts.size();
    }
  }

  bool savesAny() const { return !chosen.empty(); }

  Netlist rebuild(std::vector<uint32_t> &outputs) const {
    Netlist result(netlist.optimizations);
    std::vector<Bit> bits(nodes.size());
    bits[oneSlot] = bits[knownOneSlot] = Bit::constant(true);
    for (uint32_t node = firstInputSlot; node < netlist.firstGate(); ++node)
      bits[node] = result.addInput(nodes[node].isKnown);
    auto makeXor = [&](Bit a, Bit b) { return result.makeXor(a, b); };
    auto makeAnd = [&](Bit a, Bit b) { return result.makeAnd(a, b); };
    for (uint32_t node = netlist.firstGate(); node < nodes.size(); ++node) {
      if (readers[node] == 0)
        continue;
      const Netlist::Node &gate = nodes[node];
      result.origin = gate.origin;
      if (auto choice = chosen.find(node); choice != chosen.end()) {
        const Cut &cut = choice->second;
        auto leaf = [&](unsigned input) { return cut.dependsOn(input) ? bits[cut.nodes[input]] : Bit(); };
        bits[node] = leastAndCircuit(cut.function)
                         .apply<Bit>({Bit::constant(true), leaf(0), leaf(1), leaf(2), leaf(3)}, makeXor, makeAnd);
      } else {
        bits[node] = gate.kind == GateKind::Xor ? makeXor(bits[gate.left], bits[gate.right])
                                                : makeAnd(bits[gate.left], bits[gate.right]);
      }
    }
    for (uint32_t &output : outputs)
      output = result.wireOf(bits[output]);
    return result;
  }

private:
  llvm::SmallVector<Cut, mostCuts + 1> cutsOf(uint32_t node) const {
    if (node == oneSlot)
      return {Cut{.function = 0xffff}};
    llvm::SmallVector<Cut, mostCuts + 1> found = {Cut{{node}, 1, inputTables[0]}};
    found.append(cuts.begin() + firstCut[node], cuts.begin() + firstCut[node + 1]);
    return found;
  }

  /// Keeps the smallest cuts, and as many of those that reach furthest back.
  void findCuts(const Netlist::Node &gate) {
    llvm::SmallVector<Cut, 32> found;
    auto rights = cutsOf(gate.right);
    for (const Cut &left : cutsOf(gate.left))
      for (const Cut &right : rights)
        if (auto cut = join(left, right, gate.kind))
          found.push_back(*cut);
    auto bySize = [](const Cut &cut) { return std::tuple(cut.size, cut.nodes, cut.function); };
    auto byReach = [&](const Cut &cut) { return std::pair(std::ranges::max(cut.nodes), bySize(cut)); };
    std::ranges::sort(found, {}, bySize);
    found.erase(std::ranges::unique(found, {}, bySize).begin(), found.end());
    if (found.size() > mostCuts)
      std::ranges::sort(found.begin() + mostCuts / 2, found.end(), {}, byReach);
    llvm::append_range(cuts, llvm::ArrayRef(found).take_front(mostCuts));
  }

  /// The ANDs of a node as it is now built, and the nodes that it reads.
  std::pair<int, Nodes> makeupOf(uint32_t node) const {
    if (auto choice = chosen.find(node); choice != chosen.end())
      return makeupOf(choice->second);
    return {nodes[node].kind == GateKind::And, {nodes[node].left, nodes[node].right}};
  }
  static std::pair<int, Nodes> makeupOf(const Cut &cut) {
    Nodes read;
    for (unsigned input = 0; input < cut.size; ++input)
      if (cut.dependsOn(input))
        read.push_back(cut.nodes[input]);
    return {leastAndCircuit(cut.function).andCount, read};
  }

  /// Adds a reader to each node, or with -1 takes one away. Gives the ANDs that thereby come alive, or die.
  int count(llvm::ArrayRef<uint32_t> read, int change) {
    int ands = 0;
    for (llvm::SmallVector<uint32_t, 32> pending(read); !pending.empty();) {
      uint32_t node = pending.pop_back_val();
      readers[node] += change;
      if (readers[node] == (change > 0 ? 1 : 0) && node >= netlist.firstGate()) {
        auto [own, operands] = makeupOf(node);
        ands += own;
        pending.append(operands);
      }
    }
    return ands;
  }

  void tryCut(uint32_t node, const Cut &cut) {
    auto [oldAnds, oldOperands] = makeupOf(node);
    auto [newAnds, newOperands] = makeupOf(cut);
    newAnds += count(newOperands, 1);
    oldAnds += count(oldOperands, -1);
    if (newAnds < oldAnds) {
      chosen[node] = cut;
      return;
    }
    count(oldOperands, 1);
    count(newOperands, -1);
  }

  const Netlist &netlist;
  llvm::ArrayRef<Netlist::Node> nodes;
  std::vector<int32_t> readers;
  /// The cuts of each node in turn, apart from the node itself.
  std::vector<Cut> cuts;
  std::vector<uint32_t> firstCut;
  llvm::DenseMap<uint32_t, Cut> chosen;
};

} // namespace

void rewriteCuts(Netlist &netlist, std::vector<uint32_t> &outputs, const std::vector<bool> &isOpaque) {
  for (unsigned round = 0; round < mostRounds; ++round) {
    Rewriter rewriter(netlist, outputs, isOpaque);
    if (!rewriter.savesAny())
      return;
    netlist = rewriter.rebuild(outputs);
  }
}

} // namespace quatrain::boolean
