// A kernel's arguments are one struct, which the host and nvcc both compile.
#pragma once

#include <cstddef>
#include <cstdint>

/// Ties the struct to the `QUATRAIN_KERNEL` of the same name.
#define QUATRAIN_LAUNCH(Launch, threadsInBlock)                                                                        \
  static constexpr const char *name = "run" #Launch;                                                                   \
  static constexpr unsigned threads = threadsInBlock
