// A back end's own options, which a module holds as attributes named `quat.option.NAME`.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace quatrain {

inline llvm::StringRef stringOption(mlir::ModuleOp module, llvm::StringRef name, llvm::StringRef absent = "") {
  auto value = module->getAttrOfType<mlir::StringAttr>(("quat.option." + name).str());
  return value ? value.getValue() : absent;
}

/// A flag is 0 or 1.
inline uint64_t integerOption(mlir::ModuleOp module, llvm::StringRef name, uint64_t absent = 0) {
  auto value = module->getAttrOfType<mlir::IntegerAttr>(("quat.option." + name).str());
  return value ? value.getValue().getLimitedValue() : absent;
}

} // namespace quatrain
