#include "runtime/mpc/kss/placement.h"

#include "runtime/crypto/garbling/circuit.h"

#include <algorithm>

namespace quatrain::kss {
namespace {

/// The most AND gates on a path through the kernel.
uint32_t andDepth(const vm::Kernel &kernel) {
  std::vector<uint32_t> depths(kernel.slotCount);
  uint32_t deepest = 0;
  const vm::Gate *gate = kernel.gates.data();
  for (auto [kind, count] : kernel.runs)
    for (const vm::Gate *end = gate + count; gate != end; ++gate) {
      depths[gate->out] = std::max(depths[gate->left], depths[gate->right]) + (kind == vm::GateKind::And);
      deepest = std::max(deepest, depths[gate->out]);
    }
  return deepest;
}

} // namespace

device::Job jobOf(std::span<const vm::Kernel> kernels, std::span<const uint64_t> runs, uint64_t copies) {
  // A GPU runs so many copies side by side. It waits at each launch, and after each level of AND gates, however few
  // gates the level has. Tables cross a bus of 25 GB/s. These times, in seconds, are estimates.
  constexpr uint64_t gpuLanes = 128;
  constexpr double perAndOnCpu = 3e-8, perLaunch = 5e-5, perLevel = 6e-6, perTable = garbling::tableSize / 25e9;
  const uint64_t waves = (copies + gpuLanes - 1) / gpuLanes;
  device::Job job;
  uint64_t mostAnds = 0, mostWires = 0;
  for (size_t index = 0; index < kernels.size(); ++index) {
    const vm::Kernel &kernel = kernels[index];
    uint64_t ands = garbling::countGates(kernel, vm::GateKind::And);
    double times = double(runs[index]), tables = times * double(ands) * double(copies);
    job.cpuSeconds += tables * perAndOnCpu;
    job.cardSeconds += tables * perTable + times * double(waves) * (perLaunch + andDepth(kernel) * perLevel);
    mostAnds = std::max(mostAnds, ands);
    mostWires = std::max<uint64_t>(mostWires, kernel.slotCount + kernel.gates.size());
  }
  job.cardBytes = gpuLanes * (mostWires * sizeof(Block) + 2 * mostAnds * garbling::tableSize);
  return job;
}

} // namespace quatrain::kss
