#include "runtime/obfuscation/ggh15/folder.h"

#include "model/encoding.h"
#include "runtime/core/draft.h"

#include <algorithm>
#include <cstring>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace quatrain::ggh15 {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view unfinished = ".part";

std::string lastFailure() { return std::generic_category().message(errno); }

} // namespace

void Folder::create() const {
  if (mkdir(path.c_str(), readers == OutputFile::Readers::Owner ? 0700 : 0777) != 0 && errno != EEXIST)
    throw Refused("cannot make the folder " + path.string() + ": " + lastFailure());
}

std::unique_ptr<FileDescriptor> Folder::lock() const {
  auto descriptor = std::make_unique<FileDescriptor>(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (descriptor->number < 0)
    throw Refused("cannot open the folder " + path.string() + ": " + lastFailure());
  if (flock(descriptor->number, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw Refused("another command is at work in " + path.string());
  return descriptor;
}

void Folder::requireRoom(uint64_t bytes) const {
  std::error_code unknown;
  if (fs::space_info disk = fs::space(path, unknown); disk.capacity > 0 && disk.available < bytes)
    throw Unavailable(path.string() + " needs " + std::to_string((bytes >> 20) + 1) + " MiB more, and its disk has " +
                      std::to_string(disk.available >> 20) + " free");
}

bool Folder::has(const std::string &name) const {
  std::error_code absent;
  return fs::exists(path / name, absent);
}

bool Folder::isFresh() const {
  std::error_code absent;
  return std::ranges::all_of(fs::directory_iterator(path, absent),
                             [](const fs::directory_entry &entry) { return entry.path().extension() == unfinished; });
}

void Folder::remove(const std::string &name) const {
  std::error_code failure;
  if (fs::remove(path / name, failure); failure)
    throw Unavailable("cannot remove " + (path / name).string() + ": " + failure.message());
}

void Folder::write(const std::string &name, FileKind kind, std::string_view bytes) const {
  std::string header = envelopeHeader(kind, program, identity.size() + bytes.size()).append(bytesOf(identity));
  writeParts(name, kind.name, {header, bytes, bytesOf(sha256({header, bytes}))});
}

void Folder::writeParts(const std::string &name, std::string_view kind,
                        std::initializer_list<std::string_view> parts) const {
  const std::string temporary = name + std::string(unfinished);
  remove(temporary);
  uint64_t size = 0;
  for (std::string_view part : parts)
    size += part.size();
  auto write = [&](const Draft &draft) {
    OutputFile file(draft.path(), kind, size);
    for (std::string_view part : parts)
      file.write(part);
    file.finish();
  };
  writeAtomically(path / name, readers == OutputFile::Readers::Owner ? 0600 : 0666, write, temporary);
}

Folder::Loaded Folder::load(const std::string &name, FileKind kind, uint64_t size, bool isAnyIdentity) const {
  try {
    Loaded loaded{std::make_unique<InputFile>(path / name, kind.name), {}, {}};
    Contents contents = unseal(kind, loaded.file->bytes());
    if (contents.program != program)
      throw Refused("it belongs to another program, or to one built with other options");
    if (contents.payload.size() != identity.size() + size)
      refuseMalformed("it has the wrong length");
    std::memcpy(loaded.identity.data(), contents.payload.data(), identity.size());
    if (!isAnyIdentity && loaded.identity != identity)
      throw Refused("it comes from other keys");
    loaded.bytes = contents.payload.substr(identity.size());
    return loaded;
  } catch (const Refused &refusal) {
    throw Refused("cannot use " + (path / name).string() + ": " + refusal.what());
  }
}

Folder::Loaded Folder::read(const std::string &name, FileKind kind, uint64_t size) const {
  return load(name, kind, size, false);
}

Folder::Loaded Folder::adopt(const std::string &name, FileKind kind, uint64_t size) {
  Loaded loaded = load(name, kind, size, true);
  identity = loaded.identity;
  return loaded;
}

} // namespace quatrain::ggh15
