// Ownership of OpenSSL's objects, and its errors as exceptions.
#pragma once

#include <memory>
#include <string>

namespace quatrain {

template <auto Free> struct FreeWith {
  template <typename T> void operator()(T *object) const { Free(object); }
};
template <typename T, auto Free> using Owned = std::unique_ptr<T, FreeWith<Free>>;

/// The reason for this thread's oldest OpenSSL error. Empties its queue of errors.
std::string takeOpensslError();

[[noreturn]] void throwOpensslError();

/// Passes on the result of a call that fails, with 0 or null, only when the surroundings do.
template <typename T> T ensure(T result) {
  if (!result)
    throwOpensslError();
  return result;
}

} // namespace quatrain
