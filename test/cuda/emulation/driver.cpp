#include "test/cuda/emulation/driver.h"

#include "runtime/device/cuda/images.h"
#include "test/cuda/emulation/grid.h"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <deque>
#include <dlfcn.h>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <sys/mman.h>
#include <utility>

using namespace quatrain::emulation;

/// A card's memory is a range of addresses that is never reused, and is open only while the card runs.
struct CUctx_st {
  static constexpr size_t addresses = size_t{1} << 33, spacing = 256;

  explicit CUctx_st(size_t number) : number(number) {}
  ~CUctx_st() {
    ASAN_UNPOISON_MEMORY_REGION(start, used);
    munmap(start, addresses);
  }
  void open(bool isOpen) const { mprotect(start, used, isOpen ? PROT_READ | PROT_WRITE : PROT_NONE); }

  size_t number, used = 0;
  std::byte *start =
      static_cast<std::byte *>(mmap(nullptr, addresses, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  std::map<CUdeviceptr, size_t> allocations;
};

struct CUstream_st {
  CUcontext context;
  std::deque<std::function<void()>> pending;
  uint64_t done = 0;

  void runUpTo(uint64_t count) {
    for (; done < count; ++done, pending.pop_front())
      pending.front()();
  }
  uint64_t queued() const { return done + pending.size(); }
};

struct CUevent_st {
  CUstream stream;
  uint64_t position;
  std::shared_ptr<std::chrono::steady_clock::time_point> time;
};

namespace {

std::mutex mutex;
Hardware hardware;
Counts counted;
std::deque<CUctx_st> cards;
std::list<CUstream_st> streams;
std::map<const void *, std::vector<std::byte>> pinned;
thread_local std::vector<CUcontext> contexts;

void require(bool holds, std::string_view fault) {
  if (!holds)
    fail(fault);
}

CUcontext current() {
  require(!contexts.empty(), "a call needs a context, and this thread has none");
  return contexts.back();
}

template <typename Work> CUresult call(Work work) {
  std::lock_guard lock(mutex);
  if (counted.calls++ >= hardware.soundCalls)
    return CUDA_ERROR_UNKNOWN;
  if constexpr (std::is_void_v<decltype(work())>)
    return work(), CUDA_SUCCESS;
  else
    return work();
}

CUresult enqueue(CUstream stream, std::function<void()> work, CUcontext other = nullptr) {
  require(stream->context == current(), "a stream is used in another context");
  stream->pending.emplace_back([work = std::move(work), own = stream->context, other] {
    cardStart = own->start;
    cardEnd = own->start + own->used;
    for (bool isOpen : {true, false}) {
      for (CUcontext card : {own, other ? other : own})
        card->open(isOpen);
      if (isOpen)
        work();
    }
  });
  return CUDA_SUCCESS;
}

void *onCard(CUcontext card, CUdeviceptr address, size_t bytes) {
  auto after = card->allocations.upper_bound(address);
  require(after != card->allocations.begin() && address + bytes <= std::prev(after)->first + std::prev(after)->second,
          "a copy is outside the card's allocations");
  return reinterpret_cast<void *>(address);
}

bool isPinned(const void *address) {
  return std::ranges::any_of(
      pinned, [&](const auto &range) { return address >= range.first && address <= &range.second.back(); });
}

} // namespace

void *quatrain::emulation::install(const Hardware &wanted) {
  hardware = wanted;
  counted = {0, 0, 0, std::vector<uint64_t>(wanted.cards), std::vector<uint64_t>(wanted.cards)};
  streams.clear();
  cards.clear();
  pinned.clear();
  for (size_t number = 0; number < wanted.cards; ++number)
    cards.emplace_back(number);
  return dlopen(nullptr, RTLD_NOW);
}

const Counts &quatrain::emulation::counts() { return counted; }

CUresult cuInit(unsigned) {
  return call([] { return cards.empty() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS; });
}
CUresult cuDriverGetVersion(int *version) {
  return call([&] { *version = hardware.version; });
}
CUresult cuGetErrorString(CUresult status, const char **text) {
  *text = status == CUDA_ERROR_NO_DEVICE ? "no device" : "an emulated failure";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
  return call([&] { *count = cards.size(); });
}
CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  return call([&] { *device = ordinal; });
}
CUresult cuDeviceGetName(char *name, int size, CUdevice) {
  return call([&] { std::strncpy(name, "emulation", size); });
}
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice) {
  bool isMajor = which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
  return call([&] { *value = isMajor ? hardware.capability / 10 : hardware.capability % 10; });
}
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice) {
  return call([&] { *bytes = hardware.memory; });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  return call([&] { *context = &cards.at(device); });
}
CUresult cuDevicePrimaryCtxRelease(CUdevice) {
  return call([] {});
}
CUresult cuCtxPushCurrent(CUcontext context) { return contexts.push_back(context), CUDA_SUCCESS; }
CUresult cuCtxPopCurrent(CUcontext *context) { return *context = current(), contexts.pop_back(), CUDA_SUCCESS; }

CUresult cuMemGetInfo(size_t *free, size_t *total) {
  return call([&] { *free = (*total = hardware.memory) - counted.allocatedBytes[current()->number]; });
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  return call([&] {
    CUctx_st &card = *current();
    require(bytes > 0, "an allocation is empty");
    if (counted.allocatedBytes[card.number] + bytes > hardware.memory)
      return CUDA_ERROR_OUT_OF_MEMORY;
    counted.allocatedBytes[card.number] += bytes;
    std::byte *start = card.start + card.used;
    card.used += (bytes / card.spacing + 2) * card.spacing;
    card.open(true);
    std::memset(start, 0xa5, bytes);
    card.open(false);
    ASAN_POISON_MEMORY_REGION(start + bytes, card.start + card.used - start - bytes);
    card.allocations[ *address = reinterpret_cast<CUdeviceptr>(start)] = bytes;
    return CUDA_SUCCESS;
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return call([&] {
    CUctx_st &card = *current();
    auto allocation = card.allocations.extract(address);
    require(!allocation.empty(), "what is freed was not allocated");
    counted.allocatedBytes[card.number] -= allocation.mapped();
    card.open(true);
    auto *start = reinterpret_cast<const char *>(address);
    require(std::string_view(start, allocation.mapped()).find_first_not_of('\0') == std::string_view::npos,
            "memory is freed without being wiped");
    card.open(false);
    ASAN_POISON_MEMORY_REGION(start, allocation.mapped());
  });
}

CUresult cuMemAllocHost(void **memory, size_t bytes) {
  return call([&] {
    std::vector<std::byte> zeros(bytes);
    *memory = zeros.data();
    pinned[*memory] = std::move(zeros);
  });
}

CUresult cuMemFreeHost(void *memory) {
  return call([&] {
    require(std::ranges::all_of(pinned.at(memory), [](std::byte each) { return each == std::byte{0}; }),
            "pinned memory is freed without being wiped");
    pinned.erase(memory);
  });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
  return call([&] {
    counted.uploadedBytes += bytes;
    void *target = onCard(current(), to, bytes);
    if (isPinned(from))
      return enqueue(stream, [=] { std::memcpy(target, from, bytes); });
    return enqueue(stream, [=, copy = std::string(static_cast<const char *>(from), bytes)] {
      std::memcpy(target, copy.data(), bytes);
    });
  });
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return call([&] {
    counted.downloadedBytes += bytes;
    require(isPinned(to), "a download's target is not pinned");
    return enqueue(stream, [=, source = onCard(current(), from, bytes)] { std::memcpy(to, source, bytes); });
  });
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext here, CUdeviceptr from, CUcontext there, size_t bytes,
                           CUstream stream) {
  return call([&] {
    void *target = onCard(here, to, bytes), *source = onCard(there, from, bytes);
    return enqueue(stream, [=] { std::memcpy(target, source, bytes); }, there);
  });
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream) {
  return call([&] {
    return enqueue(stream, [=, target = onCard(current(), to, bytes)] { std::memset(target, value, bytes); });
  });
}

CUresult cuStreamCreate(CUstream *stream, unsigned) {
  return call([&] { *stream = &streams.emplace_back(CUstream_st{current(), {}}); });
}
CUresult cuStreamDestroy(CUstream) {
  return call([] {});
}
CUresult cuStreamSynchronize(CUstream stream) {
  return call([&] { stream->runUpTo(stream->queued()); });
}
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
  return call([&] { stream->pending.emplace_back([awaited = *event] { awaited.stream->runUpTo(awaited.position); }); });
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  return call([&] {
    *event = new CUevent_st{};
    if (flags != CU_EVENT_DISABLE_TIMING)
      (*event)->time = std::make_shared<std::chrono::steady_clock::time_point>();
  });
}
CUresult cuEventDestroy(CUevent event) { return delete event, CUDA_SUCCESS; }
CUresult cuEventRecord(CUevent event, CUstream stream) {
  return call([&] {
    if (event->time)
      stream->pending.emplace_back([time = event->time] { *time = std::chrono::steady_clock::now(); });
    event->stream = stream;
    event->position = stream->queued();
  });
}
CUresult cuEventSynchronize(CUevent event) {
  return call([&] { event->stream->runUpTo(event->position); });
}
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
  return call([&] {
    require(start->time && end->time && end->stream->done >= end->position, "an event has no time");
    *milliseconds = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
  });
}

CUresult cuModuleLoadData(CUmodule *module, const void *fatbin) {
  return call([&] {
    const auto &image = *std::ranges::find(quatrain::cuda::images(), fatbin, &quatrain::cuda::Image::fatbin);
    require(current() && std::memcmp(fatbin, "\x50\xed\x55\xba", 4) == 0, "an image is no fatbin");
    *module = reinterpret_cast<CUmodule>(const_cast<quatrain::cuda::Image *>(&image));
  });
}
CUresult cuModuleUnload(CUmodule) {
  return call([] {});
}
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  return call([&] {
    static const Kernel idle{};
    const Kernel *kernel = findKernel(reinterpret_cast<quatrain::cuda::Image *>(module)->name, name);
    *function = reinterpret_cast<CUfunction>(const_cast<Kernel *>(name == hardware.brokenKernel ? &idle : kernel));
    return kernel ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned rows, unsigned planes, unsigned threads,
                        unsigned height, unsigned depth, unsigned sharedBytes, CUstream stream, void **arguments,
                        void **) {
  return call([&] {
    const Kernel &kernel = *reinterpret_cast<Kernel *>(function);
    if (!kernel.run)
      return CUDA_SUCCESS;
    require(blocks > 0 && blocks <= INT32_MAX && threads == kernel.threads && threads % 32 == 0 && threads <= 1024 &&
                rows * planes * height * depth == 1 && sharedBytes <= 48 << 10 && kernel.jobBytes <= 4096,
            "a launch is beyond a card's limits");
    ++counted.launches[current()->number];
    auto *job = static_cast<const std::byte *>(arguments[0]);
    return enqueue(stream, [=, &kernel, copy = std::vector(job, job + kernel.jobBytes)] {
      runGrid(kernel, blocks, sharedBytes, copy.data());
    });
  });
}
