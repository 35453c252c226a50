// The VM: runs one entry of a verified program, any number of times.
#pragma once

#include "runtime/vm/bits.h"
#include "runtime/vm/constant_time.h"
#include "runtime/vm/domain.h"
#include "runtime/vm/flat_code.h"
#include "runtime/vm/ports.h"

namespace quatrain::vm {

/// What a run reads and writes. `fed` and `domain` may be null if the entry feeds nothing, or has no wires.
struct RunContext {
  /// They have passed `checkInputs`.
  const PortValues &inputs;
  /// A clear output is stored here if its entry already has a value, which marks the ports that this party sees.
  PortValues &outputs;
  FedBits *fed = nullptr;
  Domain *domain = nullptr;
};

/// In a party's local function, no branch, address or length follows from the party's private inputs.
class Machine {
public:
  /// Allocates all that a run needs, or throws `Unavailable`. The program must outlive the machine.
  Machine(const Program &program, uint32_t entry, CellSizes cellSizes = {});
  Machine(const Machine &) = delete;
  Machine &operator=(const Machine &) = delete;

  /// Starts from fresh memory, and wipes it however it ends. Throws `RunFailed` at a check that does not hold.
  void run(const RunContext &context);

  /// The bytes that such a machine allocates.
  static uint64_t memory(const Program &program, uint32_t entry, CellSizes cellSizes = {});

private:
  void execute(const RunContext &context);
  template <bool HasSecret> void compute(const GeneralStep &step);
  std::span<const Vector> vectorsOf(const Step &step);
  void readInput(const Step &step, const RunContext &context);
  void writeOutput(const Step &step, const RunContext &context);

  const Program &program;
  FlatCode code;
  std::vector<uint64_t> arena;
  std::vector<uint64_t *> buffers;
  std::vector<Value> values;
  std::vector<Vector> vectors;
  ConstantTimeArithmetic constantTime;
};

/// What a party's local function feeds.
FedBits runLocal(const Program &program, uint32_t party, const PortValues &inputs);

} // namespace quatrain::vm
