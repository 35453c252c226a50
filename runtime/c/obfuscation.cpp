#include "runtime/c/handles.h"
#include "runtime/obfuscation/ggh15/ggh15.h"

#include <algorithm>

using namespace quatrain;
using namespace quatrain::c;
namespace fs = std::filesystem;

namespace {

bool liesIn(const fs::path &inner, const fs::path &outer) {
  fs::path way =
      fs::weakly_canonical(fs::absolute(inner)).lexically_relative(fs::weakly_canonical(fs::absolute(outer)));
  return *way.begin() != "..";
}

} // namespace

quatrain_status quatrain_initialize(const quatrain_program *program, const char *keys, int force) {
  return guarded([&] {
    ggh15::initialize(*required(program, "program")->described->executable, required(keys, "keys"), force, allThreads);
  });
}

quatrain_status quatrain_obfuscate(const quatrain_inputs *inputs, const char *keys, const char *locked) {
  return guarded([&] {
    if (liesIn(required(keys, "keys"), required(locked, "locked")) || liesIn(locked, keys))
      throw Misuse("the keys are secret and the obfuscation is public, so neither folder may lie in the other");
    Complete own(
        *required(inputs, "inputs"), [](const vm::Port &port) { return port.party != vm::everyone; },
        "is given when the obfuscation is evaluated");
    ggh15::obfuscate(*inputs->described->executable, keys, own.values(), locked, allThreads);
  });
}

quatrain_status quatrain_evaluate_obfuscated(const char *locked, const quatrain_inputs *inputs,
                                             quatrain_outputs **outputs) {
  return making(outputs, [&] {
    Complete own(
        *required(inputs, "inputs"), [](const vm::Port &port) { return port.party == vm::everyone; },
        "is hidden in the obfuscation");
    const Executable &executable = *inputs->described->executable;
    return new quatrain_outputs{inputs->described,
                                ggh15::evaluate(executable, required(locked, "locked"), own.values(), allThreads)};
  });
}
