#include "passes/packing/linear_forms.h"

#include "model/memory.h"
#include "model/watch.h"

#include <optional>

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
    std::vector<uint32_t> vectorUses(graph.inputVectors.size());
    for (const Demand &demand : trace.demands)
      use(demand.value);
    for (uint32_t node = graph.size(); --node > 0;)
      if (uses[node] > 0 && graph.kindOf(node) != Kind::Dot) {
        use(graph[node].left);
        use(graph[node].right);
      } else if (uses[node] > 0 && vectorUses[dotAt(node).inputs]++ <= fewUses) {
        for (auto [element, position] : graph.inputVectors[dotAt(node).inputs].elements)
          use({element});
      }
    for (uint32_t node = 1; node < graph.size(); ++node)
      if (graph.kindOf(node) == Kind::Input || uses[node] > isSum(node))
        settle(node);
  }

  /// With `mayShare`, a dot product's form may have shared terms. The node `opened` is expanded whatever its uses.
  LinearForm formOf(Expression value, bool mayShare = false, uint32_t opened = 0) {
    scratch.terms.clear();
    scratch.constant = Scalars::zero;
    llvm::SmallVector<std::pair<const SharedTerms *, Scalar>, 1> whole;
    pending.assign({{value}});
    while (!pending.empty()) {
      auto [summand, dot] = pending.pop_back_val();
      auto [node, scale] = summand;
      if (dot == 0 && (!isSum(node) || (uses[node] > 1 && node != opened))) {
        addSettled(node, scale);
      } else if (graph.kindOf(node) == Kind::Sum) {
        for (Expression part : {graph[node].right, graph[node].left})
          push(part, scale, dot);
      } else if (const SharedTerms *terms = scale == Scalars::one ? termsOf(dotAt(node)) : nullptr) {
        addSettled(0, graph[node].left.scale);
        whole.emplace_back(terms, dotAt(node).weights.shift);
      } else {
        pending.push_back({{graph.inputVectors[dotAt(node).inputs].sum.node, scale}, node});
      }
    }
    if (mayShare && whole.size() == 1 && scratch.terms.empty())
      return counted({{}, scratch.constant, whole[0].second, whole[0].first}, value.node);
    for (auto [terms, shift] : whole)
      for (Term term : terms->terms)
        scratch.terms.push_back({term.atom, term.scale + shift});
    tidy(scratch, scalars);
    return counted(scratch, value.node);
  }

private:
  struct Shared {
    LinearForm form;
    std::optional<uint32_t> atom = std::nullopt;
  };
  struct Pending {
    Expression summand;
    /// The dot product of whose inputs' sum it is a part, or 0.
    uint32_t dot = 0;
  };

  bool isSum(uint32_t node) const { return graph.kindOf(node) == Kind::Sum || graph.kindOf(node) == Kind::Dot; }
  Graph::Dot dotAt(uint32_t node) const { return graph.dots[graph[node].right.scale]; }

  void push(Expression part, Scalar scale, uint32_t dot) {
    if (dot != 0 && part.node < graph.inputVectors[dotAt(dot).inputs].firstNode) {
      part = part.node == 0 ? graph[dot].left : graph.summand(dotAt(dot), part.node);
      dot = 0;
    }
    pending.push_back({{part.node, scalars.multiply(part.scale, scale)}, dot});
  }

  LinearForm counted(LinearForm form, uint32_t node) {
    termsStored += form.terms.size() + 1;
    if ((termsMade += form.size() + 1) > nextCheck) {
      Watch::checkpoint();
      if (termsMade > mostTerms)
        throw Unpackable::tooLarge(graph.siteOf(node));
      requireMemory(graph.size() * Graph::bytesPerNode + 2 * termsStored * sizeof(Term));
      nextCheck = termsMade + (1 << 20);
    }
    return form;
  }

  static bool isCompound(const LinearForm &form) { return form.terms.size() + (form.constant != Scalars::zero) > 1; }

  uint32_t atomOfSum(uint32_t node) {
    auto &[form, atom] = shared[places[node]];
    return *(atom = atom ? atom : atoms.sum(form, graph.siteOf(node)));
  }

  /// A dot product's terms, if each of its inputs is an atom of its own once a weight multiplies it.
  const SharedTerms *termsOf(Graph::Dot dot) {
    auto [entry, isNew] = termsOfDots.try_emplace({dot.inputs, dot.weights.pattern});
    if (!isNew)
      return entry->second;
    const auto &elements = graph.inputVectors[dot.inputs].elements;
    auto isLeaf = [&](uint32_t node) {
      return graph.kindOf(node) == Kind::Input || graph.kindOf(node) == Kind::Lookup;
    };
    auto isAtom = [&](uint32_t node) {
      if (isLeaf(node) || uses[node] <= isSum(node))
        return isLeaf(node);
      const LinearForm &form = shared[places[node]].form;
      return isCompound(form) ? uses[node] > fewUses : form.terms.size() == 1 && form.terms[0].scale == Scalars::one;
    };
    if (!llvm::all_of(llvm::make_first_range(elements), isAtom))
      return nullptr;
    std::vector<Term> terms;
    for (auto [node, position] : elements) {
      const LinearForm *form = isLeaf(node) ? nullptr : &shared[places[node]].form;
      uint32_t atom = !form ? places[node] : isCompound(*form) ? atomOfSum(node) : form->terms[0].atom;
      terms.push_back({atom, graph.weightPatterns[dot.weights.pattern][position]});
    }
    std::ranges::sort(terms);
    if (std::ranges::adjacent_find(terms, {}, &Term::atom) != terms.end())
      return nullptr;
    return entry->second = &atoms.sharedTerms.emplace_back(std::move(terms));
  }

  void settle(uint32_t node) {
    auto [left, right] = graph[node];
    uint32_t site = graph.siteOf(node);
    if (graph.kindOf(node) == Kind::Input) {
      places[node] = atoms.input(left.scale);
    } else if (graph.kindOf(node) == Kind::Lookup) {
      places[node] = atoms.lookup(formOf(left), right.scale, site);
    } else {
      LinearForm form = isSum(node) ? formOf({node, Scalars::one}, false, node) : productOf(left, right, site);
      places[node] = shared.size();
      shared.push_back({std::move(form)});
    }
  }

  LinearForm productOf(Expression a, Expression b, uint32_t site) {
    LinearForm left = formOf(a), right = a == b ? left : formOf(b);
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
    const LinearForm &form = shared[places[node]].form;
    if (uses[node] > fewUses && isCompound(form) && (form.terms.size() > shortForm || !scalars.isConstant(scale)))
      return scratch.terms.push_back({atomOfSum(node), scale});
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
  llvm::SmallVector<Pending> pending;
  /// By the inputs and the pattern of the weights. Null where the terms cannot be shared.
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, const SharedTerms *> termsOfDots;
  LinearForm scratch;
  uint64_t termsMade = 0, termsStored = 0, nextCheck = 0;
};

size_t hashOf(uint32_t atom) { return llvm::DenseMapInfo<uint64_t>::getHashValue(atom) | 1; }

} // namespace

SharedTerms::SharedTerms(std::vector<Term> given) : terms(std::move(given)) {
  for (auto [atom, scale] : terms) {
    hash += hashOf(atom) * scale;
    hashStep += hashOf(atom);
  }
}

size_t hashOf(const LinearForm &form) {
  size_t hash = form.constant + (form.shared ? form.shared->hash + form.shift * form.shared->hashStep : 0);
  for (auto [atom, scale] : form.terms)
    hash += hashOf(atom) * scale;
  return hash;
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
    forms.push_back(flattener.formOf(demand.value, true));
  return forms;
}

} // namespace quatrain::he
