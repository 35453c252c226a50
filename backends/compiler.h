// The compiler as a library: `quat` MLIR in, a `.qc` file out. Including this needs no MLIR.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace quatrain {

struct Refusal {
  enum class Kind { Unsupported, Limit, Memory, Malformed };

  Kind kind = Kind::Malformed;
  std::string message, file;
  /// 0 where the cause has no place in the source.
  uint32_t line = 0, column = 0;
};
using Refusals = std::vector<Refusal>;

struct Limits {
  uint64_t gates = uint64_t{1} << 40;
  uint64_t constraints = uint64_t{1} << 28;
};

struct CompileRequest {
  std::string mlir, backend;
  /// Stored in the file as they are.
  std::string interface, version;
  bool optimize = true;
  Limits limits;
  /// Gives the lowered MLIR instead of a `.qc`.
  bool stopAfterLowering = false;
};

using CompileResult = std::variant<std::string, Refusals>;

std::vector<std::string> backendNames();

/// Recursion follows the module's nesting, so a deep one needs a stack to match. Setting `cancelled` stops the work at
/// the end of the current pass, with no refusal to show.
CompileResult compile(const CompileRequest &request, const std::atomic<bool> &cancelled);

} // namespace quatrain
