#include "runtime/proofs/groth16/record.h"

#include "runtime/core/files.h"
#include "runtime/proofs/groth16/hasher.h"

#include <fcntl.h>
#include <filesystem>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace quatrain::groth16 {
namespace {

/// A relative path is ignored: it would lead into the working folder, which may have come with the key.
std::filesystem::path folderIn(const char *variable) {
  const char *value = std::getenv(variable);
  return value && value[0] == '/' ? value : "";
}

/// A descriptor, or -1.
int openFolder() {
  std::filesystem::path cache = folderIn("XDG_CACHE_HOME"), home = folderIn("HOME");
  if (cache.empty() && home.empty())
    return -1;
  std::filesystem::path folder;
  for (const auto &part : (cache.empty() ? home / ".cache" : cache) / "quatrain" / "checked-keys")
    mkdir((folder /= part).c_str(), 0700);
  FileDescriptor opened(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status;
  bool isPrivate = fstat(opened.number, &status) == 0 && status.st_uid == geteuid() && (status.st_mode & 0022) == 0;
  return isPrivate ? std::exchange(opened.number, -1) : -1;
}

} // namespace

bool Record::has(const Digest &entry) {
  if (!entries.contains(entry) && faccessat(FileDescriptor(openFolder()).number, toHex(entry).c_str(), F_OK, 0) == 0)
    addInMemory(entry);
  return entries.contains(entry);
}

void Record::add(const Digest &entry) {
  addInMemory(entry);
  FileDescriptor folder(openFolder());
  FileDescriptor created(openat(folder.number, toHex(entry).c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
}

} // namespace quatrain::groth16
