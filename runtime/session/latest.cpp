#include "runtime/session/latest.h"

#include "model/encoding.h"
#include "runtime/core/taint.h"

namespace quatrain {

Digest digestOf(const vm::PortValues &values) {
  Digest digest{};
  for (const std::optional<vm::Words> &words : values)
    if (words)
      digest = sha256({bytesOf(digest), {reinterpret_cast<const char *>(words->data()), 8 * words->size()}});
  // All that it decides is whether the last run had the same inputs.
  return madePublic(digest);
}

} // namespace quatrain
