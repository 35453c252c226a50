// Turns a trace's public inputs and outputs into the wires of a statement, and the trace into a payload.
#pragma once

#include "backends/constraints/numbers.h"
#include "dialects/quat/options.h"
#include "model/vm/program.h"

#include <mlir/IR/BuiltinOps.h>

namespace quatrain::constraints {

/// The elements of each public port, in row-major order.
struct PublicValues {
  std::map<uint32_t, std::vector<Number *>> outputs, inputs;
};

/// How a proof system takes in its public values, and what it makes of a trace.
class Statement {
public:
  virtual ~Statement() = default;

  virtual void begin(Forms &) {}
  /// The next element of a public input port, or null if it is to be held to its range as a private one is.
  virtual Number *trustedInput(Numbers &, uint32_t /*port*/, uint64_t /*element*/, const Range &) { return nullptr; }
  /// Fills in the program's payload and its costs, and gives the number of constraints. May throw `PastLimit`.
  virtual uint64_t finish(Numbers &numbers, const PublicValues &values, vm::Program &program) = 0;
};

/// Whether the rows are to be written as they were traced, which `validate` takes as a step of its proof.
inline bool keepsTracedRows(mlir::ModuleOp module) { return integerOption(module, "traced_rows"); }

/// The system is larger than the limit on constraints allows.
struct PastLimit {
  std::string excess = "the program takes";
};

/// Laid out as the module's `quat.statement` says. `finish` throws `Refused` for a layout that does not fit.
class PackedStatement final : public Statement {
public:
  explicit PackedStatement(mlir::ModuleOp module) : module(module) {}
  uint64_t finish(Numbers &numbers, const PublicValues &values, vm::Program &program) override;

private:
  mlir::ModuleOp module;
};

/// The wires of a system. A variable becomes the next one when it is first asked for.
class Wiring {
public:
  /// `first` are the variables of the first wires.
  Wiring(uint32_t variableCount, llvm::ArrayRef<uint32_t> first);

  /// What comes after the last variable comes as far after the last wire, so all wires must be known by then.
  uint32_t wireOf(uint32_t variable);

  std::vector<uint32_t> variables;

private:
  static constexpr uint32_t noWire = UINT32_MAX;
  std::vector<uint32_t> wires;
};

/// Takes the rows, and gives them with the recipe as a `System`. Fills in the shape's sizes, and the program's costs.
std::string writeSystem(Forms &forms, Wiring &wiring, Shape &shape, vm::Program &program);

} // namespace quatrain::constraints
