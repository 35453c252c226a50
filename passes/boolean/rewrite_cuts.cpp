// Cut rewriting: where a node is a function of up to four others, it may take the circuit with the fewest ANDs.
#include "passes/boolean/netlist.h"

#include "passes/boolean/least_ands.h"

#include <llvm/Support/Allocator.h>

#include <algorithm>

namespace quatrain::boolean {
namespace {

constexpr unsigned mostCuts = 8, mostRounds = 4;
constexpr uint8_t manyAnds = mostSmallAnds + 1;

/// A node as a function of some earlier ones, which are in order.
struct Cut {
  std::array<uint32_t, smallInputs> nodes = {};
  uint8_t size = 0;
  /// At least the ANDs that now lie between the leaves and the node, or else `manyAnds`.
  uint8_t ands = 0;
  TruthTable function = 0;
  /// Bit `leaf % 32` for each leaf.
  uint32_t residues = 0;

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

/// How a node is built: its own ANDs, and the nodes that it reads.
struct Makeup {
  Makeup(const Netlist::Node &gate) : ands(gate.kind == GateKind::And), size(2), nodes{gate.left, gate.right} {}
  explicit Makeup(const Cut &cut) : ands(leastAndCircuit(cut.function).andCount) {
    for (unsigned input = 0; input < cut.size; ++input)
      if (cut.dependsOn(input))
        nodes[size++] = cut.nodes[input];
  }

  llvm::ArrayRef<uint32_t> operands() const { return {nodes.data(), size}; }

  uint8_t ands, size = 0;
  std::array<uint32_t, smallInputs> nodes = {};
};

bool isSmaller(const Cut &a, const Cut &b) {
  if (a.size != b.size)
    return a.size < b.size;
  auto [left, right] = std::ranges::mismatch(a.nodes, b.nodes);
  return left != a.nodes.end() ? *left < *right : a.function < b.function;
}

bool reachesFurther(const Cut &a, const Cut &b) {
  uint32_t left = a.size ? a.leaves().back() : 0, right = b.size ? b.leaves().back() : 0;
  return left != right ? left < right : isSmaller(a, b);
}

/// Adds the gate's cut over the leaves of both, unless they are too many.
void join(const Cut &left, const Cut &right, GateKind kind, llvm::SmallVectorImpl<Cut> &found) {
  uint32_t excess = left.residues | right.residues;
  for (unsigned input = 0; input < smallInputs; ++input)
    excess &= excess - 1;
  if (excess != 0)
    return;
  uint32_t all[2 * smallInputs];
  size_t size = std::ranges::set_union(left.leaves(), right.leaves(), all).out - all;
  if (size > smallInputs)
    return;
  Cut &cut = found.emplace_back();
  cut.size = size;
  cut.ands = std::min<uint8_t>(left.ands + right.ands + (kind == GateKind::And), manyAnds);
  cut.residues = left.residues | right.residues;
  std::copy_n(all, size, cut.nodes.begin());
  cut.function = kind == GateKind::Xor ? left.over(cut) ^ right.over(cut) : left.over(cut) & right.over(cut);
}

/// Chooses a cut for some nodes. It counts the readers of each, so it knows which gates a choice would free.
class Rewriter {
public:
  Rewriter(const Netlist &netlist, llvm::ArrayRef<uint32_t> outputs, const std::vector<bool> &isOpaque)
      : netlist(netlist), nodes(netlist.allNodes()), makeups(nodes.begin(), nodes.end()), readers(nodes.size()) {
    count(outputs, 1);
    for (uint32_t node = 0; node < nodes.size(); ++node) {
      const Netlist::Node &gate = nodes[node];
      found.assign({node == oneSlot ? Cut{.function = 0xffff} : Cut{{node}, 1, 0, inputTables[0], 1U << node % 32}});
      if (node >= netlist.firstGate() && readers[node] > 0 && !gate.isKnown && gate.kind != GateKind::Mask &&
          !isOpaque[gate.origin])
        findCuts(gate);
      for (const Cut &cut : llvm::drop_begin(found))
        if (tryCut(node, cut))
          for (Cut &outdated : llvm::drop_begin(found))
            outdated.ands = manyAnds;
      cuts.push_back(llvm::ArrayRef(found).copy(arena));
    }
  }

  bool savesAny() const { return !chosen.empty(); }

  Netlist rebuild(std::vector<uint32_t> &outputs) const {
    Netlist result(netlist.optimizations);
    result.reserveLike(netlist);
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
  /// Adds to `found` the smallest cuts, and as many of those that reach furthest back.
  void findCuts(const Netlist::Node &gate) {
    for (const Cut &left : cuts[gate.left])
      for (const Cut &right : cuts[gate.right])
        join(left, right, gate.kind, found);
    Cut *first = found.begin() + 1;
    std::sort(first, found.end(), [](const Cut &a, const Cut &b) { return isSmaller(a, b); });
    auto isSame = [](const Cut &a, const Cut &b) { return !isSmaller(a, b) && !isSmaller(b, a); };
    found.erase(std::unique(first, found.end(), isSame), found.end());
    if (found.size() <= 1 + mostCuts)
      return;
    std::sort(first + mostCuts / 2, found.end(), [](const Cut &a, const Cut &b) { return reachesFurther(a, b); });
    found.truncate(1 + mostCuts);
  }

  /// Adds a reader to each node, or with -1 takes one away. Gives the ANDs that thereby come alive, or die.
  int count(llvm::ArrayRef<uint32_t> read, int change) {
    int ands = 0;
    for (;; read = makeups[pending.pop_back_val()].operands()) {
      for (uint32_t node : read)
        if ((readers[node] += change) == (change > 0 ? 1 : 0) && node >= netlist.firstGate()) {
          ands += makeups[node].ands;
          pending.push_back(node);
        }
      if (pending.empty())
        return ands;
    }
  }

  /// Chooses the cut if that saves an AND.
  bool tryCut(uint32_t node, const Cut &cut) {
    Makeup &old = makeups[node], proposed(cut);
    // A cut that reads all its leaves frees no gate beyond them.
    if (proposed.size == cut.size && proposed.ands >= cut.ands)
      return false;
    int added = proposed.ands + count(proposed.operands(), 1);
    if (added < old.ands + count(old.operands(), -1)) {
      chosen[node] = cut;
      old = proposed;
      return true;
    }
    count(old.operands(), 1);
    count(proposed.operands(), -1);
    return false;
  }

  const Netlist &netlist;
  llvm::ArrayRef<Netlist::Node> nodes;
  std::vector<Makeup> makeups;
  std::vector<int32_t> readers;
  llvm::SmallVector<uint32_t> pending;
  /// Of each node so far, and of the current one. The first is the node itself.
  std::vector<llvm::ArrayRef<Cut>> cuts;
  llvm::SmallVector<Cut> found;
  llvm::BumpPtrAllocator arena;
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
