#include "runtime/device/cuda/levels.h"

#include <algorithm>
#include <numeric>

namespace quatrain::cuda {
namespace {

class SegmentBuilder {
public:
  SegmentBuilder(Levels &levels, const vm::Kernel &kernel)
      : result(levels), kernel(kernel), firstOwn(levels.wires), wireOf(kernel.slotCount) {
    std::iota(wireOf.begin(), wireOf.end(), 0);
  }

  void add(vm::GateKind kind, vm::Gate gate) {
    bool isAnd = kind == vm::GateKind::And;
    uint32_t left = wireOf[gate.left], right = wireOf[gate.right], out = firstOwn + gates.size();
    // A level with an AND gate is slow, so those of one depth wait for each other, and for the free gates before them.
    Place place = std::max(placeOf(left), placeOf(right));
    place = isAnd ? Place{place.first + 1, 0} : Place{place.first, place.second + 1};
    gates.push_back({{left, right, out, isAnd ? ands++ : kind == vm::GateKind::Xor ? xorRole : maskRole}, place});
    if (wireOf[gate.out] == gate.out)
      written.push_back(gate.out);
    wireOf[gate.out] = out;
  }

  /// A last level copies the outputs to their places, or else each slot's latest wire to the slot.
  void close(bool isLast) {
    result.wires = std::max<size_t>(result.wires, firstOwn + gates.size());
    auto copy = [&](uint32_t from, uint32_t to) {
      gates.push_back({{from, vm::zeroSlot, to, xorRole}, {UINT32_MAX, 0}});
    };
    for (size_t output = 0; isLast && output < kernel.outputs.size(); ++output)
      copy(wireOf[kernel.outputs[output]], result.firstOutput + output);
    for (uint32_t slot : written) {
      if (!isLast)
        copy(wireOf[slot], slot);
      wireOf[slot] = slot;
    }
    std::ranges::sort(gates, {}, [](const Placed &each) { return std::pair(each.place, each.gate.out); });
    uint32_t firstLevel = result.starts.size() - 1;
    for (size_t index = 0; index < gates.size(); ++index) {
      result.gates.push_back(gates[index].gate);
      if (index + 1 == gates.size() || gates[index + 1].place != gates[index].place)
        result.starts.push_back(result.gates.size());
    }
    result.segments.push_back({firstLevel, uint32_t(result.starts.size() - 1 - firstLevel), ands});
    gates.clear();
    written.clear();
    ands = 0;
  }

  uint32_t ands = 0;

private:
  /// The AND gates on the longest path to a gate, and the free gates since the last of them.
  using Place = std::pair<uint32_t, uint32_t>;
  struct Placed {
    LevelGate gate;
    Place place;
  };

  Place placeOf(uint32_t wire) const { return wire < firstOwn ? Place{} : gates[wire - firstOwn].place; }

  Levels &result;
  const vm::Kernel &kernel;
  uint32_t firstOwn;
  std::vector<uint32_t> wireOf, written;
  std::vector<Placed> gates;
};

} // namespace

Levels::Levels(const vm::Kernel &kernel, uint32_t segmentAnds)
    : firstOutput(kernel.slotCount), wires(firstOutput + kernel.outputs.size()) {
  SegmentBuilder builder(*this, kernel);
  const vm::Gate *gate = kernel.gates.data();
  for (auto [kind, count] : kernel.runs)
    for (const vm::Gate *end = gate + count; gate != end; ++gate) {
      if (kind == vm::GateKind::And && builder.ands == segmentAnds)
        builder.close(false);
      builder.add(kind, *gate);
    }
  builder.close(true);
}

} // namespace quatrain::cuda
