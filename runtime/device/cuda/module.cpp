// The module's one export.
#include "model/error.h"
#include "runtime/device/cuda/machine.h"

#include <dlfcn.h>

extern "C" [[gnu::visibility("default")]] quatrain::device::Cards *quatrainOpenCards(std::string &reason) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library) {
    reason = std::string("NVIDIA's driver is not installed: ") + dlerror();
    return nullptr;
  }
  try {
    auto machine = std::make_unique<quatrain::cuda::Machine>(library);
    machine->testOneFamily();
    // It is never destroyed, since the driver may shut down before this module does.
    return machine.release();
  } catch (const quatrain::Unavailable &error) {
    reason = error.what();
    return nullptr;
  }
}
