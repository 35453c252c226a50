// Keeps what a server has made of its inputs, for as long as the caller gives the same ones.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

namespace quatrain {

/// Stands for one set of inputs that does not change. Each new one differs from all others, even for equal values:
/// comparing values would let a server's time show whether its secrets are those of the last run.
class InputsId {
public:
  bool operator==(const InputsId &) const = default;

private:
  static inline std::atomic<uint64_t> count = 0;
  uint64_t number = count++;
};

/// Threads may share it.
template <typename Model> class Latest {
public:
  template <typename Make> std::shared_ptr<const Model> of(InputsId wanted, Make make) {
    std::lock_guard lock(mutex);
    if (!model || inputs != wanted) {
      model.reset();
      model = make();
      inputs = wanted;
    }
    return model;
  }

private:
  std::mutex mutex;
  InputsId inputs;
  std::shared_ptr<const Model> model;
};

} // namespace quatrain
