// The obfuscator whose keys test/formats/files keeps. Those of the smallest real program would take 13 MB.
#pragma once

#include "runtime/obfuscation/ggh15/obfuscator.h"

namespace quatrain::test {

/// Two layers of one bit each, and two states between them.
inline ggh15::Obfuscator toyObfuscator() {
  branching::LayeredProgram layered;
  layered.symbolBits = {1, 1};
  return {layered, {2, 2, 3, 26, 2}, {}, 1};
}

/// Accepts two bits that differ.
inline branching::Diagram toyDiagram() {
  using Move = std::array<uint32_t, 2>;
  return {{{Move{0, 1}}, {Move{0, 1}, Move{1, 0}}}, {0, 1}};
}

} // namespace quatrain::test
