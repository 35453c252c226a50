// What the MPI module gives the runtime. Only the module links MPI, so an install runs where there is none.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace quatrain::cluster {

/// Any thread may call it. MPI ends the whole job if a call fails.
class Transport {
public:
  /// Called again and again while a message is on its way.
  using Wait = std::function<void()>;

  virtual ~Transport() = default;
  virtual void send(uint32_t to, uint32_t channel, const void *bytes, int count, const Wait &wait) = 0;
  virtual void receive(uint32_t from, uint32_t channel, void *bytes, int count, const Wait &wait) = 0;
  virtual uint32_t rank() const = 0;
  virtual uint32_t size() const = 0;
};

/// For tests, in place of `join`.
void standInForMpi(Transport *standIn);

} // namespace quatrain::cluster

/// Starts MPI, which ends when the result is deleted.
extern "C" quatrain::cluster::Transport *quatrainStartMpi();
