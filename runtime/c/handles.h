// What the C API's files share: the handles of programs and values, and the wall that exceptions stop at.
#pragma once

#include "runtime/c/runtime.h"
#include "runtime/session/protocol.h"

#include <deque>
#include <functional>

namespace quatrain::c {

struct Misuse : Error {
  explicit Misuse(const std::string &message) : Error(QUATRAIN_MISUSE, message) {}
};

/// Runs `work`, and turns whatever it throws into a status and this thread's last error.
quatrain_status guarded(const std::function<void()> &work) noexcept;

template <typename T> T *required(T *pointer, const char *name) {
  if (!pointer)
    throw Misuse(std::string("`") + name + "` is NULL");
  return pointer;
}

/// Gives the caller what `make` allocates, or NULL.
template <typename Handle, typename Make> quatrain_status making(Handle **handle, const Make &make) noexcept {
  if (handle)
    *handle = nullptr;
  return guarded([&] {
    required(handle, "the place for the new handle");
    *handle = make();
  });
}

/// A program, with its ports' names.
struct Described {
  explicit Described(std::string_view file);

  std::shared_ptr<const Executable> executable;
  std::vector<quatrain_port> inputs, outputs;
  std::deque<std::string> names;
};

/// Throws `Refused`, naming the port, unless the inputs are just those that `party` sees.
void requireInputs(const quatrain_inputs &inputs, int32_t party);
/// The same for any choice of ports. `otherwise` says why one is not wanted.
void requireInputs(const quatrain_inputs &inputs, const std::function<bool(const vm::Port &)> &isWanted,
                   const char *otherwise);
/// Throws `Misuse` unless the inputs were made for that program.
const quatrain_inputs &madeFor(const Described &described, const quatrain_inputs *inputs);

inline std::string_view viewOf(const void *bytes, size_t size) {
  return {static_cast<const char *>(required(bytes, "bytes")), size};
}

constexpr unsigned allThreads = 0;

} // namespace quatrain::c

struct quatrain_program {
  std::shared_ptr<const quatrain::c::Described> described;
};

struct quatrain_bytes {
  ~quatrain_bytes();

  std::string content;
};

struct quatrain_inputs {
  ~quatrain_inputs();

  std::shared_ptr<const quatrain::c::Described> described;
  quatrain::vm::PortValues values;
  quatrain::InputsId id = {};
};

struct quatrain_outputs {
  std::shared_ptr<const quatrain::c::Described> described;
  quatrain::vm::PortValues values;
  std::string text = {};
};
