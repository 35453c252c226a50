#include "runtime/crypto/garbling/lane_kernels.h"

namespace quatrain::garbling {

const LaneKernels &LaneKernels::onCpu() {
  static const struct : LaneKernels {
    std::unique_ptr<LaneDevice> prepare(std::span<const vm::Kernel> kernels) const override {
      return cpuLanes(kernels);
    }
  } family{};
  return family;
}

} // namespace quatrain::garbling
