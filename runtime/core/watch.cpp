#include "runtime/core/watch.h"

#include <utility>

namespace quatrain {
namespace {
thread_local Watch *innermost = nullptr;
}

Watch::Watch(std::function<void(uint64_t)> observe)
    : observe(std::move(observe)), outer(std::exchange(innermost, this)) {}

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
