// A batch's messages, between a verifier and a prover or between the ranks of one prover.
#pragma once

#include "runtime/proofs/ginger/batch.h"

namespace quatrain::ginger {

/// Each message is received with the size that it was sent with.
class Channel {
public:
  virtual ~Channel() = default;
  virtual void send(std::span<const std::byte> message) = 0;
  virtual void receive(std::span<std::byte> message) = 0;
  virtual void flush() = 0;

  template <typename Items> void sendAll(const Items &items) { send(std::as_bytes(std::span(items))); }
  template <typename Items> void receiveAll(Items &items) { receive(std::as_writable_bytes(std::span(items))); }
  void sendNumber(uint64_t number) { sendAll(std::array{number}); }
  /// Throws `BadPeer` for one past `greatest`.
  uint64_t receiveNumber(uint64_t greatest);
};

/// The prover at the other end of a channel.
class RemoteProver final : public Prover {
public:
  RemoteProver(const Plan &plan, Channel &channel) : plan(plan), channel(channel) {}

  void begin(const Request &request) override;
  /// Throws `Refused` if the prover expects other inputs.
  Claims commit() override;
  void ask(const Challenge &challenge, size_t count) override;
  void answer(const TakeAnswers &take) override;

  /// Ends a batch from wherever it stands, so that the channel is ready for another.
  void abandon();

private:
  enum class Next { Begin, Commit, Ask, Answer };

  const Plan &plan;
  Channel &channel;
  Next next = Next::Begin;
  /// Of the request, and then those whose answers are still to come.
  size_t instances = 0;
};

/// What a batch starts with. Between ranks, anything else says that no more will come.
constexpr uint64_t batchMarker = 0x68637461'62726701;

/// Reads what follows the marker.
Request receiveRequest(const Plan &plan, Channel &channel);
/// Tells the verifier, and throws `Refused`, if the request's inputs are not the `expected` ones.
void requireInputs(Channel &channel, const Request &request, const Batch &expected);
/// The rest of the prover's side. Gives the outputs that it has claimed.
Batch serveRequest(const Plan &plan, Channel &channel, const Request &request, Prover &prover);

} // namespace quatrain::ginger
