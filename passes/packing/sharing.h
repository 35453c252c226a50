// A `gazelle` trace as work on additive shares: what each party does alone, and the rows that need encryption.
#pragma once

#include "model/payloads/gazelle.h"
#include "passes/poly/linear_forms.h"

#include <llvm/ADT/DenseSet.h>
#include <unordered_map>

namespace quatrain::gazelle {

/// Rows of one stage that are packed together.
struct RowGroup {
  uint32_t stage, site;
  /// The recipe's values, in order. The atoms of `forms` are indices into them.
  std::vector<he::Scalar> inputs;
  std::vector<he::LinearForm> forms;
  std::vector<he::Scalar> results;
  /// Whether the server has a share of any input.
  bool isShared;
};

/// An atom is one of the recipe's values.
class Sharing final : private he::Atoms {
public:
  /// Also gives each of the recipe's `Given` steps its stage.
  explicit Sharing(he::Trace &trace);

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
  void addGroup(std::span<const uint32_t> members);

  he::Scalars &scalars;
  std::vector<Row> rows;
  std::unordered_multimap<size_t, size_t> rowsByHash;
  llvm::DenseSet<he::Scalar> clientsAlone;
};

} // namespace quatrain::gazelle
