#include "runtime/crypto/lattice/ring.h"

namespace quatrain::lattice {

void Ring::GiveBack::operator()(uint64_t *row) const {
  std::lock_guard lock(ring->poolMutex);
  ring->spareRows.push_back(row);
}

Row Ring::allocate() const {
  constexpr size_t slabWords = size_t{1} << 18;
  std::lock_guard lock(poolMutex);
  if (spareRows.empty()) {
    uint64_t *slab = allocateWords(slabWords);
    for (size_t end = slabWords; end > 0; end -= degree)
      spareRows.push_back(slab + end - degree);
  }
  Row row(spareRows.back(), {this});
  spareRows.pop_back();
  return row;
}

} // namespace quatrain::lattice
