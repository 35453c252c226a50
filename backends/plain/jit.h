// Runs a program in the clear as machine code. Including this needs no LLVM.
#pragma once

#include "runtime/vm/ports.h"

#include <functional>
#include <memory>

namespace quatrain {

/// Compiled from verified bytecode, so that no file ever holds machine code.
class NativeProgram {
public:
  /// `program` has passed `vm::verify`. Throws `Refused` if it is under a protocol.
  explicit NativeProgram(vm::Program program);
  ~NativeProgram();

  /// Gives every output, or throws `RunFailed` with its site. `isInterrupted` is asked now and then; if it says so, the
  /// run ends and gives nothing. Safe to call from several threads.
  ///
  /// Each input is its port's words. Elements of one word may instead have 1, 2 or 4 bytes each, as a table's do.
  /// Those of an output have the fewest that hold its type.
  std::optional<std::vector<std::string>> run(std::span<const std::string_view> inputs,
                                              const std::function<bool()> &isInterrupted) const;

private:
  struct Compiled;
  std::unique_ptr<Compiled> compiled;
};

std::string llvmVersion();

} // namespace quatrain
