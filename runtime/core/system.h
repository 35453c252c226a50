// What this machine offers.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace quatrain {

/// The instruction sets that the runtime can use and this CPU has, by their names in `/proc/cpuinfo`.
std::vector<std::string> cpuFeatures();

std::map<std::string, std::string> libraryVersions();

} // namespace quatrain
