#include "runtime/crypto/garbling/lanes.h"

#include "runtime/crypto/garbling/circuit.h"

namespace quatrain::garbling {
namespace {

class CpuLanes final : public Lanes {
public:
  CpuLanes(std::span<const Circuit> circuits, Engine::RunGroup runGroup, std::span<const Block> seeds)
      : circuits(circuits), runGroup(runGroup), groups(seeds.size() / groupLanes) {
    for (size_t lane = 0; lane < seeds.size(); ++lane)
      groups[lane / groupLanes].keys[lane % groupLanes].seed = seeds[lane];
  }

  void apply(uint32_t kernel, Block *slots, TableStream &tables) override {
    for (const Piece &piece : circuits[kernel].pieces()) {
      TableStream::Window window = tables.next(piece.andCount);
      for (size_t group = 0; group < groups.size(); ++group)
        runGroup(groups[group], piece, slots + group * groupLanes, groups.size() * groupLanes,
                 window.tables + group * window.groupStride);
    }
  }
  Block faults(size_t lane) override { return groups[lane / groupLanes].faults[lane % groupLanes]; }

private:
  std::span<const Circuit> circuits;
  Engine::RunGroup runGroup;
  std::vector<LaneGroup> groups;
};

class Cpu final : public LaneDevice {
public:
  Cpu(std::span<const vm::Kernel> kernels, const Engine &engine)
      : circuits(kernels.begin(), kernels.end()), engine(engine) {}

  uint32_t groupsAtOnce() const override { return 1; }
  std::unique_ptr<Lanes> start(LaneTask task, std::span<const Block> seeds) const override {
    return std::make_unique<CpuLanes>(circuits, engine.runGroup[static_cast<int>(task)], seeds);
  }

private:
  std::vector<Circuit> circuits;
  const Engine &engine;
};

} // namespace

std::unique_ptr<LaneDevice> cpuLanes(std::span<const vm::Kernel> kernels, const Engine &engine) {
  return std::make_unique<Cpu>(kernels, engine);
}

} // namespace quatrain::garbling
