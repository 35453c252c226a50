#include "runtime/core/draft.h"

#include "model/error.h"

#include <fcntl.h>
#include <unistd.h>

namespace quatrain {
namespace {

namespace fs = std::filesystem;

int require(int result) {
  if (result < 0)
    throw std::system_error(errno, std::generic_category());
  return result;
}

/// Unlike `fs::weakly_canonical`, this follows a link to a file that is yet to be made.
fs::path resolved(fs::path path) {
  for (path = fs::weakly_canonical(fs::absolute(path)); fs::is_symlink(path);)
    path = fs::weakly_canonical(path.parent_path() / fs::read_symlink(path));
  return path;
}

std::string hiddenName() { return ".quatrain-" + std::to_string(randomValue<uint64_t>()) + ".tmp"; }

} // namespace

Draft::Draft(const fs::path &given, unsigned mode, const std::string &name)
    : target(resolved(given)), temporary(target.parent_path() / (name.empty() ? hiddenName() : name)),
      descriptor(open(mode)) {}

int Draft::open(unsigned mode) {
  int number = ::open(target.parent_path().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
  hasTemporaryName = number < 0 && errno == EOPNOTSUPP;
  return require(hasTemporaryName ? ::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode) : number);
}

Draft::~Draft() {
  if (hasTemporaryName)
    unlink(temporary.c_str());
}

std::string Draft::path() const { return "/proc/self/fd/" + std::to_string(descriptor.number); }

void Draft::sync() const { require(fsync(descriptor.number)); }

void Draft::link(bool replaces) {
  if (hasTemporaryName)
    return;
  require(linkat(AT_FDCWD, path().c_str(), AT_FDCWD, (replaces ? temporary : target).c_str(), AT_SYMLINK_FOLLOW));
  hasTemporaryName = replaces;
}

void Draft::withdraw() const noexcept {
  if (std::error_code absent; fs::equivalent(target, path(), absent))
    unlink(target.c_str());
}

void Draft::replace() {
  if (hasTemporaryName)
    require(rename(temporary.c_str(), target.c_str()));
  hasTemporaryName = false;
}

void writeAtomically(const fs::path &target, unsigned mode, const std::function<void(const Draft &)> &write,
                     const std::string &temporary) {
  try {
    Draft draft(target, mode, temporary);
    write(draft);
    draft.link(fs::exists(target));
    draft.replace();
  } catch (const std::system_error &error) {
    std::string message = "cannot write " + target.string() + ": " + error.code().message();
    if (int code = error.code().value(); code == ENOENT || code == ENOTDIR || code == EACCES || code == EROFS)
      throw Refused(message);
    throw Unavailable(message);
  }
}

} // namespace quatrain
