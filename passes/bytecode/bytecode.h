// Writes a lowered module as the VM's bytecode.
#pragma once

#include "model/vm/program.h"

#include <mlir/IR/BuiltinOps.h>

#include <map>

namespace quatrain {

/// The first place in the source that a location names.
vm::Site siteOf(mlir::Location location);

/// Numbers the places in the source that a program names, adding to its table.
class SiteTable {
public:
  explicit SiteTable(vm::Program &program) : sites(program.sites) {}
  uint32_t indexOf(mlir::Location location, llvm::StringRef message = "");

private:
  std::vector<vm::Site> &sites;
  std::map<std::tuple<std::string, uint32_t, uint32_t, std::string>, uint32_t> indices;
};

/// Fills in the parties, ports, functions, kernels and sites.
///
/// A module that is to be traced, and not stored, may have types and operations of its own. Each such value is a
/// `Field`, and each such operation a `Primitive` whose index is its place in the list that this gives. That goes for
/// `!quat.int` too, where widths are not narrowed, and then a whole buffer is one value.
std::vector<mlir::Operation *> emitBytecode(mlir::ModuleOp module, vm::Program &program);

} // namespace quatrain
