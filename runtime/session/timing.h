#pragma once

#include "runtime/session/protocol.h"

namespace quatrain {

/// Adds the time of its life to each stage.
class Timing {
public:
  Timing(Stats &stats, std::initializer_list<const char *> stages) : stats(stats), stages(stages) {}
  ~Timing() {
    for (const char *stage : stages)
      stats.seconds[stage] += Seconds(Clock::now() - start).count();
  }

private:
  Stats &stats;
  std::vector<const char *> stages;
  Clock::time_point start = Clock::now();
};

/// Does `work`, and adds its time to a stage.
auto timed(Stats &stats, const char *stage, auto work) {
  Timing timing(stats, {stage});
  return work();
}

} // namespace quatrain
