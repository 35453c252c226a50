// The limit that this machine's memory sets on a compilation or a run.
#pragma once

#include <cstdint>

namespace quatrain {

/// Throws `Unavailable` if `bytes` are more than the machine's memory, or than this process or its cgroup may use.
void requireMemory(uint64_t bytes);

} // namespace quatrain
