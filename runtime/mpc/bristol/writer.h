// Writes a program's circuit, every loop unrolled, in Bristol Fashion. docs/guide/bristol.md describes the format.
#pragma once

#include "model/vm/program.h"

namespace quatrain::bristol {

/// One element of a port, as so many wires.
struct Scalar {
  uint32_t port;
  uint64_t element;
  uint32_t bits;
};
using Values = std::vector<std::vector<Scalar>>;

/// The program is a `yao` one whose inputs all belong to party 0, which feeds their bits as they are. `inputs` names
/// each element of each input port once, at the port's width. Throws `Refused` if the circuit is too large for a file.
std::string write(const vm::Program &program, const Values &inputs, const Values &outputs, bool withVerdict);

} // namespace quatrain::bristol
