#include "runtime/core/files.h"

#include "model/error.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <system_error>
#include <unistd.h>
#include <utility>

namespace quatrain {
namespace {

constexpr size_t mebibyte = 1 << 20;

std::string failure(std::string_view verb, std::string_view kind) {
  std::string reason = std::generic_category().message(errno);
  reason[0] = static_cast<char>(std::tolower(reason[0]));
  return "cannot " + std::string(verb) + " the " + std::string(kind) + " file: " + reason;
}

uint64_t sizeOfRegularFile(const FileDescriptor &descriptor, std::string_view verb, std::string_view kind) {
  struct stat status;
  if (descriptor.number < 0 || fstat(descriptor.number, &status) != 0)
    throw Refused(failure(verb, kind));
  if (!S_ISREG(status.st_mode))
    throw Refused("cannot " + std::string(verb) + " the " + std::string(kind) + " file: it is not a regular file");
  return status.st_size;
}

/// Opening a named pipe would otherwise wait for its other end.
constexpr int commonFlags = O_CLOEXEC | O_NONBLOCK;

} // namespace

FileDescriptor::~FileDescriptor() {
  if (number >= 0)
    close(number);
}

InputFile::InputFile(const std::string &path, std::string_view kind) {
  FileDescriptor descriptor(open(path.c_str(), O_RDONLY | commonFlags));
  uint64_t size = sizeOfRegularFile(descriptor, "read", kind);
  if (size == 0)
    return;
  void *start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor.number, 0);
  if (start == MAP_FAILED)
    throw Unavailable(failure("map", kind));
  view = {static_cast<const char *>(start), size};
  isMapped = true;
}

InputFile::~InputFile() {
  if (isMapped)
    munmap(const_cast<char *>(view.data()), view.size());
}

void InputFile::release(std::string_view part) const {
  if (!isMapped)
    return;
  size_t intoPage = static_cast<size_t>(part.data() - view.data()) % sysconf(_SC_PAGESIZE);
  madvise(const_cast<char *>(part.data()) - intoPage, part.size() + intoPage, MADV_DONTNEED);
}

OutputFile::OutputFile(const std::string &path, std::string_view kind, uint64_t expectedBytes, Readers readers)
    : kind(kind), descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | commonFlags,
                                  readers == Readers::Owner ? 0600 : 0666)) {
  sizeOfRegularFile(descriptor, "write", kind);
  // A file system that keeps no count says that it has no blocks.
  if (struct statvfs disk; fstatvfs(descriptor.number, &disk) == 0 && disk.f_blocks > 0)
    if (uint64_t room = uint64_t{disk.f_bavail} * disk.f_frsize; room < expectedBytes)
      throw Unavailable("the " + this->kind + " file needs " + std::to_string(expectedBytes / mebibyte + 1) +
                        " MiB, and its disk has " + std::to_string(room / mebibyte) + " free");
}

void OutputFile::write(std::string_view bytes) {
  if (buffer.size() + bytes.size() > mebibyte)
    flush();
  if (bytes.size() > mebibyte)
    writeAt(std::exchange(flushed, flushed + bytes.size()), bytes);
  else
    buffer.insert(buffer.end(), bytes.begin(), bytes.end());
}

void OutputFile::overwrite(uint64_t offset, std::string_view bytes) {
  flush();
  writeAt(offset, bytes);
}

void OutputFile::finish() {
  flush();
  if (close(std::exchange(descriptor.number, -1)) != 0)
    throw Unavailable(failure("write", kind));
}

void OutputFile::writeAt(uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    ssize_t written = pwrite(descriptor.number, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR)
      continue;
    if (written < 0)
      throw Unavailable(failure("write", kind));
    offset += written;
    bytes.remove_prefix(written);
  }
}

void OutputFile::flush() {
  writeAt(flushed, {buffer.data(), buffer.size()});
  flushed += buffer.size();
  buffer.clear();
}

} // namespace quatrain
