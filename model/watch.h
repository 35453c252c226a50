// How a caller follows long work on its thread, and stops it.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>

namespace quatrain {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// While it lives, long work on this thread calls `observe` about ten times a second, with the progress so far. An
/// exception from `observe` stops the work. The watches of one thread nest, and each is called.
class Watch {
public:
  explicit Watch(std::function<void(uint64_t progress)> observe);
  ~Watch();
  Watch(const Watch &) = delete;
  Watch &operator=(const Watch &) = delete;

  /// No wait is longer than this without a `checkpoint`.
  static constexpr std::chrono::milliseconds interval{100};

  /// Long work calls this often, at points where it can be abandoned.
  static void checkpoint();
  /// A checkpoint that also records how much of the run is done.
  static void report(uint64_t progress);

private:
  std::function<void(uint64_t)> observe;
  Watch *outer;
  uint64_t progress = 0;
  Clock::time_point due = Clock::now() + interval;
};

} // namespace quatrain
