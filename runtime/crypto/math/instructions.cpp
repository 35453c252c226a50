#include "runtime/crypto/math/instructions.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace quatrain::math {
namespace {

Instructions allowedInstructions() {
  const char *setting = std::getenv("QUATRAIN_FIELD");
  std::string_view name = setting ? setting : "";
  return name == "portable" ? Instructions::Portable : name == "adx" ? Instructions::Adx : Instructions::Ifma;
}

} // namespace

Instructions bestInstructions() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("adx") && __builtin_cpu_supports("bmi2"))
    return __builtin_cpu_supports("avx512ifma") && __builtin_cpu_supports("avx512vl") ? Instructions::Ifma
                                                                                      : Instructions::Adx;
#endif
  return Instructions::Portable;
}

Instructions instructions = std::min(bestInstructions(), allowedInstructions());

} // namespace quatrain::math
