#include "runtime/core/container.h"

#include "model/encoding.h"

#include <algorithm>
#include <cstring>

namespace quatrain {
namespace {

/// The first byte is not ASCII and the last three catch a transfer that rewrites line ends, as in PNG.
constexpr std::string_view magic = "\x89QTRN\r\n\x1a";

struct Header {
  char magic[8];
  char kind[12];
  uint32_t version;
  uint64_t payloadSize;
  Digest program;
};
static_assert(sizeof(Header) == 64);

std::string kindName(const Header &header) {
  std::string name(header.kind, strnlen(header.kind, sizeof(header.kind)));
  std::ranges::replace_if(name, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return name;
}

} // namespace

std::string envelopeHeader(FileKind kind, const Digest &program, uint64_t payloadSize) {
  Header header{{}, {}, kind.version, payloadSize, program};
  magic.copy(header.magic, sizeof(header.magic));
  kind.name.copy(header.kind, sizeof(header.kind));
  return std::string(bytesOf(header));
}

std::string seal(FileKind kind, const Digest &program, std::string_view payload) {
  std::string file = envelopeHeader(kind, program, payload.size());
  // Growing later would free a copy of the payload, which may be a key.
  file.reserve(file.size() + payload.size() + sizeof(Digest));
  file += payload;
  file += bytesOf(sha256({file}));
  return file;
}

std::string kindOfEnvelope(std::string_view file) {
  Header header{};
  file.copy(reinterpret_cast<char *>(&header), sizeof(header));
  return file.starts_with(magic) ? kindName(header) : "";
}

Contents unseal(FileKind kind, std::string_view file, Checksum checksum) {
  const std::string wanted(kind.name);
  if (file.empty() || !magic.starts_with(file.substr(0, magic.size())))
    throw Refused("the file is not a Quatrain " + wanted + " file");
  constexpr size_t overhead = sizeof(Header) + sizeof(Digest);
  if (file.size() < overhead)
    throw Refused("the file is cut short");
  Header header;
  std::memcpy(&header, file.data(), sizeof(header));
  if (header.payloadSize > file.size() - overhead)
    throw Refused("the file is cut short");
  std::string_view sealed = file.substr(0, sizeof(header) + header.payloadSize);
  if (checksum == Checksum::Verify && file.substr(sealed.size()) != bytesOf(sha256({sealed})))
    throw Refused("the file is damaged: its checksum is wrong");
  if (kindName(header) != wanted)
    throw Refused("the file is of another kind: it is a Quatrain " + kindName(header) + " file, not a Quatrain " +
                  wanted + " file");
  if (header.version == 0)
    refuseMalformed("its format version is 0");
  if (header.version > kind.version)
    throw Refused("the file is from a later version of Quatrain: its format is " + std::to_string(header.version) +
                  ", and this build reads up to " + std::to_string(kind.version));
  return {header.version, header.program, sealed.substr(sizeof(header))};
}

} // namespace quatrain
