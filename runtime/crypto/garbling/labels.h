// Labels on their way between the VM's registers and a kernel's slots.
#pragma once

#include "runtime/core/block.h"
#include "runtime/vm/bits.h"
#include "runtime/vm/domain.h"

#include <cstring>

namespace quatrain::garbling {

inline void loadOperands(std::span<const vm::Value> operands, Block *slots) {
  Block *slot = slots + vm::firstInputSlot;
  for (vm::Value operand : operands) {
    if (operand.storage == vm::Storage::Wired)
      std::memcpy(slot, operand.data, operand.bits * sizeof(Block));
    else
      for (uint32_t bit = 0; bit < operand.bits; ++bit)
        slot[bit] = spread(vm::bitAt(static_cast<const uint64_t *>(operand.data), bit));
    slot += operand.bits;
  }
}

inline void storeResults(const vm::Kernel &kernel, const Block *slots, std::span<const vm::Value> results) {
  const uint32_t *source = kernel.outputs.data();
  for (vm::Value result : results)
    for (Block &label : std::span(static_cast<Block *>(result.data), result.bits))
      label = slots[*source++];
}

} // namespace quatrain::garbling
