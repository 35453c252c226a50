// What decides whether the copies of a circuit run on the CPU or on a GPU.
#pragma once

#include "model/vm/kernel.h"
#include "runtime/device/device.h"

#include <span>

namespace quatrain::kss {

/// `runs` says how often one copy runs each of the kernels.
device::Job jobOf(std::span<const vm::Kernel> kernels, std::span<const uint64_t> runs, uint64_t copies);

} // namespace quatrain::kss
