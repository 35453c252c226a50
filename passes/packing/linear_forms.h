// Flattens a trace's sums into linear forms, in which the order and the grouping of the source's loops leave no mark.
#pragma once

#include "passes/packing/expression.h"

#include <deque>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace quatrain::he {

struct Term {
  uint32_t atom;
  Scalar scale;
  auto operator<=>(const Term &) const = default;
};

/// The terms that many rows of a matrix product or convolution have, but for a shift in the numbers of their weights.
struct SharedTerms {
  explicit SharedTerms(std::vector<Term> terms);

  std::vector<Term> terms;
  /// With a shift s, their hash is `hash + s * hashStep`.
  size_t hash = 0, hashStep = 0;
};

/// The terms are in the order of their atoms, and no scale is known to be 0.
struct LinearForm {
  llvm::SmallVector<Term, 2> terms = {};
  Scalar constant = Scalars::zero;
  /// Only a demand's form may have these, in place of `terms`. `shift` is added to each scale, and none is a constant.
  Scalar shift = 0;
  const SharedTerms *shared = nullptr;

  static LinearForm ofAtom(uint32_t atom, Scalar scale = Scalars::one) { return {{{atom, scale}}}; }

  /// The terms, wherever they are, without the shift.
  std::span<const Term> unshifted() const { return shared ? std::span<const Term>(shared->terms) : terms; }
  auto all() const {
    return llvm::map_range(unshifted(), [shift = shift](Term term) { return Term{term.atom, term.scale + shift}; });
  }
  size_t size() const { return unshifted().size(); }
  bool operator==(const LinearForm &other) const {
    return constant == other.constant && llvm::equal(all(), other.all());
  }
};

size_t hashOf(const LinearForm &form);
/// Sorts the terms, and merges those of one atom.
void tidy(LinearForm &form, Scalars &scalars);
LinearForm scaled(LinearForm form, Scalar scale, Scalars &scalars);

/// What stands for everything that is not a sum. Each function is called in the order of the trace.
class Atoms {
public:
  virtual ~Atoms() = default;
  virtual uint32_t input(Scalar value) = 0;
  /// An atom that holds a form's value. It keeps a form that many others use from being multiplied out into each.
  virtual uint32_t sum(LinearForm form, uint32_t site) = 0;
  virtual LinearForm product(LinearForm left, LinearForm right, uint32_t site) = 0;
  virtual uint32_t lookup(LinearForm index, uint32_t table, uint32_t site) = 0;

  /// What the forms' `shared` point to.
  std::deque<SharedTerms> sharedTerms;
};

/// The form of each demand. Throws `Unpackable` if they are too large.
std::vector<LinearForm> flatten(Trace &trace, Atoms &atoms);

} // namespace quatrain::he
