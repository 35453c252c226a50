// The passes from rules to layers.
#include "dialects/quat/options.h"
#include "model/ggh15/parameters.h"
#include "passes/branching/passes.h"
#include "passes/branching/stored.h"
#include "passes/branching/symbols.h"
#include "passes/refusal.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

using namespace mlir;

namespace quatrain {
using namespace branching;

#define GEN_PASS_DEF_ORDERBITS
#define GEN_PASS_DEF_CUTSTATES
#define GEN_PASS_DEF_GROUPSYMBOLS
#include <passes/branching/Passes.h.inc>

namespace {

std::string spoken(const Integer &count) {
  return count < 1L << 40 ? llvm::formatv("{0:N}", count.get_si()).str()
                          : "at least 2^" + std::to_string(mpz_sizeinbase(count.get_mpz_t(), 2) - 1);
}

Integer stateCount(const Graph &graph, const std::vector<NodeId> &state) {
  Integer count = 1;
  for (NodeId id : state)
    count *= graph[id].valueCount();
  return count;
}

/// Names the values of a state by the input that they are bits of, or else by their line.
ThrownRefusal tooWide(ModuleOp module, const Graph &graph, size_t step, const std::vector<NodeId> &state) {
  auto names = module->getAttrOfType<ArrayAttr>(namesAttribute);
  std::map<std::string, std::vector<NodeId>> groups;
  for (NodeId id : state) {
    const Node &node = graph[id];
    auto place = siteOf(module, node.site)->findInstanceOf<FileLineColLoc>();
    if (node.op == Op::Bit && names && size_t(node.x) < names.size())
      groups["of `" + cast<StringAttr>(names[node.x]).str() + "`"].push_back(id);
    else
      groups[place ? "computed at line " + std::to_string(place.getLine()) : "of the inputs"].push_back(id);
  }
  std::vector<std::string> causes;
  for (const auto &[origin, ids] : groups) {
    Integer count = stateCount(graph, ids);
    bool areBits = count == Integer(1) << ids.size();
    causes.push_back(std::to_string(ids.size()) + (areBits ? " bit" : " value") + (ids.size() > 1 ? "s " : " ") +
                     origin + (areBits ? "" : " (" + spoken(count) + " states)"));
  }
  constexpr size_t mostCauses = 8;
  if (causes.size() > mostCauses) {
    causes.resize(mostCauses);
    causes.emplace_back("more");
  }
  // The place to change is the first that reads the state's widest value.
  NodeId worst =
      *llvm::max_element(state, [&](NodeId a, NodeId b) { return graph[a].valueCount() < graph[b].valueCount(); });
  auto reader = llvm::find_if(graph.nodes, [&](const Node &node) { return llvm::is_contained(node.inputs(), worst); });
  return {siteOf(module, reader != graph.nodes.end() ? reader->site : graph[worst].site),
          llvm::formatv("the branching program is too wide: its width is {0}, and the most is {1}; after reading {2} "
                        "bits it must remember {3}",
                        spoken(stateCount(graph, state)), spoken(widest), step + 1, llvm::join(causes, ", "))};
}

struct OrderBits : ThrowingPass<impl::OrderBitsBase<OrderBits>> {
  void runOrThrow() override {
    ModuleOp module = getOperation();
    Graph graph = graphOf(module);
    try {
      Ordered ordered = chooseOrder(graph);
      auto old = partOf<RulesOp>(module);
      appendRules(module, ordered.graph, old.getSitesAttr());
      append<OrderOp>(module, widened(ordered.order));
      old.erase();
    } catch (const Unsupported &refusal) {
      throw ThrownRefusal{siteOf(module, refusal.site), refusal.message};
    }
  }
};

struct CutStates : ThrowingPass<impl::CutStatesBase<CutStates>> {
  using ThrowingPass::ThrowingPass;

  void runOrThrow() override {
    ModuleOp module = getOperation();
    auto order = partOf<OrderOp>(module);
    Graph graph = graphOf(module);
    if (!order)
      return signalPassFailure();
    Cuts cuts = cut(graph, narrowed(order.getRows()));
    uint32_t most = everyBit && integerOption(module, "width") == 0 ? widest : widestUnmerged;
    auto share = [&, readers = graph.readers()](size_t step) { return widestShare(graph, readers, cuts.states[step]); };
    if (!cuts.states.empty() && stateCount(graph, share(cuts.widestStep)) > most)
      throw tooWide(module, graph, cuts.widestStep, share(cuts.widestStep));
    std::vector<int64_t> widths;
    widths.reserve(cuts.states.size());
    for (size_t step = 0; step < cuts.states.size(); ++step)
      widths.push_back(stateCount(graph, share(step)).get_si());
    append<CutsOp>(module, widths, listsOf(&getContext(), cuts.states), widened(cuts.steps));
  }
};

struct GroupSymbols : ThrowingPass<impl::GroupSymbolsBase<GroupSymbols>> {
  using ThrowingPass::ThrowingPass;

  void runOrThrow() override {
    ModuleOp module = getOperation();
    auto cuts = partOf<CutsOp>(module);
    if (!cuts)
      return signalPassFailure();
    std::vector<uint32_t> widths = narrowed(cuts.getWidths());
    if (uint32_t merged = integerOption(module, "width"))
      llvm::fill(widths, merged);
    uint32_t symbolBits = integerOption(module, "symbol_bits", obfuscates ? 0 : 1);
    uint32_t security = integerOption(module, "security", ggh15::leastSecurity);
    Layers layers = symbolBits ? evenLayers(widths, symbolBits, obfuscates ? ggh15::leastLength : 0)
                               : cheapestLayers(widths, security);
    layers.width = integerOption(module, "width", layers.width);
    if (layers.width > widest) {
      ArrayRef<int64_t> state = cast<DenseI64ArrayAttr>(cuts.getStates()[layers.widestStep]);
      Graph graph = graphOf(module);
      throw tooWide(module, graph, layers.widestStep, widestShare(graph, graph.readers(), narrowed(state)));
    }
    if (obfuscates && !ggh15::Parameters::choose(layers.symbolBits.size(), layers.width, security))
      throw ThrownRefusal{module.getLoc(), "`ggh15` has no modulus for " + std::to_string(layers.symbolBits.size()) +
                                               " layers; a greater `--symbol-bits` makes fewer"};
    append<LayersOp>(module, widened(layers.symbolBits), layers.width);
  }
};

} // namespace
} // namespace quatrain
