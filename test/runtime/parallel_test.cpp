#include "model/error.h"
#include "model/watch.h"
#include "runtime/core/parallel.h"

#include <gtest/gtest.h>

#include <atomic>
#include <mutex>
#include <set>
#include <thread>

namespace quatrain::test {
namespace {

TEST(Parallel, RunsEachTaskOnceOnNoMoreThreadsThanAsked) {
  for (unsigned threads : {0, 1, 2, 1000}) {
    std::vector<int> runs(5000);
    std::set<std::thread::id> used;
    std::mutex mutex;
    parallelOn(threads)(runs.size(), [&](size_t index) {
      std::lock_guard lock(mutex);
      ++runs[index];
      used.insert(std::this_thread::get_id());
    });
    EXPECT_EQ(runs, std::vector(runs.size(), 1));
    EXPECT_LE(used.size(), threadsFor(threads));
  }
}

TEST(Parallel, PassesOnAnExceptionAndStaysUsable) {
  ParallelFor parallelFor = parallelOn(2);
  auto failing = [](size_t index) {
    if (index == 77)
      throw Refused("a task failed");
  };
  EXPECT_THROW(parallelFor(100, failing), Refused);
  std::atomic<size_t> done = 0;
  parallelFor(100, [&](size_t) { ++done; });
  EXPECT_EQ(done, 100);
}

TEST(Parallel, StopsWhenAWatchOnTheCallingThreadThrows) {
  for (unsigned threads : {1, 2}) {
    Watch watch([caller = std::this_thread::get_id()](uint64_t) {
      EXPECT_EQ(std::this_thread::get_id(), caller);
      throw Unavailable("stopped");
    });
    auto nap = [](size_t) { std::this_thread::sleep_for(std::chrono::milliseconds(1)); };
    EXPECT_THROW(parallelOn(threads)(100000, nap), Unavailable);
  }
}

} // namespace
} // namespace quatrain::test
