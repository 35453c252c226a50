// The digest of a mapped file's content, by which the record of checked keys knows it.
#pragma once

#include "runtime/core/digest.h"
#include "runtime/core/files.h"

#include <functional>
#include <mutex>
#include <optional>

namespace quatrain::groth16 {

/// Covers the parts' lengths and bytes. Their pieces are hashed in parallel, and leave memory on the way.
Digest hashInPieces(const InputFile &file, std::span<const std::string_view> parts, unsigned threads);

/// A digest that is computed when it is first wanted. Threads may share it.
class Fingerprint {
public:
  /// Of content that cannot change.
  Fingerprint() = default;
  /// A mapping shows what is later written into its file, so the digest is computed again after each such write.
  explicit Fingerprint(const std::string &path);

  /// Throws `Refused` if the content has changed. `kind` is what the message calls the file.
  Digest get(std::string_view kind, const std::function<Digest()> &compute);

private:
  struct Stamp {
    int64_t size = 0, seconds = 0, nanoseconds = 0;
    bool operator==(const Stamp &) const = default;
  };
  Stamp stampNow() const;

  FileDescriptor file{-1};
  std::mutex mutex;
  Stamp stamp;
  std::optional<Digest> digest;
};

} // namespace quatrain::groth16
