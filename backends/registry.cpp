// Every back end that the compiler has.
#include "backends/plain/plain.h"
#include "backends/yao/yao.h"

namespace quatrain {

llvm::ArrayRef<const Backend *> allBackends() {
  static const std::vector<const Backend *> backends = {
      &plainBackend(),
      &yaoBackend(),
  };
  return backends;
}

} // namespace quatrain
