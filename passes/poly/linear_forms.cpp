#include "passes/poly/linear_forms.h"

#include "model/memory.h"
#include "model/watch.h"

#include <optional>
#include <string_view>

namespace quatrain::he {
namespace {

using Kind = Graph::Kind;

/// A sum with more users than this becomes an atom where the server scales it, and anywhere if it is long.
constexpr uint8_t fewUses = 4;
constexpr size_t shortForm = 16;

class Flattener {
public:
  Flattener(Trace &trace, Atoms &atoms)
      : graph(trace.graph), scalars(graph.scalars), atoms(atoms), uses(graph.size()), places(graph.size()) {
    auto use = [&](Expression operand) { uses[operand.node] += uses[operand.node] <= fewUses; };
    for (const Demand &demand : trace.demands)
      use(demand.value);
    for (uint32_t node = graph.size(); --node > 0;)
      if (uses[node] > 0) {
        use(graph[node].left);
        use(graph[node].right);
      }
    for (uint32_t node = 1; node < graph.size(); ++node)
      if (graph.kindOf(node) == Kind::Input || uses[node] > (graph.kindOf(node) == Kind::Sum))
        settle(node);
  }

  LinearForm formOf(std::initializer_list<Expression> summands) {
    scratch.terms.clear();
    scratch.constant = Scalars::zero;
    pending.assign(std::rbegin(summands), std::rend(summands));
    while (!pending.empty()) {
      auto [node, scale] = pending.pop_back_val();
      if (graph.kindOf(node) != Kind::Sum || uses[node] > 1) {
        addSettled(node, scale);
        continue;
      }
      for (Expression part : {graph[node].right, graph[node].left})
        pending.push_back({part.node, scalars.multiply(part.scale, scale)});
    }
    tidy(scratch, scalars);
    if ((termsMade += scratch.terms.size() + 1) > nextCheck) {
      Watch::checkpoint();
      if (termsMade > mostTerms)
        throw Unpackable::tooLarge(graph.siteOf(summands.begin()->node));
      requireMemory(graph.size() * Graph::bytesPerNode + 2 * termsMade * sizeof(Term));
      nextCheck = termsMade + (1 << 20);
    }
    return scratch;
  }

private:
  struct Shared {
    LinearForm form;
    std::optional<uint32_t> atom = std::nullopt;
  };

  void settle(uint32_t node) {
    auto [left, right] = graph[node];
    uint32_t site = graph.siteOf(node);
    if (graph.kindOf(node) == Kind::Input) {
      places[node] = atoms.input(left.scale);
    } else if (graph.kindOf(node) == Kind::Lookup) {
      places[node] = atoms.lookup(formOf({left}), right.scale, site);
    } else {
      LinearForm form = graph.kindOf(node) == Kind::Sum ? formOf({left, right}) : productOf(left, right, site);
      places[node] = shared.size();
      shared.push_back({std::move(form)});
    }
  }

  LinearForm productOf(Expression a, Expression b, uint32_t site) {
    LinearForm left = formOf({a}), right = a == b ? left : formOf({b});
    if (left.terms.empty() || right.terms.empty())
      return left.terms.empty() ? scaled(right, left.constant, scalars) : scaled(left, right.constant, scalars);
    return atoms.product(std::move(left), std::move(right), site);
  }

  void addSettled(uint32_t node, Scalar scale) {
    Kind kind = graph.kindOf(node);
    if (kind == Kind::One) {
      scratch.constant = scalars.add(scratch.constant, scale);
      return;
    }
    if (kind == Kind::Input || kind == Kind::Lookup)
      return scratch.terms.push_back({places[node], scale});
    auto &[form, atom] = shared[places[node]];
    bool isCompound = form.terms.size() + (form.constant != Scalars::zero) > 1;
    if (uses[node] > fewUses && isCompound && (form.terms.size() > shortForm || !scalars.isConstant(scale))) {
      atom = atom ? atom : atoms.sum(form, graph.siteOf(node));
      return scratch.terms.push_back({*atom, scale});
    }
    for (Term term : form.terms)
      scratch.terms.push_back({term.atom, scalars.multiply(term.scale, scale)});
    scratch.constant = scalars.add(scratch.constant, scalars.multiply(form.constant, scale));
  }

  Graph &graph;
  Scalars &scalars;
  Atoms &atoms;
  /// Counted no further than just past `fewUses`.
  std::vector<uint8_t> uses;
  /// A node's atom, or its place in `shared`.
  std::vector<uint32_t> places;
  std::vector<Shared> shared;
  llvm::SmallVector<Expression> pending;
  LinearForm scratch;
  uint64_t termsMade = 0, nextCheck = 0;
};

} // namespace

size_t hashOf(const LinearForm &form) {
  const auto *bytes = reinterpret_cast<const char *>(form.terms.data());
  return std::hash<std::string_view>()({bytes, form.terms.size_in_bytes()}) + form.constant;
}

void tidy(LinearForm &form, Scalars &scalars) {
  auto &terms = form.terms;
  if (!std::ranges::is_sorted(terms))
    std::ranges::sort(terms);
  size_t kept = 0;
  for (Term term : terms) {
    if (kept > 0 && terms[kept - 1].atom == term.atom)
      term.scale = scalars.add(terms[--kept].scale, term.scale);
    if (term.scale != Scalars::zero)
      terms[kept++] = term;
  }
  terms.truncate(kept);
}

LinearForm scaled(LinearForm form, Scalar scale, Scalars &scalars) {
  for (Term &term : form.terms)
    term.scale = scalars.multiply(term.scale, scale);
  form.constant = scalars.multiply(form.constant, scale);
  tidy(form, scalars);
  return form;
}

std::vector<LinearForm> flatten(Trace &trace, Atoms &atoms) {
  Flattener flattener(trace, atoms);
  std::vector<LinearForm> forms;
  forms.reserve(trace.demands.size());
  for (const Demand &demand : trace.demands)
    forms.push_back(flattener.formOf({demand.value}));
  return forms;
}

} // namespace quatrain::he
