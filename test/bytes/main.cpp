// quatrain-fuzz TARGET SAMPLES [--unguided] [libFuzzer's arguments]. With no arguments it lists the targets.
//
// Without guidance each input is a sample after a few mutations that follow from a counter. So such runs are all
// alike, although threads and clocks make their coverage differ.
#include "model/watch.h"
#include "test/bytes/fuzz.h"

#include <cstring>
#include <fstream>
#include <iostream>
#include <set>
#include <unistd.h>

extern "C" {
int LLVMFuzzerRunDriver(int *count, char ***arguments, int (*test)(const uint8_t *, size_t));
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);
const char *__asan_default_options() {
  return "quarantine_size_mb=32:malloc_context_size=8:detect_stack_use_after_return=0";
}
const char *__ubsan_default_options() { return "print_stacktrace=1"; }
}

namespace quatrain::fuzz {
namespace {

std::filesystem::path samples;
Target target;
bool isGuided = true;
Seconds patience{600};
/// How often each message ended a read, without its numbers. The empty one stands for success.
std::map<std::string, uint64_t> outcomes;
std::set<size_t> accepted;

int tryInput(const uint8_t *bytes, size_t size) {
  std::string_view input(reinterpret_cast<const char *>(bytes), size);
  std::string outcome;
  try {
    // A program may run for ever, but it must pass checkpoints, or libFuzzer reports a timeout.
    Watch watch([deadline = Clock::now() + patience](uint64_t) {
      if (Clock::now() > deadline)
        throw Unavailable("the run was stopped");
    });
    seedRandomness(0);
    target.read(input);
    accepted.insert(std::hash<std::string_view>()(input));
  } catch (const Error &error) {
    outcome = error.what();
    std::erase_if(outcome, [](char letter) { return letter < ' ' || letter > '~' || std::isdigit(letter); });
  }
  ++outcomes[outcome];
  return 0;
}

void finish() {
  for (const auto &[message, count] : outcomes)
    std::cout << count << ' ' << message << '\n';
  std::filesystem::remove_all(scratch(""));
}

} // namespace

uint64_t Mutator::numberFor(uint64_t old) {
  switch (below(6)) {
  case 0: return old + 1;
  case 1: return old - 1;
  case 2: return old ^ uint64_t{1} << below(std::bit_width(old) + 1) % 64;
  case 3: return (below(8) ? uint64_t{1} << below(below(2) ? 34 : 64) : 0) + below(3) - 1;
  default: return below(2 + 2 * std::min<uint64_t>(old, 16));
  }
}

void Mutator::changeBytes(std::string &bytes) {
  size_t size = bytes.size(), at = below(size);
  if (isGuided) {
    bytes.resize(size + 16);
    bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t *>(bytes.data()), size, bytes.size()));
  } else {
    bytes.replace(at, below(3), below(3), char(below(256)));
  }
}

void report(const std::string &finding) {
  std::cerr << "FINDING: " << finding << '\n';
  std::abort();
}

std::filesystem::path sampleFolder() { return samples; }

std::vector<SharedExecutable> samplePrograms(const std::string &backend) {
  std::map<std::filesystem::path, SharedExecutable> found;
  for (const auto &entry : std::filesystem::directory_iterator(samples / backend))
    found[entry.path()] = std::make_shared<const Executable>(readFile(entry.path()));
  std::vector<SharedExecutable> programs;
  for (const auto &[path, program] : found)
    programs.push_back(program);
  return programs;
}

std::string readFile(const std::filesystem::path &path) {
  std::string bytes(std::filesystem::file_size(path), 0);
  std::ifstream(path).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

std::string scratch(const std::string &name) {
  auto folder = std::filesystem::temp_directory_path() / ("quatrain-fuzz-" + std::to_string(getpid()));
  std::filesystem::create_directory(folder);
  return folder / name;
}

std::string writeScratch(const std::string &name, std::string_view bytes) {
  std::string path = scratch(name);
  std::filesystem::remove(path);
  std::ofstream(path) << bytes;
  return path;
}

} // namespace quatrain::fuzz

using namespace quatrain;
using namespace quatrain::fuzz;

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
  static uint64_t counter = 0;
  Mutator mutator(isGuided ? seed : ++counter, isGuided);
  std::string input(reinterpret_cast<const char *>(bytes), size);
  // What has been refused is seldom mended by another mutation, so most start from what was not.
  static std::string lastAccepted;
  if (!isGuided || lastAccepted.empty() || mutator.below(16) == 0)
    input = lastAccepted = mutator.among(target.samples);
  else if (accepted.contains(std::hash<std::string>()(input)))
    lastAccepted = input;
  else if (mutator.below(8))
    input = lastAccepted;
  do
    target.mutate(input, mutator);
  while (mutator.below(4) == 0);
  return input.copy(reinterpret_cast<char *>(bytes), room);
}

int main(int count, char **arguments) {
  Targets targets;
  for (auto some : {programTargets, fileTargets, jsonTargets, peerTargets, rosterTargets})
    targets.merge(some());
  if (count < 3) {
    for (const auto &[name, make] : targets)
      std::cout << name << '\n';
    return 0;
  }
  samples = arguments[2];
  isGuided = count == 3 || std::strcmp(arguments[3], "--unguided") != 0;
  seedRandomness(0);
  target = targets.at(arguments[1])();
  Seconds slowest{0};
  for (const std::string &sample : target.samples) {
    Clock::time_point start = Clock::now();
    tryInput(reinterpret_cast<const uint8_t *>(sample.data()), sample.size());
    slowest = std::max<Seconds>(slowest, Clock::now() - start);
    if (auto last = outcomes.rbegin(); !last->first.empty())
      report("a sample is refused: " + last->first);
  }
  outcomes.clear();
  patience = 3 * slowest;
  std::atexit(finish);
  arguments[2] = arguments[0];
  return LLVMFuzzerRunDriver(&(count -= 2), &(arguments += 2), tryInput);
}
