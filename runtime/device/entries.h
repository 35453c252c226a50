// Reads the entries of a key's matrices, which nothing has checked.
#pragma once

#include "model/error.h"
#include "runtime/device/proof_kernels.h"

#include <cstring>

namespace quatrain::device {

template <typename Fr> constexpr size_t entryBytes = sizeof(CoefficientPlace) + sizeof(Fr);

/// Throws `Refused`.
template <typename Fr> CoefficientPlace readEntry(const char *entry, uint32_t wires, uint32_t domain, Fr &coefficient) {
  CoefficientPlace place;
  std::memcpy(&place, entry, sizeof(place));
  std::memcpy(&coefficient, entry + sizeof(place), sizeof(Fr));
  if (place.matrix >= 2 || place.row >= domain || place.wire >= wires)
    throw Refused("the `.zkey` file is malformed: a coefficient is for a matrix, a row or a wire that does not exist");
  if (!coefficient.isReduced())
    throw Refused("the `.zkey` file is malformed: a coefficient is not below the prime");
  return place;
}

} // namespace quatrain::device
