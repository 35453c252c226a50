#include "passes/packing/batches.h"

#include <cmath>

namespace quatrain::he {

using Kind = Atom::Kind;

Circuit::Circuit(Trace &trace) : scalars(trace.graph.scalars), arrays(trace.clientArrays) {
  outputs = flatten(trace, *this);
  formBatches();
}

uint32_t Circuit::input(Scalar value) {
  inputs.push_back(atoms.size());
  atoms.push_back({Kind::Input, {}, value});
  return inputs.back();
}

uint32_t Circuit::depthOf(const LinearForm &form) const {
  uint32_t depth = 0;
  for (const Term &term : form.terms)
    depth = std::max(depth, atoms[term.atom].depth);
  return depth;
}

uint32_t Circuit::intern(Atom atom, uint32_t depth) {
  // A product's operands keep the source's order, which is alike from one element to the next.
  size_t hash = atom.detail;
  for (const LinearForm &form : atom.operands) {
    hash += hashOf(form);
    for (const Term &term : form.terms) {
      atom.depth = std::max(atom.depth, atoms[term.atom].depth);
      atom.level = std::max(atom.level, atoms[term.atom].level);
    }
  }
  for (auto [entry, end] = byHash.equal_range(hash); entry != end; ++entry)
    if (const Atom &old = atoms[entry->second];
        old.kind == atom.kind && old.detail == atom.detail && std::ranges::is_permutation(old.operands, atom.operands))
      return entry->second;
  atom.depth += depth;
  atom.level += std::max(1U, 2 * depth);
  atoms.push_back(std::move(atom));
  return byHash.emplace(hash, atoms.size() - 1)->second;
}

uint32_t Circuit::sum(LinearForm form, uint32_t site) { return intern({Kind::Sum, {std::move(form)}, 0, site}, 0); }

uint32_t Circuit::lookup(LinearForm index, uint32_t table, uint32_t site) {
  return intern({Kind::Lookup, {std::move(index)}, table, site}, std::bit_width(scalars.entriesOf(table).size() - 1));
}

LinearForm Circuit::multiply(LinearForm left, LinearForm right, uint32_t site) {
  return LinearForm::ofAtom(intern({Kind::Product, {std::move(left), std::move(right)}, 0, site}, 1));
}

// A product keeps its factors as a binary counter keeps bits: two of one depth are multiplied. So a chain of n takes a
// depth of log n, even if every link of it is used. Whatever is made here and not needed stays dead.
LinearForm Circuit::product(LinearForm left, LinearForm right, uint32_t site) {
  Scalar scale = Scalars::one;
  std::map<uint32_t, LinearForm> factors;
  auto include = [&](LinearForm factor) {
    for (uint32_t depth = depthOf(factor); !factors.try_emplace(depth, factor).second; ++depth)
      factor = multiply(std::move(factors.extract(depth).mapped()), std::move(factor), site);
  };
  for (LinearForm *form : {&left, &right}) {
    bool isAtom = form->terms.size() == 1 && form->constant == Scalars::zero;
    if (isAtom)
      scale = scalars.multiply(scale, std::exchange(form->terms[0].scale, Scalars::one));
    if (isAtom && !atoms[form->terms[0].atom].factors.empty())
      std::ranges::for_each(llvm::to_vector(atoms[form->terms[0].atom].factors), include);
    else
      include(*form);
  }
  LinearForm balanced = factors.begin()->second;
  for (auto factor = std::next(factors.begin()); factor != factors.end(); ++factor)
    balanced = multiply(std::move(balanced), factor->second, site);
  bool isShallower = depthOf(balanced) <= std::max(depthOf(left), depthOf(right));
  uint32_t atom = (isShallower ? balanced : multiply(std::move(left), std::move(right), site)).terms[0].atom;
  if (factors.size() > 1 && atoms[atom].factors.empty())
    for (auto &[depth, factor] : factors)
      atoms[atom].factors.push_back(std::move(factor));
  return LinearForm::ofAtom(atom, scale);
}

void Circuit::formBatches() {
  std::vector<bool> isLive(atoms.size());
  auto use = [&](const LinearForm &form) {
    for (const Term &term : form.unshifted())
      isLive[term.atom] = true;
  };
  std::ranges::for_each(outputs, use);
  for (size_t index = atoms.size(); index-- > 0;)
    if (isLive[index])
      std::ranges::for_each(atoms[index].operands, use);

  std::map<std::tuple<uint32_t, Kind, unsigned>, Batch> byLevel;
  for (uint32_t index = 0; index < atoms.size(); ++index) {
    const Atom &atom = atoms[index];
    if (!isLive[index] || atom.kind == Kind::Input)
      continue;
    unsigned bits = atom.kind == Kind::Lookup ? std::bit_width(scalars.entriesOf(atom.detail).size() - 1) : 0;
    double products = atom.kind == Kind::Lookup ? 2 * std::exp2(bits / 2.0) : atom.kind == Kind::Product;
    Batch &batch = byLevel.try_emplace({atom.level, atom.kind, bits}, Batch{atom.kind, {}, {}, products}).first->second;
    batch.atoms.push_back(index);
    batch.rows.sides = atom.operands.size();
    batch.rows.tags.push_back(atom.detail);
    for (const LinearForm &form : atom.operands)
      batch.rows.forms.push_back(&form);
    deepest = deepest && deepest->depth >= atom.depth ? deepest : &atom;
  }
  for (auto &[key, batch] : byLevel)
    batches.push_back(std::move(batch));
}

} // namespace quatrain::he
