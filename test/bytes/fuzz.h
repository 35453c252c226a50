// What each fuzz target gives the driver. docs/internals/testing.md describes the targets.
#pragma once

#include "runtime/session/protocol.h"
#include "test/runtime/support/inputs.h"

#include <filesystem>
#include <functional>
#include <map>
#include <random>

namespace quatrain::fuzz {

class Mutator {
public:
  /// A `guided` one may use what libFuzzer has seen compared, and so does not follow from its seed alone.
  Mutator(uint64_t seed, bool guided) : isGuided(guided), random(seed) {}

  uint64_t below(uint64_t bound) { return random() % std::max<uint64_t>(bound, 1); }
  template <typename Items> auto &among(Items &items) { return items[below(items.size())]; }
  /// A small number, a neighbour of `old`, or one at the edge of a power of two.
  uint64_t numberFor(uint64_t old);
  void changeBytes(std::string &bytes);

  const bool isGuided;

private:
  std::mt19937_64 random;
};

struct Target {
  /// Inputs that `read` accepts.
  std::vector<std::string> samples;
  std::function<void(std::string &input, Mutator &)> mutate;
  /// May throw one of the runtime's errors, and nothing else.
  std::function<void(std::string_view input)> read;
};

using Targets = std::map<std::string, std::function<Target()>>;
Targets programTargets(), fileTargets(), jsonTargets(), peerTargets(), rosterTargets();

/// Valid data, cut where its structure is, and its reader. Checksums and lengths that only frame the pieces are not
/// among them: the reader puts those right.
using Pieces = std::vector<std::string>;
struct Scene {
  Pieces pieces;
  std::function<void(const Pieces &)> read;
};

/// An input names a scene and lists edits to its pieces, so it stays short however large they are.
Target editing(std::vector<Scene> scenes);

std::string joined(const Pieces &pieces);

/// Ends the process as a crash does.
[[noreturn]] void report(const std::string &finding);

/// The folder that scripts/fuzz.py has filled.
std::filesystem::path sampleFolder();
using SharedExecutable = std::shared_ptr<const Executable>;
std::vector<SharedExecutable> samplePrograms(const std::string &backend);
using test::sampleInputs;

std::string readFile(const std::filesystem::path &path);
/// A path in a folder of this process's own.
std::string scratch(const std::string &name);
std::string writeScratch(const std::string &name, std::string_view bytes);

/// Makes this thread's random bytes follow from the seed, so that a role makes again the choices of a recording.
void seedRandomness(uint64_t seed);

} // namespace quatrain::fuzz
