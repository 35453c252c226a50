// Which checks a key has passed: in this process, and in the user's cache.
#pragma once

#include "runtime/core/digest.h"

#include <mutex>
#include <set>

namespace quatrain::groth16 {

/// An entry is a digest of a check and of all that it read. Where none can be stored, each process checks for itself.
class Record {
public:
  bool has(const Digest &entry);
  void add(const Digest &entry);
  /// For as long as this object lives.
  void addInMemory(const Digest &entry) { entries.insert(entry); }

  /// Whoever uses the record holds this, so that threads that share a key wait for one check.
  std::mutex mutex;

private:
  std::set<Digest> entries;
};

} // namespace quatrain::groth16
