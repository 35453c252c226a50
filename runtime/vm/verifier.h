// What makes a program safe to run, whoever wrote its file.
#pragma once

#include "model/vm/program.h"

#include <span>

namespace quatrain::vm {

constexpr unsigned maxCallDepth = 1024;
/// In one buffer or port, and along one dimension.
constexpr uint64_t maxElements = uint64_t{1} << 36;
/// In all of a program's registers, buffers and ports together, so that no size in bytes or cells overflows.
constexpr uint64_t maxStoredBits = uint64_t{1} << 52;
constexpr uint32_t maxSlots = 1U << 26;

/// Throws `Refused` unless the program keeps every promise of program.h and kernel.h that can be checked without
/// running it, and the limits above. A program with `locals` is under a protocol; any other has nothing wired.
void verify(const Program &program);

/// Consecutive inputs of a kernel: all wires, or all known bits.
struct InputSpan {
  Storage storage;
  uint64_t count;
  auto operator<=>(const InputSpan &) const = default;
};

/// Throws `Refused` unless the kernel's slots exist and its runs cover its gates.
void verifyKernelShape(const Kernel &kernel);

/// Throws `Refused` unless, from these inputs, each gate of a kernel of sound shape reads what its kind needs, and
/// each `And` run is independent.
void verifyKernelFlow(const Kernel &kernel, std::span<const InputSpan> inputs);

} // namespace quatrain::vm
