// What the server, who garbles, and the client, who evaluates, have in common. docs/internals/gazelle.md gives the
// protocol.
#pragma once

#include "runtime/crypto/garbling/runner.h"
#include "runtime/crypto/ot/ot.h"
#include "runtime/mpc/gazelle/plan.h"
#include "runtime/vm/machine.h"

namespace quatrain::gazelle {

std::unique_ptr<Role> makeClient(const Plan &plan, link::Link &link, const Digest &linkId);
std::unique_ptr<Role> makeServer(const Plan &plan, link::Link &link, const Digest &linkId);

/// The tape travels in chunks of at most this size, each after its length. No piece of it straddles two.
constexpr size_t tapeChunk = 2 * garbling::maxPieceAnds * garbling::tableSize;

/// The client's word that a run starts and that it is over, and the server's that it has its model.
constexpr uint8_t acknowledgement = 'A';

/// Hands out the items of an array, of which a malformed program may ask for too many.
template <typename T> class Supply {
public:
  Supply() = default;
  explicit Supply(std::span<T> items) : rest(items) {}

  std::span<T> take(size_t count) {
    if (count > rest.size())
      refuseMalformed("its circuit and its schedule are out of step");
    return std::exchange(rest, rest.subspan(count)).first(count);
  }
  bool isEmpty() const { return rest.empty(); }

private:
  std::span<T> rest;
};

class Party : public Role, protected garbling::Runner {
protected:
  Party(const Plan &plan, int32_t party, link::Link &link);

  void useThreads(unsigned count) final;
  /// Follows `useThreads`.
  ParallelFor parallel();

  /// Runs the main function over labels.
  void runCircuit(const Block &hashSeed);
  /// Both parties call this for each output and the verdict, in order. `party` is who sees it.
  virtual void reveal(std::span<const Block> labels, int32_t party, SecretVector<uint8_t> &bits) = 0;
  /// Throws `RunFailed` if the verdict says so.
  vm::PortValues outputs() const;

  /// Takes the layers and the recipe up to the round's stage, a stage's layers to one call of `exchange`.
  void advanceTo(const Round &round, const std::function<void(std::span<const he::Layer>)> &exchange);
  void restartSchedule(std::vector<he::Values> initial);
  /// As the circuit takes a share: its low bits, counted from the residue nearest to 0, and then whether that is
  /// negative.
  uint64_t wireForm(uint64_t share, uint32_t bits) const;
  /// What one bit of a released number is worth, modulo the plaintext modulus.
  uint64_t worthOf(uint32_t bit, vm::Value number, bool isSigned) const;
  uint64_t residueOf(const Block &hash) const;
  void expectAcknowledgement();

  const Plan &plan;
  const int32_t party;
  const Wires wires;
  const bool isStreamed;
  link::Link &link;
  /// Empty, or for the one plaintext modulus.
  std::vector<he::Values> values;
  /// The bits of each output port, and then the verdict's.
  std::vector<SecretVector<uint8_t>> revealed;

private:
  void output(uint32_t port, const void *cells) final;
  void verdict(const void *cell) final;

  vm::Machine machine;
  unsigned threads = 0;
  ParallelFor loop = parallelOn(0);
  uint32_t stage = 0;
  std::span<const he::Layer> layersLeft;
};

} // namespace quatrain::gazelle
