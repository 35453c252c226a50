#include "model/encoding.h"
#include "model/watch.h"
#include "runtime/vm/verifier.h"

#include <algorithm>

namespace quatrain::vm {
namespace {

/// A set of the roles that a slot can play. A slot of zeros plays both, and one never written plays neither.
enum Roles : uint8_t { Unwritten = 0, Wire = 1, Known = 2, Zero = Wire | Known };

Roles freeGateResult(GateKind kind, Roles left, Roles right) {
  if (left == Unwritten || right == Unwritten)
    refuseMalformed("a gate reads a slot that nothing has written");
  if (kind == GateKind::Xor) {
    if ((left & right) == 0)
      refuseMalformed("an XOR gate joins a wire with a known bit");
    return static_cast<Roles>(left & right);
  }
  if (left == Wire && right == Wire)
    refuseMalformed("a mask gate joins two wires");
  if (left == Zero || right == Zero)
    return Zero;
  return left == Known ? right : left;
}

void followAndRun(std::span<const Gate> gates, std::vector<Roles> &slots) {
  auto readsWires = [&](const Gate &gate) { return (slots[gate.left] & slots[gate.right] & Wire) != 0; };
  if (!std::ranges::all_of(gates, readsWires))
    refuseMalformed("an AND gate reads a slot that holds no wire");
  // With the run's results struck out, a gate that depends on one of them no longer reads two wires.
  for (const Gate &gate : gates)
    slots[gate.out] = Unwritten;
  if (!std::ranges::all_of(gates, readsWires))
    refuseMalformed("the gates of an AND run are not independent");
  for (const Gate &gate : gates)
    if (std::exchange(slots[gate.out], Wire) == Wire)
      refuseMalformed("two gates of an AND run write one slot");
}

} // namespace

void verifyKernelShape(const Kernel &kernel) {
  if (kernel.slotCount > maxSlots || kernel.slotCount < uint64_t{firstInputSlot} + kernel.inputCount)
    refuseMalformed("a kernel has too many slots, or too few for its inputs");
  uint64_t covered = 0;
  for (GateRun run : kernel.runs)
    covered += run.count;
  if (covered != kernel.gates.size())
    refuseMalformed("a kernel's runs do not cover its gates");
  for (const Gate &gate : kernel.gates)
    if (std::max({gate.left, gate.right, gate.out}) >= kernel.slotCount || gate.out < firstInputSlot)
      refuseMalformed("a gate names a slot that does not exist, or overwrites a constant");
  for (uint32_t slot : kernel.outputs)
    if (slot >= kernel.slotCount)
      refuseMalformed("a kernel's output names a slot that does not exist");
}

void verifyKernelFlow(const Kernel &kernel, std::span<const InputSpan> inputs) {
  uint64_t inputCount = 0;
  for (InputSpan span : inputs)
    inputCount += span.count;
  if (inputCount != kernel.inputCount)
    refuseMalformed("a kernel is given the wrong number of input bits");

  // A few bytes can ask for `maxSlots`, any number of times.
  Watch::checkpoint();
  std::vector<Roles> slots{Zero, Wire, Known};
  for (InputSpan span : inputs)
    slots.insert(slots.end(), span.count, span.storage == Storage::Wired ? Wire : Known);
  slots.resize(kernel.slotCount, Unwritten);

  std::span<const Gate> rest = kernel.gates;
  for (GateRun run : kernel.runs) {
    std::span<const Gate> gates = std::exchange(rest, rest.subspan(run.count)).first(run.count);
    if (run.kind == GateKind::And)
      followAndRun(gates, slots);
    else
      for (const Gate &gate : gates)
        slots[gate.out] = freeGateResult(run.kind, slots[gate.left], slots[gate.right]);
  }
  for (uint32_t slot : kernel.outputs)
    if ((slots[slot] & Wire) == 0)
      refuseMalformed("a kernel's output holds no wire");
}

} // namespace quatrain::vm
