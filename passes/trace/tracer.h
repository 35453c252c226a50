// The one tracer. It runs a module on the VM, which does the loops, calls, buffers and clear arithmetic. Each value of
// a family's own type is one cell, and the family gives only the meaning of its operations on cells.
#pragma once

#include "dialects/quat/numbers.h"
#include "runtime/vm/domain.h"

#include <mlir/IR/BuiltinOps.h>

namespace quatrain {

/// The operands of an operation that is running, but for buffers.
template <typename Cell> class Operands {
public:
  explicit Operands(std::span<const vm::Value> values) : values(values) {}

  size_t size() const { return values.size(); }
  Cell operator[](size_t index) const { return *static_cast<const Cell *>(values[index].data); }
  /// A clear operand of at most 64 bits.
  int64_t clear(size_t index) const { return *static_cast<const int64_t *>(values[index].data); }

private:
  std::span<const vm::Value> values;
};

/// What a family's operations mean. The VM copies cells as bytes, and a cell that nothing has written is all zeros.
template <typename Cell> class Semantics {
  static_assert(std::is_trivially_copyable_v<Cell>);

public:
  /// Gives the operation's one result, or anything if it has none. A clear result is a cell of one word. An exception
  /// ends the trace.
  using Step = std::function<Cell(Operands<Cell>)>;

  virtual ~Semantics() = default;
  /// Called once for each operation but `lift`, before the run.
  virtual Step stepOf(mlir::Operation *op) = 0;
  /// The meaning of the family's `lift`, whose operand is clear. A `lift` that meets its last value again reuses the
  /// cell.
  virtual Cell constant(const quat::Integer &value) = 0;
};

class Tracer {
public:
  /// The module has static control flow, and must outlive the tracer. If its widths are narrowed, it has no ports. If
  /// not, the quat dialect's own operations are the family's too, and a whole buffer of `!quat.int` is one cell.
  explicit Tracer(mlir::ModuleOp module);

  struct Estimate {
    double size;
    /// The place that adds most to it.
    mlir::Location busiest;
  };
  /// From trip counts alone: the sum, over the family's operations, of `weightOf` times the most times that each runs.
  Estimate estimate(llvm::function_ref<double(mlir::Operation *)> weightOf) const;

  /// The family's operations. A site is an index into these.
  llvm::ArrayRef<mlir::Operation *> operations() const { return ops; }
  /// The module's own location if there is no such site.
  mlir::Location locationOf(uint32_t site) const { return site < ops.size() ? ops[site]->getLoc() : module->getLoc(); }

  /// The distinct locations of the sites, in order, and the place of each site among them.
  std::pair<mlir::ArrayAttr, std::vector<uint32_t>> distinctSites() const;

  /// Sets `site` before each step. Throws `Unavailable` if the buffers do not fit in memory, and whatever a step or a
  /// `Watch` throws.
  template <typename Cell> void run(Semantics<Cell> &semantics, uint32_t &site) {
    std::vector<typename Semantics<Cell>::Step> steps;
    for (mlir::Operation *op : ops)
      steps.push_back(isLift(op) ? nullptr : semantics.stepOf(op));
    std::vector<Cell> lifted(ops.size());
    lastLifted.assign(ops.size(), {});
    execute(sizeof(Cell), [&](uint32_t index, std::span<const vm::Value> operands, void *result) {
      site = index;
      if (!steps[index] && readNewConstant(index, operands[0]))
        lifted[index] = semantics.constant(constant);
      Cell cell = steps[index] ? steps[index](Operands<Cell>(operands)) : lifted[index];
      if (result)
        *static_cast<Cell *>(result) = cell;
    });
  }

private:
  using Apply = llvm::function_ref<void(uint32_t index, std::span<const vm::Value> operands, void *result)>;

  static bool isLift(mlir::Operation *op) { return op->getName().stripDialect() == "lift"; }
  void execute(size_t cellSize, Apply apply);
  /// Sets `constant`, unless this `lift` had the same value when it last ran.
  bool readNewConstant(uint32_t index, const vm::Value &operand);

  mlir::ModuleOp module;
  vm::Program code;
  std::vector<mlir::Operation *> ops;
  std::vector<llvm::SmallVector<uint64_t, 1>> lastLifted;
  quat::Integer constant;
};

} // namespace quatrain
