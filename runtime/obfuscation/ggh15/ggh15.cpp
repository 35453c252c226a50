#include "runtime/obfuscation/ggh15/ggh15.h"

#include "model/encoding.h"
#include "model/watch.h"
#include "runtime/obfuscation/ggh15/obfuscator.h"

#include <cstdlib>
#include <sys/stat.h>
#include <unistd.h>

namespace quatrain::ggh15 {
namespace {

namespace fs = std::filesystem;

Obfuscator obfuscatorOf(const Executable &executable, unsigned threads) {
  if (&executable.protocol != &protocol())
    throw Refused("the program is built for `" + executable.program.backend + "`, and obfuscation needs `ggh15`");
  branching::LayeredProgram layered = branching::layeredProgramOf(executable.program);
  Parameters parameters = parametersOf(layered);
  return {std::move(layered), parameters, executable.hash, threads};
}

void checkInputs(const vm::Program &program, const vm::PortValues &inputs, bool fed) {
  for (size_t port = 0; port < program.inputs.size(); ++port) {
    if (inputs.size() != program.inputs.size() ||
        inputs[port].has_value() != (fed == (program.inputs[port].party == vm::everyone)))
      throw Refused(fed ? "evaluation takes the inputs from all, and no others"
                        : "obfuscation takes the hidden inputs, and no others");
    if (const std::optional<vm::Words> &words = inputs[port])
      vm::checkInput(program.inputs[port], *words);
  }
}

constexpr std::string_view scratchPrefix = "quatrain-ggh15-";

std::unique_ptr<FileDescriptor> lockOf(const fs::path &path) {
  return Folder(path, {}, OutputFile::Readers::Owner).lock();
}

/// Removes what this user's killed runs have left. A live run locks its folder before it puts anything there.
void sweep(const fs::path &parent) {
  std::error_code ignored;
  for (const fs::path &path : fs::directory_iterator(parent, ignored)) {
    struct stat status;
    if (!path.filename().string().starts_with(scratchPrefix) || lstat(path.c_str(), &status) != 0 ||
        !S_ISDIR(status.st_mode) || status.st_uid != geteuid() || fs::is_empty(path, ignored))
      continue;
    try {
      auto lock = lockOf(path);
      fs::remove_all(path, ignored);
    } catch (const Refused &) {
      continue;
    }
  }
}

struct ScratchFolder {
  ScratchFolder() {
    std::error_code failure;
    std::string name = (fs::temp_directory_path(failure) / scratchPrefix).string() + "XXXXXX";
    if (failure || !mkdtemp(name.data()))
      throw Unavailable("cannot make a temporary folder for the obfuscation; TMPDIR says where it goes");
    path = name;
    lock = lockOf(path);
    sweep(path.parent_path());
  }
  ScratchFolder(const ScratchFolder &) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path path;
  std::unique_ptr<FileDescriptor> lock;
};

/// Runs with the same hidden inputs share one obfuscation.
class AllStages final : public LocalRun {
public:
  explicit AllStages(std::shared_ptr<const Executable> executable) : executable(std::move(executable)) {}

  vm::PortValues run(const vm::PortValues &inputs) override {
    const vm::Program &program = executable->program;
    vm::checkInputs(program, vm::everyone, inputs);
    last = Clock::now();
    vm::PortValues hidden = inputs, fed(inputs.size());
    for (size_t port = 0; port < inputs.size(); ++port)
      if (program.inputs[port].party == vm::everyone)
        std::swap(hidden[port], fed[port]);
    if (!scratch || hidden != obfuscated) {
      scratch.reset();
      scratch = lock(hidden);
      obfuscated = std::move(hidden);
    }
    vm::PortValues outputs = evaluate(*executable, scratch->path / "locked", fed, threads);
    record("evaluate");
    return outputs;
  }

  const Stats &stats() const override { return measured; }
  void useThreads(unsigned count) override { threads = count; }

private:
  std::unique_ptr<ScratchFolder> lock(const vm::PortValues &hidden) {
    Obfuscator obfuscator = obfuscatorOf(*executable, threads);
    branching::Diagram diagram = branching::tabulate(obfuscator.layered, executable->program, hidden);
    auto folder = std::make_unique<ScratchFolder>();
    uint64_t keyBytes = obfuscator.parameters.keyBytes(),
             publicBytes = obfuscator.parameters.publicBytes(obfuscator.layered.symbolBits);
    Folder(folder->path, {}, OutputFile::Readers::Owner).requireRoom(keyBytes + publicBytes);
    obfuscator.initialize(folder->path / "keys", false);
    record("initialize", keyBytes);
    obfuscator.obfuscate(folder->path / "keys", diagram, folder->path / "locked", "");
    record("obfuscate", publicBytes);
    return folder;
  }

  void record(const std::string &stage, uint64_t bytes = 0) {
    Clock::time_point now = Clock::now();
    measured.seconds[stage] += Seconds(now - std::exchange(last, now)).count();
    measured.bytes[stage] += bytes;
  }

  std::shared_ptr<const Executable> executable;
  unsigned threads = 0;
  Stats measured;
  Clock::time_point last;
  vm::PortValues obfuscated;
  std::unique_ptr<ScratchFolder> scratch;
};

class Ggh15 final : public Protocol {
  void check(const vm::Program &program) const override {
    parametersOf(branching::layeredProgramOf(program));
    if (branching::resultBits(program) != 1)
      refuseMalformed("its result is not one bit");
  }

  Cost cost(const vm::Program &program) const override {
    branching::LayeredProgram layered = branching::layeredProgramOf(program);
    Parameters parameters = parametersOf(layered);
    return {{{"length", parameters.length},
             {"width", parameters.width},
             {"dimension", parameters.dimension},
             {"modulus_bits", parameters.modulusBits()},
             {"bytes", parameters.publicBytes(layered.symbolBits)},
             {"key_bytes", parameters.keyBytes()},
             {"predicted_seconds", uint64_t(parameters.seconds(layered.symbolBits)) + 1}},
            {}};
  }

  uint64_t memory(const vm::Program &program) const override {
    return parametersOf(branching::layeredProgramOf(program)).obfuscateMemory();
  }

  std::unique_ptr<LocalRun> runLocally(std::shared_ptr<const Executable> executable) const override {
    return std::make_unique<AllStages>(std::move(executable));
  }

  std::string describe(const vm::Program &program) const override {
    return branching::dotOf(branching::layeredProgramOf(program));
  }
};

} // namespace

const Protocol &protocol() {
  static const Ggh15 instance;
  return instance;
}

void initialize(const Executable &executable, const fs::path &keys, bool force, unsigned threads) {
  obfuscatorOf(executable, threads).initialize(keys, force);
}

void obfuscate(const Executable &executable, const fs::path &keys, const vm::PortValues &inputs, const fs::path &locked,
               unsigned threads) {
  Obfuscator obfuscator = obfuscatorOf(executable, threads);
  checkInputs(executable.program, inputs, false);
  obfuscator.obfuscate(keys, branching::tabulate(obfuscator.layered, executable.program, inputs), locked,
                       vm::serialize(executable.program));
}

vm::PortValues evaluate(const Executable &executable, const fs::path &locked, const vm::PortValues &inputs,
                        unsigned threads) {
  Obfuscator obfuscator = obfuscatorOf(executable, threads);
  checkInputs(executable.program, inputs, true);
  bool accepts = obfuscator.evaluate(locked, branching::fedBits(obfuscator.layered, executable.program, inputs));
  return branching::outputsOf(executable.program, accepts);
}

std::map<std::string, std::vector<uint64_t>> needs(const Executable &executable, unsigned threads) {
  Obfuscator obfuscator = obfuscatorOf(executable, threads);
  const Parameters &parameters = obfuscator.parameters;
  return {{"initialize", {parameters.keyBytes(), parameters.initializeMemory(threadsFor(threads))}},
          {"obfuscate", {parameters.publicBytes(obfuscator.layered.symbolBits), parameters.obfuscateMemory()}},
          {"evaluate", {0, parameters.evaluateMemory()}}};
}

} // namespace quatrain::ggh15
