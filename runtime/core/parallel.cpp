#include "runtime/core/parallel.h"

#include "model/error.h"
#include "model/watch.h"

#include <memory>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace quatrain {
namespace {

void loopHere(size_t count, const std::function<void(size_t)> &task) {
  for (size_t index = 0; index < count; ++index) {
    Watch::checkpoint();
    task(index);
  }
}

} // namespace

unsigned threadsFor(unsigned requested) {
  unsigned cores = tbb::info::default_concurrency();
  return requested == 0 ? cores : std::min(requested, cores);
}

ParallelFor parallelOn(unsigned threads) {
  if (threads == 1)
    return loopHere;
  auto arena = std::make_shared<tbb::task_arena>(threadsFor(threads));
  return [arena](size_t count, const std::function<void(size_t)> &task) {
    if (count <= 1)
      return loopHere(count, task);
    // Watches belong to a thread, so the checkpoint does nothing on the others.
    auto watched = [&](size_t index) {
      Watch::checkpoint();
      task(index);
    };
    try {
      arena->execute([&] { tbb::parallel_for(size_t{0}, count, watched, tbb::simple_partitioner()); });
    } catch (const std::runtime_error &error) {
      // oneTBB has no type for this.
      if (std::string_view(error.what()).starts_with("pthread_create"))
        throw Unavailable("the system refused a thread; `--threads 1` needs none");
      throw;
    }
  };
}

} // namespace quatrain
