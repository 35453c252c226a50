// The compiled kernels. The build writes the file that holds them.
#pragma once

#include <span>
#include <string_view>

namespace quatrain::cuda {

struct Image {
  std::string_view name;
  const void *fatbin;
};

std::span<const Image> images();

} // namespace quatrain::cuda
