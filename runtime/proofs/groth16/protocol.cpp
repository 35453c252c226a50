#include "runtime/proofs/groth16/protocol.h"

#include "model/constraints/system.h"
#include "runtime/plain/plain.h"

namespace quatrain::groth16 {
namespace {

class Groth16 final : public Protocol {
public:
  void check(const vm::Program &program) const override {
    if (!program.locals.empty())
      refuseMalformed("a `groth16` program has local functions");
    costsBySite(program);
    constraints::System checked(program.payload);
  }

  Cost cost(const vm::Program &program) const override {
    constraints::SystemHeader shape = constraints::System(program.payload).header;
    Cost cost{{{"constraints", shape.constraints}, {"variables", shape.wires}}, {}};
    cost.bySite = costsBySite(program);
    return cost;
  }

  uint64_t memory(const vm::Program &program) const override { return plain::protocol().memory(program); }

  std::unique_ptr<LocalRun> runLocally(std::shared_ptr<const Executable> executable) const override {
    return plain::protocol().runLocally(std::move(executable));
  }
};

} // namespace

const Protocol &protocol() {
  static const Groth16 instance;
  return instance;
}

} // namespace quatrain::groth16
