#include "runtime/crypto/garbling/engine.h"

#include "model/error.h"
#include "runtime/core/system.h"

#include <algorithm>
#include <cstdlib>

namespace quatrain::garbling {

std::vector<const Engine *> availableEngines() {
  std::vector<const Engine *> engines{&portableEngine};
#ifdef __x86_64__
  auto has = [features = cpuFeatures()](std::string_view name) { return std::ranges::count(features, name) > 0; };
  if (has("aes") && has("avx2")) {
    engines.push_back(&aesniEngine);
    if (has("vaes"))
      engines.push_back(&vaesEngine);
  }
#endif
  return engines;
}

const Engine &chosenEngine() {
  std::vector<const Engine *> engines = availableEngines();
  const char *wanted = std::getenv("QUATRAIN_AES");
  if (!wanted || !*wanted)
    return *engines.back();
  std::string names;
  for (const Engine *engine : engines) {
    if (std::string_view(engine->name) == wanted)
      return *engine;
    names += std::string(names.empty() ? "" : ", ") + engine->name;
  }
  throw Unavailable("QUATRAIN_AES is `" + std::string(wanted) + "`, but this CPU runs only: " + names);
}

} // namespace quatrain::garbling
