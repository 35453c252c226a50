#include "runtime/proofs/groth16/record.h"

#include "runtime/core/marks.h"

namespace quatrain::groth16 {
namespace {

Marks checkedKeys() { return {Marks::Base::Cache, "checked-keys"}; }

} // namespace

bool Record::has(const Digest &entry) {
  if (!entries.contains(entry) && checkedKeys().has(entry))
    addInMemory(entry);
  return entries.contains(entry);
}

void Record::add(const Digest &entry) {
  addInMemory(entry);
  checkedKeys().add(entry);
}

} // namespace quatrain::groth16
