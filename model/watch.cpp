#include "model/watch.h"

#include <exception>
#include <utility>

namespace quatrain {
namespace {
thread_local Watch *innermost = nullptr;
}

Watch::Watch(std::function<void(uint64_t)> observe)
    : observe(std::move(observe)), outer(std::exchange(innermost, this)) {
  // A thread's first exception allocates its record of them, and glibc ends the process if no memory is left by then.
  [[maybe_unused]] volatile int recorded = std::uncaught_exceptions();
}

Watch::~Watch() { innermost = outer; }

void Watch::checkpoint() {
  for (Watch *watch = innermost; watch; watch = watch->outer) {
    Clock::time_point now = Clock::now();
    if (now < watch->due)
      continue;
    watch->due = now + interval;
    watch->observe(watch->progress);
  }
}

void Watch::report(uint64_t progress) {
  for (Watch *watch = innermost; watch; watch = watch->outer)
    watch->progress = progress;
  checkpoint();
}

} // namespace quatrain
