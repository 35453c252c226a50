// Translates clear bytecode to LLVM IR.
#pragma once

#include "model/vm/program.h"

#include <llvm/IR/Module.h>

namespace quatrain::native {

/// The bytes of a buffer's element: 1, 2 or 4 low ones of its word where they hold the type, and else all its words.
inline size_t elementBytes(vm::IntType type) {
  return type.bits <= 8 ? 1 : type.bits <= 16 ? 2 : type.bits <= 32 ? 4 : type.words() * sizeof(uint64_t);
}

/// What the generated code knows of one run.
struct Run {
  /// Loop trips left before the next call of `poll`.
  int64_t fuel;
  /// Refills `fuel`. True ends the run.
  bool (*poll)(Run *);
  void (*readInput)(Run *, uint32_t port, const vm::Buffer *, char *elements);
  void (*writeOutput)(Run *, uint32_t port, const char *elements);
};

/// What the entry gives. A check that fails gives the index of its site.
constexpr int64_t finished = -1, interrupted = -2;

/// `memory` is `Translation::memoryWords` zeroed words.
using Entry = int64_t (*)(uint64_t *memory, Run *run);
constexpr const char *entryName = "quatrain_run";

struct Translation {
  uint64_t memoryWords = 0;
  /// A buffer or a wide register that does not start as 0.
  struct Initial {
    uint64_t firstWord;
    vm::IntType type;
    const vm::Words *words;
  };
  std::vector<Initial> initial;
};

/// The code points into `program`, which must outlive it.
Translation translate(const vm::Program &program, llvm::Module &module);

} // namespace quatrain::native
