// Files too large to copy: read by mapping, and written in pieces. `kind` is what messages call the file.
#pragma once

#include "runtime/core/secrets.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace quatrain {

/// Closes a file at the end of its life, unless the number is negative.
struct FileDescriptor {
  explicit FileDescriptor(int number) : number(number) {}
  FileDescriptor(const FileDescriptor &) = delete;
  FileDescriptor &operator=(const FileDescriptor &) = delete;
  ~FileDescriptor();
  int number;
};

/// The bytes of a file, which must not change while they are mapped, or a copy of bytes that came another way.
class InputFile {
public:
  /// Throws `Refused` unless the path names a regular file that can be read.
  InputFile(const std::string &path, std::string_view kind);
  explicit InputFile(std::string bytes) : copy(std::move(bytes)), view(copy) {}
  InputFile(const InputFile &) = delete;
  InputFile &operator=(const InputFile &) = delete;
  ~InputFile();

  std::string_view bytes() const { return view; }
  /// Takes a part's pages out of this process's memory. They come back if they are read again.
  void release(std::string_view part) const;

private:
  std::string copy;
  std::string_view view;
  bool isMapped = false;
};

/// Its methods throw `Unavailable` if the system cannot write.
class OutputFile {
public:
  enum class Readers { Anyone, Owner };

  /// Creates or empties the file, or throws `Refused`. Throws `Unavailable` if its disk lacks `expectedBytes`.
  OutputFile(const std::string &path, std::string_view kind, uint64_t expectedBytes, Readers readers = Readers::Anyone);

  void write(std::string_view bytes);
  uint64_t size() const { return flushed + buffer.size(); }
  /// Replaces bytes that have been written.
  void overwrite(uint64_t offset, std::string_view bytes);
  /// Without this, the end of the file is lost.
  void finish();

private:
  void writeAt(uint64_t offset, std::string_view bytes);
  void flush();

  std::string kind;
  FileDescriptor descriptor;
  SecretVector<char> buffer;
  uint64_t flushed = 0;
};

} // namespace quatrain
