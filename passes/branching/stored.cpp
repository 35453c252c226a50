#include "passes/branching/stored.h"

#include "dialects/quat/numbers.h"
#include "model/error.h"

using namespace mlir;

namespace quatrain::branching {

ArrayAttr listsOf(MLIRContext *context, const std::vector<std::vector<uint32_t>> &lists) {
  SmallVector<Attribute> attributes;
  for (const auto &list : lists)
    attributes.push_back(DenseI64ArrayAttr::get(context, widened(list)));
  return ArrayAttr::get(context, attributes);
}

void appendRules(ModuleOp module, const Graph &graph, ArrayAttr sites) {
  MLIRContext *context = module.getContext();
  std::vector<int64_t> rows;
  SmallVector<Attribute> constants;
  for (const Node &node : graph.nodes) {
    auto [a, b, c] = node.operands;
    bool isConstant = node.op == Op::Constant;
    rows.insert(rows.end(),
                {int64_t(node.op), a, b, c, isConstant ? int64_t(constants.size()) : node.x, node.y, node.site});
    if (isConstant)
      constants.push_back(quat::toAttribute(context, node.least));
  }
  std::vector<int64_t> resultRows, resultBits;
  for (Result result : graph.results) {
    resultRows.push_back(result.rule);
    resultBits.push_back(result.bits);
  }
  append<RulesOp>(module, ArrayRef(rows), ArrayAttr::get(context, constants), listsOf(context, graph.tables), sites,
                  ArrayRef(resultRows), ArrayRef(resultBits));
}

Graph graphOf(ModuleOp module) {
  auto rules = partOf<RulesOp>(module);
  constexpr const char *fault = "has no rules such as `branching-trace` writes";
  if (!rules)
    throw Refused(fault);
  std::vector<PortOp> inputs;
  llvm::copy_if(module.getOps<PortOp>(), std::back_inserter(inputs), [](PortOp port) { return !port.getOutput(); });

  Graph graph;
  for (ArrayRef<int64_t> row = rules.getRows(); !row.empty(); row = row.drop_front(RulesOp::columns)) {
    Rule rule{Op(row[0]), {NodeId(row[1]), NodeId(row[2]), NodeId(row[3])}, row[4], row[5]};
    size_t id = graph.nodes.size(), x = rule.x;
    graph.site = row[6];
    while (rule.op == Op::Lookup && graph.tables.size() <= x) {
      auto entries = narrowed(cast<DenseI64ArrayAttr>(rules.getTables()[graph.tables.size()]));
      if (entries.empty() || *llvm::max_element(entries) >= id)
        throw Refused(fault);
      graph.addTable(std::move(entries));
    }
    if (rule.op == Op::Constant)
      graph.constant(quat::toInteger(cast<IntegerAttr>(rules.getConstants()[x])));
    else if (rule.op == Op::Hidden && x < inputs.size())
      graph.hidden(rule.x, rule.y, {quat::toInteger(inputs[x].getLeast()), quat::toInteger(inputs[x].getGreatest())});
    else if (rule.op >= Op::Bit)
      graph.make(rule);
    if (graph.nodes.size() != id + 1)
      throw Refused(fault);
  }
  for (auto [row, bits] : llvm::zip_equal(rules.getResultRows(), rules.getResultBits()))
    graph.results.push_back({NodeId(row), uint32_t(bits)});
  // As `hasServerSecrets` will find of the layered program.
  std::vector<uint32_t> uses = graph.useCounts();
  for (NodeId id = 0; id < uses.size() && fedPartyOf(module) != vm::everyone; ++id)
    graph.isSplit |= uses[id] > 0 && graph[id].op == Op::Hidden && inputs[graph[id].x].getParty() != vm::everyone;
  return graph;
}

Location siteOf(ModuleOp module, uint32_t site) {
  ArrayAttr sites = partOf<RulesOp>(module).getSitesAttr();
  return sites && site < sites.size() ? Location(cast<LocationAttr>(sites[site])) : module.getLoc();
}

} // namespace quatrain::branching
