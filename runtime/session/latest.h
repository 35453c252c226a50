// Keeps what a server has made of its inputs, for as long as they stay the same.
#pragma once

#include "runtime/core/digest.h"
#include "runtime/vm/ports.h"

#include <memory>
#include <mutex>

namespace quatrain {

Digest digestOf(const vm::PortValues &values);

/// Threads may share it.
template <typename Model> class Latest {
public:
  template <typename Make> std::shared_ptr<const Model> of(const vm::PortValues &inputs, Make make) {
    Digest wanted = digestOf(inputs);
    std::lock_guard lock(mutex);
    if (!model || digest != wanted) {
      model.reset();
      model = make();
      digest = wanted;
    }
    return model;
  }

private:
  std::mutex mutex;
  Digest digest{};
  std::shared_ptr<const Model> model;
};

} // namespace quatrain
