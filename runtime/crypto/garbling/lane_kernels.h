// Lanes as a family of kernels, for `device::Device`.
#pragma once

#include "runtime/crypto/garbling/lanes.h"

namespace quatrain::garbling {

class LaneKernels {
public:
  virtual ~LaneKernels() = default;
  static const LaneKernels &onCpu();

  /// The kernels have passed the verifier.
  virtual std::unique_ptr<LaneDevice> prepare(std::span<const vm::Kernel> kernels) const = 0;
};

} // namespace quatrain::garbling
