// A `gazelle` trace as work on additive shares: what each party does alone, and the rows that need encryption.
#pragma once

#include "model/payloads/gazelle.h"
#include "passes/packing/linear_forms.h"

#include <llvm/ADT/DenseSet.h>
#include <unordered_map>

namespace quatrain::gazelle {

/// Rows of one stage that are packed together.
struct RowGroup {
  uint32_t stage;
  /// The recipe's values, in order. The atoms of `forms` are indices into them.
  std::vector<he::Scalar> inputs = {};
  /// These three have an entry for each row.
  std::vector<he::LinearForm> forms = {};
  std::vector<he::Scalar> results = {};
  std::vector<uint32_t> sites = {};
  /// Whether the server has a share of any input.
  bool isShared = false;

  void add(he::LinearForm form, he::Scalar result, uint32_t site) {
    forms.push_back(std::move(form));
    results.push_back(result);
    sites.push_back(site);
  }
};

/// An atom is one of the recipe's values.
class Sharing final : private he::Atoms {
public:
  /// Also gives each of the recipe's `Given` steps its stage.
  explicit Sharing(he::Trace &trace);

  /// The short rows and the long ones, or nothing unless each long one has many times the terms of any short one.
  std::vector<RowGroup> splitByLength(const RowGroup &group);

  /// In the order of their stages.
  std::vector<RowGroup> groups;
  std::vector<Round> rounds;
  /// Where each round's first value is taken.
  std::vector<uint32_t> roundSites;
  uint32_t stageCount = 1;

private:
  struct Row {
    he::LinearForm form;
    he::Scalar result;
    uint32_t site, stage = 0;
  };

  uint32_t input(he::Scalar value) override { return value; }
  uint32_t sum(he::LinearForm form, uint32_t site) override;
  he::LinearForm product(he::LinearForm left, he::LinearForm right, uint32_t site) override;
  uint32_t lookup(he::LinearForm, uint32_t, uint32_t) override { throw std::logic_error("a circuit does the lookups"); }

  /// For each value, the greatest mark among those that it is computed from, or `ofGiven` of that for a `Given` one.
  template <typename Mark, typename OfGiven> std::vector<Mark> propagate(OfGiven ofGiven) const;
  void formRounds(const he::Trace &trace, std::span<const he::Scalar> demanded);
  void formGroups();
  /// Sets the inputs, and makes the atoms indices into them. Until then they index `values`, or with none are values.
  void rankInputs(RowGroup &group, std::span<const he::Scalar> values);

  he::Scalars &scalars;
  std::vector<Row> rows;
  std::unordered_multimap<size_t, size_t> rowsByHash;
  llvm::DenseSet<he::Scalar> clientsAlone;
};

} // namespace quatrain::gazelle
