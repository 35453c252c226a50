#include "runtime/plain/plain.h"

#include "model/encoding.h"
#include "model/memory.h"
#include "runtime/vm/machine.h"

namespace quatrain::plain {
namespace {

class PlainLocalRun final : public LocalRun {
public:
  explicit PlainLocalRun(std::shared_ptr<const Executable> shared)
      : executable(std::move(shared)), machine(executable->program, executable->program.main) {}

  vm::PortValues run(const vm::PortValues &inputs) override {
    vm::checkInputs(executable->program, vm::everyone, inputs);
    Clock::time_point start = Clock::now();
    vm::PortValues outputs = vm::blankOutputs(executable->program, vm::everyone);
    machine.run({inputs, outputs});
    measured.seconds["online"] += Seconds(Clock::now() - start).count();
    return outputs;
  }

  const Stats &stats() const override { return measured; }

private:
  std::shared_ptr<const Executable> executable;
  vm::Machine machine;
  Stats measured{{{"online", 0}}, {{"online", 0}}};
};

class Plain final : public Protocol {
public:
  void check(const vm::Program &program) const override {
    if (!program.locals.empty())
      refuseMalformed("a `plain` program has local functions");
  }
  Cost cost(const vm::Program &) const override { return {}; }
  uint64_t memory(const vm::Program &program) const override {
    return vm::Machine::memory(program, program.main) + vm::portBytes(program);
  }
  std::unique_ptr<LocalRun> runLocally(std::shared_ptr<const Executable> executable) const override {
    requireMemory(memory(executable->program));
    return std::make_unique<PlainLocalRun>(std::move(executable));
  }
};

} // namespace

const Protocol &protocol() {
  static const Plain instance;
  return instance;
}

} // namespace quatrain::plain
