// What the emulation's tests and the check of a real card both compare with the CPU.
#pragma once

#include "runtime/device/cuda/card.h"
#include "runtime/device/device.h"

namespace quatrain::test {

struct Comparison {
  std::string name;
  std::function<std::string(device::Device device, const ParallelFor &parallelFor)> run;
};

enum class Scale {
  /// Edge sizes, which the emulation and compute-sanitizer can afford.
  Small,
  Large,
};

/// By the name of the image that they run.
std::map<std::string, std::vector<Comparison>> comparisons(Scale scale);

/// With these, small inputs are cut into chunks, streamed, shared between cards, and transformed in many passes.
constexpr cuda::Limits tightLimits{
    .chunk = 16, .pinnedBytes = 1000, .share = 4, .keptBytes = 0, .tileLog = 4, .segmentPieces = 1};

} // namespace quatrain::test
