// Translates clear bytecode to LLVM IR.
#pragma once

#include "model/vm/program.h"

#include <llvm/IR/Module.h>

namespace quatrain::native {

/// What the generated code knows of one run.
struct Run {
  /// Loop trips left before the next call of `poll`.
  int64_t fuel;
  /// Refills `fuel`. True ends the run.
  bool (*poll)(Run *);
  void (*readInput)(Run *, uint32_t port, const vm::Buffer *, uint64_t *elements);
  void (*writeOutput)(Run *, uint32_t port, const uint64_t *elements);
};

/// What the entry gives. A check that fails gives the index of its site.
constexpr int64_t finished = -1, interrupted = -2;

/// `memory` is `Translation::memoryWords` zeroed words.
using Entry = int64_t (*)(uint64_t *memory, Run *run);
constexpr const char *entryName = "quatrain_run";

struct Translation {
  uint64_t memoryWords = 0;
  /// Where in memory the buffers and wide registers that do not start as 0 are, and their words.
  std::vector<std::pair<uint64_t, const vm::Words *>> initial;
};

/// The code points into `program`, which must outlive it.
Translation translate(const vm::Program &program, llvm::Module &module);

} // namespace quatrain::native
