// Ways to give each row a slot, so that its terms lie at the same offsets as those of the other rows.
#pragma once

#include "passes/packing/layout.h"

#include <optional>

namespace quatrain::he {

/// The ciphertexts of the spots are counted from 0.
struct Placement {
  std::vector<Spot> spots;
  uint32_t ciphertexts = 0, stencils = 0;
};

/// Where the rows that read one set of pixels go.
struct Anchor {
  uint32_t stencil = 0;
  /// Negative where the stencil starts in the padding.
  int32_t pixel = 0;
};

/// For each row, with lanes of `plane` slots.
std::vector<Anchor> anchorsOf(const Rows &rows, const Sources &sources, uint32_t plane);

/// A row goes to the pixel where its stencil starts, in the next lane that is free there. With `isApart`, rows of
/// different stencils get different lanes.
std::optional<Placement> placeByStencil(const Rows &rows, const Sources &sources, std::span<const Anchor> anchors,
                                        uint32_t plane, bool isApart);

/// Only rows with the same offsets and constants share a ciphertext, so that no slot needs masking, which costs nearly
/// as much noise as a product. Gives nothing if that takes more than `most` ciphertexts.
std::optional<Placement> placeAlike(const Rows &rows, const Sources &sources, const Scalars &scalars, uint32_t most);

Placement placeAlone(const Rows &rows);

/// Where an ascending list of places in a cycle starts: after its widest gap, or at its first if no gap is wider.
uint32_t startOf(std::span<const uint32_t> places, uint32_t cycle);

} // namespace quatrain::he
