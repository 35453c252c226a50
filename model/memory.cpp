#include "model/memory.h"

#include "model/error.h"

#include <algorithm>
#include <fstream>
#include <sys/resource.h>
#include <unistd.h>

namespace quatrain {
namespace {

uint64_t memoryLimit() {
  uint64_t limit = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  for (auto resource : {RLIMIT_AS, RLIMIT_DATA})
    if (rlimit bounds; getrlimit(resource, &bounds) == 0)
      limit = std::min<uint64_t>(limit, bounds.rlim_cur);
  for (const char *path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"})
    if (uint64_t bytes; std::ifstream(path) >> bytes)
      limit = std::min(limit, bytes);
  return limit;
}

} // namespace

void requireMemory(uint64_t bytes) {
  // A process that could load us has this much, and small runs are spared the look at the system's files.
  constexpr uint64_t mebibyte = 1 << 20, alwaysThere = 4 * mebibyte;
  if (bytes <= alwaysThere)
    return;
  if (uint64_t limit = memoryLimit(); bytes > limit)
    throw Unavailable("the run needs " + std::to_string(bytes / mebibyte) + " MiB of memory, and this machine allows " +
                      std::to_string(limit / mebibyte));
}

} // namespace quatrain
