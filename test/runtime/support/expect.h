#pragma once

#include "model/error.h"

#include <gtest/gtest.h>

namespace quatrain::test {

/// Whether `action` throws `Expected`, with `fragment` in its message.
template <typename Expected, typename Action>
testing::AssertionResult throws(Action &&action, std::string_view fragment = "") {
  try {
    action();
  } catch (const std::exception &error) {
    if (dynamic_cast<const Expected *>(&error) && std::string_view(error.what()).find(fragment) != std::string::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "it threw " << typeid(error).name() << ": " << error.what();
  }
  return testing::AssertionFailure() << "it threw nothing";
}

} // namespace quatrain::test
