// Rings as a family of kernels, for `device::Device`.
#pragma once

#include "runtime/crypto/lattice/ring.h"

namespace quatrain::lattice {

class RingKernels {
public:
  virtual ~RingKernels() = default;
  static const RingKernels &onCpu();

  virtual std::unique_ptr<Ring> ring(uint32_t degree, std::span<const uint64_t> primes) const = 0;
};

inline const RingKernels &RingKernels::onCpu() {
  static const struct : RingKernels {
    std::unique_ptr<Ring> ring(uint32_t degree, std::span<const uint64_t> primes) const override {
      return makeCpuRing(degree, primes);
    }
  } kernels{};
  return kernels;
}

} // namespace quatrain::lattice
