#include "runtime/vm/lifetimes.h"

#include "runtime/vm/blocks.h"

#include <algorithm>
#include <functional>

namespace quatrain::vm {
namespace {

void extend(Lifetime &lifetime, const Lifetime &more) {
  if (more.first < lifetime.first)
    lifetime.first = more.first, lifetime.start = more.start;
  lifetime.last = std::max(lifetime.last, more.last);
}

class Timeline {
public:
  Timeline(const Program &program, uint32_t entry) : functions(program.functions), calls(entry + 1), active(entry + 1) {
    for (uint32_t index = entry + 1; index-- > 0;)
      if (index == entry || calls[index] > 0)
        forEachInstruction(functions[index].body, [&](const Instruction &nested) {
          if (nested.opcode == Opcode::Call)
            ++calls[nested.index];
        });
    followOnce(functions[entry]);
    // Callers come later in the table, so each function's time is complete when it is reached.
    for (uint32_t index = entry; index-- > 0;)
      if (Lifetime time = active[index]; time.start)
        for (const Instruction &instruction : functions[index].body)
          touch(functions[index], instruction, time);
  }

  std::map<const Buffer *, Lifetime> lifetimes;

private:
  void followOnce(const Function &function) {
    for (const Instruction &instruction : function.body) {
      Lifetime time{now, now, &instruction};
      ++now;
      if (instruction.opcode != Opcode::Call || calls[instruction.index] > 1) {
        touch(function, instruction, time);
        continue;
      }
      followOnce(functions[instruction.index]);
      time.last = now++;
      for (uint32_t argument : instruction.buffers)
        extend(lifetimes[&function.buffers[argument]], time);
    }
  }

  void touch(const Function &function, const Instruction &instruction, const Lifetime &time) {
    forEachInstruction({&instruction, 1}, [&](const Instruction &nested) {
      for (uint32_t index : nested.buffers)
        extend(lifetimes[&function.buffers[index]], time);
      if (nested.opcode == Opcode::Call)
        extend(active[nested.index], time);
    });
  }

  const std::vector<Function> &functions;
  std::vector<uint64_t> calls;
  /// For each function that is not followed, from its first call to its last.
  std::vector<Lifetime> active;
  uint64_t now = 0;
};

} // namespace

std::map<const Buffer *, Lifetime> lifetimesOf(const Program &program, uint32_t entry) {
  return std::move(Timeline(program, entry).lifetimes);
}

// The largest go first, each into the lowest gap among those that it meets in time.
uint64_t overlay(std::vector<Allocation> &allocations) {
  std::vector<Allocation *> bySize, byOffset;
  for (Allocation &allocation : allocations)
    bySize.push_back(&allocation);
  std::ranges::sort(bySize, std::greater(), [](Allocation *each) { return std::pair(each->size, each); });
  uint64_t total = 0;
  for (Allocation *next : bySize) {
    for (const Allocation *placed : byOffset)
      if (placed->lifetime.overlaps(next->lifetime) && placed->offset < next->offset + next->size)
        next->offset = std::max(next->offset, placed->offset + placed->size);
    byOffset.insert(std::ranges::upper_bound(byOffset, next->offset, {}, &Allocation::offset), next);
    total = std::max(total, next->offset + next->size);
  }
  return total;
}

} // namespace quatrain::vm
