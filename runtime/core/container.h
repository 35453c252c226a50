// The envelope of each of our binary files. docs/reference/formats.md gives its layout.
#pragma once

#include "runtime/core/digest.h"

#include <string>
#include <string_view>

namespace quatrain {

struct FileKind {
  /// Up to 12 lower-case letters, digits and spaces. Messages call the file by it.
  std::string_view name;
  /// The version that this build writes, and the latest that it reads. The first is 1.
  uint32_t version;
};

struct Contents {
  uint32_t version;
  /// The hash of the compiled program that the file belongs to.
  Digest program;
  std::string_view payload;
};

std::string seal(FileKind kind, const Digest &program, std::string_view payload);

/// For a file that is written in pieces: this, then the payload, and then SHA-256 of both.
std::string envelopeHeader(FileKind kind, const Digest &program, uint64_t payloadSize);

/// The name of a file's kind, or nothing if it has no envelope.
std::string kindOfEnvelope(std::string_view file);

enum class Checksum { Verify, Skip };

/// Throws `Refused` for a file of another kind or a later version, or one that is damaged or cut short.
Contents unseal(FileKind kind, std::string_view file, Checksum checksum = Checksum::Verify);

} // namespace quatrain
