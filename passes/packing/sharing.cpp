#include "passes/packing/sharing.h"

#include <llvm/ADT/IntEqClasses.h>
#include <numeric>
#include <set>

namespace quatrain::gazelle {

using namespace he;
using Kind = RecipeStep::Kind;

Sharing::Sharing(Trace &trace) : scalars(trace.graph.scalars) {
  Scalar first = 0;
  for (const RecipeStep &step : scalars.steps())
    for (Scalar value = std::exchange(first, first + step.count); step.kind == Kind::ClientHeld && value < first;
         ++value)
      clientsAlone.insert(value);
  std::vector<LinearForm> forms = flatten(trace, *this);
  std::vector<Scalar> demanded;
  for (size_t index = 0; index < forms.size(); ++index) {
    uint32_t node = trace.demands[index].value.node;
    demanded.push_back(sum(std::move(forms[index]), node ? trace.graph.siteOf(node) : trace.demands[index].site));
  }
  trace.graph.clear();
  formRounds(trace, demanded);
  formGroups();
}

// Constants multiply each party's share where it is. Only a long row of them is cheaper packed.
uint32_t Sharing::sum(LinearForm form, uint32_t site) {
  constexpr int mostLocalTerms = 64;
  Scalar total = std::exchange(form.constant, Scalars::zero);
  if (llvm::count_if(form.terms, [&](Term term) { return scalars.isConstant(term.scale); }) <= mostLocalTerms)
    llvm::erase_if(form.terms, [&](Term term) {
      if (scalars.isConstant(term.scale))
        total = scalars.add(total, scalars.multiply(term.atom, term.scale));
      return scalars.isConstant(term.scale);
    });
  if (form.size() == 0)
    return total;
  size_t hash = hashOf(form);
  for (auto [entry, end] = rowsByHash.equal_range(hash); entry != end; ++entry)
    if (rows[entry->second].form == form)
      return scalars.add(total, rows[entry->second].result);
  rowsByHash.emplace(hash, rows.size());
  rows.push_back({std::move(form), scalars.given(1, 0), site});
  return scalars.add(total, rows.back().result);
}

// (a + a')(b + b') is ab + a'b', which the parties have, plus the client's a and b times the server's b' and a'.
LinearForm Sharing::product(LinearForm left, LinearForm right, uint32_t site) {
  bool isSquare = left == right;
  Scalar a = sum(std::move(left), site), b = isSquare ? a : sum(std::move(right), site);
  LinearForm form = LinearForm::ofAtom(scalars.multiplyParts(a, b));
  for (auto [own, other] : {std::pair(a, b), std::pair(b, a)})
    if (!clientsAlone.contains(other)) {
      form.terms.push_back({clientsAlone.contains(own) ? own : scalars.clientPart(own), other});
      clientsAlone.insert(form.terms.back().atom);
    }
  tidy(form, scalars);
  return form;
}

template <typename Mark, typename OfGiven> std::vector<Mark> Sharing::propagate(OfGiven ofGiven) const {
  std::vector<Mark> marks;
  llvm::DenseMap<const SharedTerms *, Mark> ofShared;
  auto row = rows.begin();
  for (const RecipeStep &step : scalars.steps()) {
    Mark mark{};
    if (step.kind == Kind::Add || step.kind == Kind::Multiply) {
      mark = std::max(marks[step.a], marks[step.b]);
    } else if (step.kind == Kind::Scale || step.kind == Kind::ClientPart) {
      mark = marks[step.a];
    } else if (step.kind == Kind::Given) {
      bool isResult = row != rows.end() && row->result == marks.size();
      const LinearForm *form = isResult ? &(row++)->form : nullptr;
      if (form && form->shared && ofShared.contains(form->shared)) {
        mark = ofShared[form->shared];
      } else if (form) {
        for (Term term : form->all())
          mark = std::max({mark, marks[term.atom], marks[term.scale]});
        // Shared terms are scaled by the server's own numbers, which have the least mark.
        ofShared[form->shared] = mark;
      }
      mark = ofGiven(mark, isResult);
    }
    marks.insert(marks.end(), step.count, mark);
  }
  return marks;
}

// A round starts when the circuit takes a value that the last round could not have computed, and has all that the
// circuit has released by then.
void Sharing::formRounds(const Trace &trace, std::span<const Scalar> demanded) {
  uint32_t share = 0;
  auto needs = propagate<uint32_t>([&](uint32_t mark, bool isResult) { return isResult ? mark : ++share; });
  std::vector<uint32_t> available;
  for (size_t index = 0; index < demanded.size(); ++index) {
    if (rounds.empty() || needs[demanded[index]] > available.back()) {
      rounds.emplace_back();
      available.push_back(trace.demands[index].sharesBefore);
      roundSites.push_back(trace.demands[index].site);
    }
    rounds.back().taken.push_back({demanded[index], trace.demands[index].bits});
  }

  // A time is the round, from 1, and the layers so far within it. Work on held values alone is of round 0.
  using Time = std::pair<uint32_t, uint32_t>;
  share = 0;
  auto times = propagate<Time>([&](Time mark, bool isResult) {
    return isResult ? Time(mark.first, mark.second + 1)
                    : Time(std::ranges::upper_bound(available, share++) - available.begin() + 1, 0);
  });
  std::vector<uint32_t> firstStages(rounds.size() + 3, 1);
  for (Time time : times)
    firstStages[time.first + 1] = std::max(firstStages[time.first + 1], time.second + 1);
  firstStages[0] = 0;
  std::partial_sum(firstStages.begin(), firstStages.end(), firstStages.begin());
  auto stageOf = [&](Scalar value) { return firstStages[times[value].first] + times[value].second; };
  stageCount = firstStages.back();
  for (size_t round = 0; round < rounds.size(); ++round)
    rounds[round].stage = firstStages[round + 2] - 1;
  Scalar value = 0;
  for (RecipeStep &step : scalars.steps()) {
    step.a = step.kind == Kind::Given ? stageOf(value) : step.a;
    value += step.count;
  }
  for (Row &row : rows)
    row.stage = stageOf(row.result) - 1;
}

// Rows that read common inputs belong together, and so do such sets of one size, like the channels of a depthwise
// convolution. Sets too small to fill a ciphertext by themselves are pooled.
void Sharing::formGroups() {
  constexpr size_t leastTerms = 8192;
  std::map<uint32_t, std::vector<uint32_t>> byStage;
  for (uint32_t row = 0; row < rows.size(); ++row)
    byStage[rows[row].stage].push_back(row);
  std::vector<uint32_t> readers(scalars.count(), none);
  for (const auto &[stage, members] : byStage) {
    llvm::IntEqClasses sets(members.size());
    llvm::DenseMap<const SharedTerms *, uint32_t> firstSharers;
    std::vector<uint32_t> read;
    for (uint32_t index = 0; index < members.size(); ++index) {
      const LinearForm &form = rows[members[index]].form;
      if (form.shared && !firstSharers.try_emplace(form.shared, index).second) {
        sets.join(firstSharers[form.shared], index);
        continue;
      }
      for (Term term : form.unshifted()) {
        if (readers[term.atom] == none)
          read.push_back(term.atom);
        readers[term.atom] = readers[term.atom] == none ? index : sets.join(readers[term.atom], index);
      }
    }
    for (uint32_t atom : read)
      readers[atom] = none;
    sets.compress();
    using Size = std::pair<size_t, size_t>;
    std::vector<Size> sizes(sets.getNumClasses());
    for (uint32_t index = 0; index < members.size(); ++index) {
      ++sizes[sets[index]].first;
      sizes[sets[index]].second += rows[members[index]].form.size();
    }
    std::map<Size, size_t> totals;
    for (Size size : sizes)
      totals[size] += size.second;
    std::map<Size, std::vector<uint32_t>> together;
    for (uint32_t index = 0; index < members.size(); ++index)
      together[totals[sizes[sets[index]]] < leastTerms ? Size() : sizes[sets[index]]].push_back(members[index]);
    for (const auto &[size, indices] : together) {
      RowGroup &group = groups.emplace_back(RowGroup{stage});
      for (uint32_t index : indices)
        group.add(std::move(rows[index].form), rows[index].result, rows[index].site);
      rankInputs(group, {});
    }
  }
}

void Sharing::rankInputs(RowGroup &group, std::span<const Scalar> values) {
  uint32_t least = none, greatest = 0;
  for (const LinearForm &form : group.forms) {
    least = std::min(least, form.unshifted().front().atom);
    greatest = std::max(greatest, form.unshifted().back().atom);
  }
  std::vector<uint32_t> ranks(greatest - least + 1, none);
  llvm::DenseMap<const SharedTerms *, const SharedTerms *> renumbered;
  for (const LinearForm &form : group.forms)
    if (!form.shared || renumbered.try_emplace(form.shared).second)
      for (Term term : form.unshifted())
        ranks[term.atom - least] = 0;
  for (uint32_t atom = least; atom <= greatest; ++atom)
    if (ranks[atom - least] != none) {
      ranks[atom - least] = group.inputs.size();
      group.isShared |= !clientsAlone.contains(group.inputs.emplace_back(values.empty() ? atom : values[atom]));
    }
  auto renumber = [&](auto terms) {
    for (Term &term : terms)
      term.atom = ranks[term.atom - least];
    return terms;
  };
  for (auto &[shared, copy] : renumbered)
    copy = &sharedTerms.emplace_back(renumber(shared->terms));
  for (LinearForm &form : group.forms) {
    renumber(std::span(form.terms));
    form.shared = renumbered.lookup(form.shared);
  }
}

std::vector<RowGroup> Sharing::splitByLength(const RowGroup &group) {
  constexpr double leastRatio = 8;
  std::set<size_t> lengths;
  for (const LinearForm &form : group.forms)
    lengths.insert(form.size());
  size_t longest = 0, shorter = *lengths.begin();
  double widest = leastRatio;
  for (size_t length : lengths) {
    if (double ratio = double(length) / double(shorter); ratio >= widest)
      std::tie(longest, widest) = std::pair(shorter, ratio);
    shorter = length;
  }
  if (longest == 0)
    return {};
  std::vector<RowGroup> parts(2, RowGroup{group.stage});
  for (auto [form, result, site] : llvm::zip_equal(group.forms, group.results, group.sites))
    parts[form.size() > longest].add(form, result, site);
  for (RowGroup &part : parts)
    rankInputs(part, group.inputs);
  return parts;
}

} // namespace quatrain::gazelle
