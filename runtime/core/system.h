// What this machine offers.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace quatrain {

/// Throws `Unavailable` if `bytes` are more than the machine's memory, or than this process or its cgroup may use.
void requireMemory(uint64_t bytes);

/// The instruction sets that the runtime can use and this CPU has, by their names in `/proc/cpuinfo`.
std::vector<std::string> cpuFeatures();

std::map<std::string, std::string> libraryVersions();

} // namespace quatrain
