// The `.qc` file. docs/reference/formats.md gives its layout.
#pragma once

#include "model/vm/program.h"
#include "runtime/core/digest.h"

#include <string>
#include <string_view>

namespace quatrain::vm {

/// Equal programs give equal bytes. It does not verify.
std::string serialize(const Program &program);

/// A program that has passed `verify`. Throws `Refused`.
Program load(std::string_view bytes);

struct HashedProgram {
  Program program;
  /// SHA-256 of all but the sites and what refers to them.
  Digest hash;
};

HashedProgram loadWithHash(std::string_view bytes);

/// The hash that the program would have, had another version of the compiler built the same code.
Digest hashUnderVersion(Program program, std::string_view compilerVersion);

} // namespace quatrain::vm
