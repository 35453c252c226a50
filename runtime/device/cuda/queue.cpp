#include "runtime/device/cuda/queue.h"

#include "model/error.h"
#include "runtime/device/cuda/images.h"

#include <algorithm>
#include <utility>

namespace quatrain::cuda {
namespace {

/// A card that has failed goes on failing, so the next call reports it.
void ignoringFailure(const std::function<void()> &work) {
  try {
    work();
  } catch (const Unavailable &) {
  }
}

} // namespace

// The context is pushed and popped, since the process may use CUDA for other things too.
Queue::Turn::Turn(Queue &queue) : queue(queue), lock(queue.mutex) {
  queue.driver.check(queue.driver.cuCtxPushCurrent(queue.context.get()), "select its context");
}

Queue::Turn::~Turn() {
  queue.runReleases();
  CUcontext popped = nullptr;
  queue.driver.cuCtxPopCurrent(&popped);
}

void Queue::releasing(std::function<void()> release) noexcept {
  {
    std::lock_guard lock(releasesMutex);
    releases.push_back(std::move(release));
  }
  if (std::unique_lock lock(mutex, std::try_to_lock); lock)
    ignoringFailure([&] { Turn turn(*this); });
}

void Queue::runReleases() noexcept {
  std::vector<std::function<void()>> due;
  {
    std::lock_guard lock(releasesMutex);
    due.swap(releases);
  }
  for (const std::function<void()> &release : due)
    ignoringFailure(release);
}

Queue::Queue(const Driver &driver, CUdevice device) : driver(driver) {
  CUcontext primary = nullptr;
  driver.check(driver.cuDevicePrimaryCtxRetain(&primary, device), "make a context");
  context.reset(primary, [&driver, device](CUcontext) { driver.cuDevicePrimaryCtxRelease(device); });
  work = makeStream();
}

Stream Queue::makeStream() {
  Turn turn(*this);
  CUstream made = nullptr;
  driver.check(driver.cuStreamCreate(&made, CU_STREAM_NON_BLOCKING), "make a stream");
  return {made, [this](CUstream stream) { releasing([=, this] { driver.cuStreamDestroy(stream); }); }};
}

Mark Queue::markOn(const Stream &stream) {
  Turn turn(*this);
  CUevent made = nullptr;
  driver.check(driver.cuEventCreate(&made, isTiming ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING), "make an event");
  Mark mark(made, [this](CUevent event) { releasing([=, this] { driver.cuEventDestroy(event); }); });
  driver.check(driver.cuEventRecord(made, stream.get()), "record an event");
  return mark;
}

CUfunction Queue::function(const std::string &image, const char *kernel) {
  CUfunction &found = functions[image + kernel];
  if (found)
    return found;
  std::shared_ptr<CUmod_st> &module = modules[image];
  if (!module) {
    CUmodule loaded = nullptr;
    driver.check(driver.cuModuleLoadData(&loaded, std::ranges::find(images(), image, &Image::name)->fatbin),
                 "load its kernels");
    module.reset(loaded, [this](CUmodule unused) { releasing([=, this] { driver.cuModuleUnload(unused); }); });
  }
  driver.check(driver.cuModuleGetFunction(&found, module.get(), kernel), "find a kernel");
  return found;
}

void Queue::start(const char *image, const char *kernel, size_t blocks, unsigned threads, size_t sharedBytes,
                  void *job) {
  if (blocks == 0)
    return;
  if (blocks > INT32_MAX)
    throw Unavailable("the job is too large for one grid of the GPU");
  Turn turn(*this);
  CUfunction found = function(image, kernel);
  Mark before = isTiming ? mark() : nullptr;
  driver.check(driver.cuLaunchKernel(found, blocks, 1, 1, threads, 1, 1, sharedBytes, work.get(), &job, nullptr),
               "start a kernel");
  if (isTiming)
    timed.push_back({kernel, before, mark()});
}

void Queue::clear(void *onCard, size_t bytes) {
  Turn turn(*this);
  if (bytes > 0)
    driver.check(driver.cuMemsetD8Async(addressOf(onCard), 0, bytes, work.get()), "clear memory");
}

void Queue::send(void *onCard, const void *onHost, size_t bytes) {
  Turn turn(*this);
  if (bytes > 0)
    driver.check(driver.cuMemcpyHtoDAsync(addressOf(onCard), onHost, bytes, work.get()), "take a copy");
}

void Queue::copyFrom(Queue &other, void *here, const void *there, size_t bytes) {
  Turn turn(*this);
  driver.check(driver.cuMemcpyPeerAsync(addressOf(here), context.get(), addressOf(there), other.context.get(), bytes,
                                        work.get()),
               "copy from another card");
}

void Queue::finish() {
  Turn turn(*this);
  driver.check(driver.cuStreamSynchronize(work.get()), "finish its work");
}

void Queue::startTiming() {
  Turn turn(*this);
  isTiming = true;
}

std::map<std::string, double> Queue::endTiming() {
  Turn turn(*this);
  finish();
  isTiming = false;
  std::map<std::string, double> seconds;
  for (const Timed &each : std::exchange(timed, {})) {
    float milliseconds = 0;
    driver.check(driver.cuEventElapsedTime(&milliseconds, each.start.get(), each.end.get()), "time a kernel");
    seconds[each.kernel] += milliseconds / 1e3;
  }
  return seconds;
}

} // namespace quatrain::cuda
