// One card's context, and the stream on which all of its kernels run in order.
#pragma once

#include "runtime/device/cuda/driver.h"

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace quatrain::cuda {

/// A point in a stream.
using Mark = std::shared_ptr<CUevent_st>;
using Stream = std::shared_ptr<CUstream_st>;

inline CUdeviceptr addressOf(const void *onCard) { return reinterpret_cast<CUdeviceptr>(onCard); }

/// Threads may share it. Its methods throw `Unavailable`, and all but `finish` return before the card is done.
class Queue {
public:
  /// While one lives, this thread alone uses the card. They nest.
  class Turn {
  public:
    explicit Turn(Queue &queue);
    ~Turn();

  private:
    Queue &queue;
    std::lock_guard<std::recursive_mutex> lock;
  };

  Queue(const Driver &driver, CUdevice device);

  /// Starts at least `threads` threads of the image's kernel for `Launch`, in whole blocks.
  template <typename Launch> void launch(const char *image, size_t threads, Launch job, size_t sharedBytes = 0) {
    start(image, Launch::name, (threads + Launch::threads - 1) / Launch::threads, Launch::threads, sharedBytes, &job);
  }
  void clear(void *onCard, size_t bytes);
  /// For a little that is no secret. The driver copies it before this returns.
  void send(void *onCard, const void *onHost, size_t bytes);
  /// The other card has finished writing it.
  void copyFrom(Queue &other, void *here, const void *there, size_t bytes);
  /// Of all that has been queued so far.
  Mark mark() { return markOn(work); }
  void finish();

  /// From now on, each kernel is timed.
  void startTiming();
  /// The seconds of each kernel since `startTiming`.
  std::map<std::string, double> endTiming();

  Stream makeStream();
  Mark markOn(const Stream &stream);

  /// For destructors, which must neither throw nor wait: one may hold Python's lock, which the card's user may ask for.
  /// If the card is in use, the release waits for the end of that turn.
  void releasing(std::function<void()> release) noexcept;

  const Driver &driver;

private:
  void runReleases() noexcept;
  CUfunction function(const std::string &image, const char *kernel);
  void start(const char *image, const char *kernel, size_t blocks, unsigned threads, size_t sharedBytes, void *job);

  struct Timed {
    const char *kernel;
    Mark start, end;
  };

  std::recursive_mutex mutex;
  std::mutex releasesMutex;
  std::vector<std::function<void()>> releases;
  std::shared_ptr<CUctx_st> context;
  Stream work;
  std::map<std::string, std::shared_ptr<CUmod_st>> modules;
  std::map<std::string, CUfunction> functions;
  bool isTiming = false;
  std::vector<Timed> timed;
};

} // namespace quatrain::cuda
