// Atomic writes: a file gets its name only once it is whole.
#pragma once

#include "runtime/core/files.h"

#include <filesystem>
#include <functional>

namespace quatrain {

/// A file with no name, of which a kill leaves nothing. NFS has none such, so there it has a temporary one. Its methods
/// throw `std::system_error`.
class Draft {
public:
  /// A symbolic link at `target` is followed. `temporary` is a free name in its folder, by default a hidden one.
  Draft(const std::filesystem::path &target, unsigned mode, const std::string &temporary = "");
  ~Draft();

  /// Where to write it.
  std::string path() const;
  void sync() const;

  // To publish several files as one, link them all, and then replace them all.

  /// The last step that can fail for want of room. Unless `replaces`, it fails if the target exists.
  void link(bool replaces);
  /// Undoes `link`.
  void withdraw() const noexcept;
  void replace();

private:
  int open(unsigned mode);

  const std::filesystem::path target, temporary;
  bool hasTemporaryName = false;
  const FileDescriptor descriptor;
};

/// Has `write` fill a draft, and publishes that. Throws `Refused` or `Unavailable`.
void writeAtomically(const std::filesystem::path &target, unsigned mode,
                     const std::function<void(const Draft &)> &write, const std::string &temporary = "");

} // namespace quatrain
