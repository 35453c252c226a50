// Tells apart the elements of a buffer that loads and stores name.
#pragma once

#include "dialects/quat/quat.h"

#include <map>

namespace quatrain {

/// Something known about some elements of one buffer, by their indices.
template <typename Fact> class ElementMap {
public:
  Fact *find(mlir::ValueRange indices) {
    auto [key, isConstant] = keyOf(indices);
    auto &facts = isConstant ? atConstants : atVariables;
    auto found = facts.find(key);
    return found == facts.end() ? nullptr : &found->second;
  }

  void set(mlir::ValueRange indices, Fact fact) {
    auto [key, isConstant] = keyOf(indices);
    (isConstant ? atConstants : atVariables)[key] = fact;
  }

  /// Whether these indices may name an element of which something is known.
  bool mayHold(mlir::ValueRange indices) const {
    auto [key, isConstant] = keyOf(indices);
    return !atVariables.empty() || (isConstant ? atConstants.contains(key) : !atConstants.empty());
  }

  /// Forgets every element that these indices may name.
  void forget(mlir::ValueRange indices) {
    auto [key, isConstant] = keyOf(indices);
    atVariables.clear();
    if (isConstant)
      atConstants.erase(key);
    else
      atConstants.clear();
  }

private:
  /// For each index its constant attribute, which is unique, or else the value itself.
  using Key = llvm::SmallVector<const void *, 3>;

  static std::pair<Key, bool> keyOf(mlir::ValueRange indices) {
    Key key;
    bool isConstant = true;
    for (mlir::Value index : indices) {
      auto constant = index.getDefiningOp<quat::ConstantOp>();
      key.push_back(constant ? constant.getValue().getAsOpaquePointer() : index.getAsOpaquePointer());
      isConstant &= bool(constant);
    }
    return {key, isConstant};
  }

  std::map<Key, Fact> atConstants, atVariables;
};

} // namespace quatrain
