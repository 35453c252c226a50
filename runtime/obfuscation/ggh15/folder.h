// A folder of sealed files that belong to one program and one set of keys. obfuscator.cpp gives their
// layouts.
#pragma once

#include "runtime/core/container.h"
#include "runtime/core/files.h"

#include <filesystem>

namespace quatrain::ggh15 {

class Folder {
public:
  /// A file's payload, after the identity that it starts with.
  struct Loaded {
    std::unique_ptr<InputFile> file;
    Digest identity;
    std::string_view bytes;
  };

  Folder(std::filesystem::path path, const Digest &program, OutputFile::Readers readers)
      : path(std::move(path)), program(program), readers(readers) {}

  /// Makes it if it is not there.
  void create() const;
  /// Keeps other processes out until the result is destroyed. Throws `Refused` if one is in.
  [[nodiscard]] std::unique_ptr<FileDescriptor> lock() const;
  /// Throws `Unavailable` if its disk has less.
  void requireRoom(uint64_t bytes) const;

  bool has(const std::string &name) const;
  /// Whether it holds nothing but what a kill left of a first file.
  bool isFresh() const;
  void remove(const std::string &name) const;

  /// The file appears whole, or not at all.
  void write(const std::string &name, FileKind kind, std::string_view bytes) const;
  /// The same, with no envelope.
  void writeParts(const std::string &name, std::string_view kind, std::initializer_list<std::string_view> parts) const;
  /// Throws `Refused`, naming the file, unless it is whole, of that size, and of this program and identity.
  Loaded read(const std::string &name, FileKind kind, uint64_t size) const;
  /// The same for any identity, which becomes the folder's.
  Loaded adopt(const std::string &name, FileKind kind, uint64_t size);

  const std::filesystem::path path;
  /// Random, and the same in a set of keys and in the obfuscation that they serve.
  Digest identity{};

private:
  Loaded load(const std::string &name, FileKind kind, uint64_t size, bool isAnyIdentity) const;

  Digest program;
  OutputFile::Readers readers;
};

} // namespace quatrain::ggh15
