#include "runtime/device/cuda/driver.h"

#include "model/error.h"

#include <dlfcn.h>

namespace quatrain::cuda {
namespace {

[[noreturn]] void refuseOldDriver() {
  throw Unavailable("NVIDIA's driver is too old: the kernels need one for CUDA " + std::to_string(CUDA_VERSION / 1000));
}

template <typename Call> void lookUp(void *library, const char *name, Call &call) {
  call = reinterpret_cast<Call>(dlsym(library, name));
  if (!call)
    refuseOldDriver();
}

} // namespace

Driver::Driver(void *library) {
  // cuda.h defines many names as those of their latest versions, so each is expanded before it is quoted.
#define QUATRAIN_QUOTED(name) #name
#define QUATRAIN_LOOK_UP(call) lookUp(library, QUATRAIN_QUOTED(call), call);
  QUATRAIN_DRIVER_CALLS(QUATRAIN_LOOK_UP)
  int version = 0;
  check(cuDriverGetVersion(&version), "give its driver's version");
  if (version / 1000 < CUDA_VERSION / 1000)
    refuseOldDriver();
  check(cuInit(0), "start");
}

void Driver::check(CUresult status, const char *doing) const {
  if (status == CUDA_SUCCESS)
    return;
  const char *reason = nullptr;
  if (cuGetErrorString(status, &reason) != CUDA_SUCCESS)
    reason = "unknown error";
  throw Unavailable(std::string("the GPU failed to ") + doing + ": " + reason + " (CUDA status " +
                    std::to_string(status) + ")");
}

} // namespace quatrain::cuda
