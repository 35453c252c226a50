// Loops that run on several threads.
#pragma once

#include <cstddef>
#include <functional>

namespace quatrain {

/// Calls `task` once for each number below `count`, and returns when all are done.
using ParallelFor = std::function<void(size_t count, const std::function<void(size_t)> &task)>;

/// The threads that a request gets: no more than the cores that this process may use, and all of those for 0.
unsigned threadsFor(unsigned requested);

/// A loop for one caller at a time, which is one of its `threadsFor(threads)` threads and passes a `Watch` checkpoint
/// before each task that it takes. An exception abandons the tasks that have not started, and propagates.
ParallelFor parallelOn(unsigned threads);

} // namespace quatrain
