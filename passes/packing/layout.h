// Where numbers lie in ciphertexts, and the layouts that a client may give its inputs.
//
// A ciphertext is cut into lanes of `plane` slots. Numbers that are treated alike, such as the pixels of one channel or
// one column of a batch, share a lane, each at its pixel. With a plane of 1, every number has a lane to itself.
#pragma once

#include "model/he/parameters.h"
#include "model/he/slots.h"
#include "passes/packing/linear_forms.h"

namespace quatrain::he {

struct Spot {
  uint32_t ciphertext = 0, slot = 0;
};

/// The atoms that have been packed or computed so far.
struct Sources {
  explicit Sources(uint32_t degree) : slots(degree) {}

  /// The rotation that brings a copy of the atom to `slot`.
  uint32_t offsetTo(Spot atom, uint32_t slot) const {
    uint32_t offset = slots.subtract(atom.slot, slot), copies = replicas[atom.ciphertext];
    return slots.add(offset, -(offset & copies & ~slots.columns) & copies & ~slots.columns) & ~copies;
  }

  Slots slots;
  /// The plane of the inputs.
  uint32_t plane = 1;
  std::vector<Spot> spots;
  /// For each ciphertext, a stretch of bits of the slot's number. An atom's spot has none of them set, and setting any
  /// gives another copy.
  std::vector<uint32_t> replicas;
};

/// The numbers that one step of a schedule computes side by side. A product has two forms to a row, which must come
/// out in the same slot of two ciphertexts.
struct Rows {
  uint32_t sides = 1;
  std::vector<const LinearForm *> forms;
  /// Rows that share a ciphertext cost least if they have the same tag. It may be empty.
  std::vector<uint32_t> tags = {};

  size_t size() const { return forms.size() / sides; }
  std::span<const LinearForm *const> operator[](size_t row) const {
    return std::span(forms).subspan(row * sides, sides);
  }
};

/// Numbers the ways in which shared terms lie in the sources. Those of one number are the same but for a rotation, as
/// the windows of a convolution are away from the borders, so whatever holds for one of them holds for all.
class Footprints {
public:
  explicit Footprints(const Sources &sources) : sources(sources) {}

  /// Rows with one key have the same terms at the same offsets from their slots, but for their shifts.
  std::pair<uint32_t, uint32_t> keyOf(const SharedTerms &shared, uint32_t slot);

private:
  const Sources &sources;
  llvm::DenseMap<const SharedTerms *, uint32_t> known;
  std::map<std::vector<std::array<uint32_t, 3>>, uint32_t> numbers;
};

/// For each input in order, its channel and its place within it.
using Channels = std::vector<std::pair<uint32_t, uint32_t>>;

/// Inputs that one of the server's weights multiplies are of one channel. That finds the channels of a convolution, the
/// phases of a strided one and the columns of a matrix product, however the source indexes them.
Channels channelsByWeight(std::span<const uint32_t> inputs, std::span<const LinearForm *const> forms,
                          const Scalars &scalars);
/// Each array starts a channel, and another after every `size` elements.
Channels channelsBySize(std::span<const size_t> arrays, size_t size);

/// Spare lanes are filled with copies if `isRepeated`, side by side, so that one rotation serves several diagonals.
Sources packInputs(uint32_t degree, std::span<const uint32_t> inputs, const Channels &channels, bool isRepeated);

} // namespace quatrain::he
