// Which values of a party's local work follow from its private inputs.
#pragma once

#include "model/vm/program.h"

namespace quatrain::vm {

/// It ignores the order of instructions, so a register or a buffer is secret if a secret ever reaches it.
class Secrecy {
public:
  /// Of what `entry` can reach. Nothing is secret unless that is one of the program's `locals`.
  ///
  /// Throws `Refused` if a secret is a condition or a count of trips, or is inverted. The compiler writes no such code,
  /// and the VM could not run it in constant time.
  Secrecy(const Program &program, uint32_t entry);

  /// `function` is one of the program's own.
  bool isSecret(const Function &function, uint32_t reg) const {
    return !secrets.empty() && secrets[firstNodes[&function - functions] + reg];
  }

  /// Whether the instruction is a load or a store at a secret index, which the VM does by a scan.
  bool isScan(const Function &function, const Instruction &instruction) const;
  /// How many positions along an axis the scan visits: all that a secret index can name, and else one.
  uint64_t reachOf(const Function &function, const Instruction &access, size_t axis) const;

private:
  const Function *functions;
  /// A function's registers are numbered from here, and then its buffers.
  std::vector<size_t> firstNodes;
  std::vector<bool> secrets;
};

/// The words that the scans of all parties' local work visit in one run.
uint64_t scannedWords(const Program &program);

} // namespace quatrain::vm
