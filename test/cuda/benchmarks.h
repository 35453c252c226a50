// Times the kernels at full size, and checks each result.
#pragma once

#include "runtime/device/cuda/machine.h"

namespace quatrain::test {

struct BenchmarkSettings {
  /// Every size is halved so many times.
  unsigned halvings = 0;
  unsigned repeats = 3;
};

/// The quickest first.
std::vector<std::string> benchmarkSubjects();

/// Gives `report` a JSON object for each benchmark, as soon as it is done. docs/internals/cuda.md lists the keys.
void runBenchmarks(cuda::Machine &machine, const std::string &subject, const BenchmarkSettings &settings,
                   const ParallelFor &parallelFor, const std::function<void(const std::string &json)> &report);

} // namespace quatrain::test
