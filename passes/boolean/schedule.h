// Orders a netlist's gates for a pipelined block cipher, and gives each a slot.
#pragma once

#include "passes/boolean/netlist.h"

namespace quatrain::boolean {

/// The contents of a `boolean.kernel`.
struct Schedule {
  int32_t slotCount = 0;
  std::vector<Gate> gates;
  std::vector<int32_t> runs, outputs;
  /// The origin of each AND gate.
  std::vector<uint32_t> andOrigins;
};

/// Only the gates that the `outputs` nodes need are kept.
Schedule schedule(const Netlist &netlist, llvm::ArrayRef<uint32_t> outputs);

} // namespace quatrain::boolean
