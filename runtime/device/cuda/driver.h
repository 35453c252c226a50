// The calls that we make of NVIDIA's driver. They are looked up at run time, so that nothing links against it.
#pragma once

#include <cuda.h>

// clang-format off
#define QUATRAIN_DRIVER_CALLS(each)                                                                                    \
  each(cuInit) each(cuDriverGetVersion) each(cuGetErrorString)                                                         \
  each(cuDeviceGetCount) each(cuDeviceGet) each(cuDeviceGetName) each(cuDeviceGetAttribute) each(cuDeviceTotalMem)     \
  each(cuDevicePrimaryCtxRetain) each(cuDevicePrimaryCtxRelease) each(cuCtxPushCurrent) each(cuCtxPopCurrent)          \
  each(cuMemGetInfo) each(cuMemAlloc) each(cuMemFree) each(cuMemAllocHost) each(cuMemFreeHost)                         \
  each(cuMemcpyHtoDAsync) each(cuMemcpyDtoHAsync) each(cuMemcpyPeerAsync) each(cuMemsetD8Async)                        \
  each(cuStreamCreate) each(cuStreamDestroy) each(cuStreamSynchronize) each(cuStreamWaitEvent)                         \
  each(cuEventCreate) each(cuEventDestroy) each(cuEventRecord) each(cuEventSynchronize) each(cuEventElapsedTime)       \
  each(cuModuleLoadData) each(cuModuleUnload) each(cuModuleGetFunction) each(cuLaunchKernel)
// clang-format on

namespace quatrain::cuda {

struct Driver {
  /// `library` is a handle of `dlopen`. Starts the driver, or throws `Unavailable` with the reason.
  explicit Driver(void *library);

  /// Throws `Unavailable` unless the status is success. `doing` completes "the GPU failed to".
  void check(CUresult status, const char *doing) const;

#define QUATRAIN_MEMBER(call) decltype(&::call) call;
  QUATRAIN_DRIVER_CALLS(QUATRAIN_MEMBER)
#undef QUATRAIN_MEMBER
};

} // namespace quatrain::cuda
