// What the generator and the evaluator share.
//
// Under `mpirun`, rank 0 alone does the transfers, the commitments and the ending, so each holds for all copies. The
// link of any other rank carries only the messages of its share of the copies.
#pragma once

#include "runtime/mpc/kss/stream.h"
#include "runtime/net/cluster/cluster.h"
#include "runtime/session/protocol.h"

namespace quatrain::kss {

std::unique_ptr<Role> makeGenerator(const vm::Program &program, link::Link &link, const Digest &linkId,
                                    Deviation deviation = {});
std::unique_ptr<Role> makeEvaluator(const vm::Program &program, link::Link &link, const Digest &linkId,
                                    Deviation deviation = {});

/// The generator's last message of a run: the evaluator has proved its claim.
constexpr uint8_t acknowledgement = 'A';

/// What binds the generator to a copy before the hash of its input is tossed.
struct Commitments {
  Digest seed, opening;
};

/// Whether the evaluator has evaluated a copy, and under time priority the transfer key that shows so.
struct Evidence {
  Block isEvaluated, key;
};

/// The bytes of a toss, and of the two parties' comparison of their ranks.
constexpr uint64_t tossTraffic = sizeof(Digest) + 2 * sizeof(Block), ranksTraffic = 4 * sizeof(uint32_t);

class Party : public Role {
public:
  Party(const vm::Program &program, int32_t party, link::Link &link, const Digest &linkId, Deviation deviation);

  vm::PortValues run(const vm::PortValues &inputs) final;
  void useThreads(unsigned count) final { threads = count; }
  void useRecord(const PeerRecord &given) final { record = given; }
  void addStats(Stats &stats) final;

protected:
  using Copies = std::vector<uint32_t>;

  /// Plays a run. On rank 0, gives the bits of the outputs that this party sees, in the places that the layout has.
  virtual Bits play(Bits fed) = 0;
  /// How many copies this rank takes through the circuit in a run.
  virtual uint64_t plannedCopies() const = 0;

  /// Adds the time and the traffic of `work` to one of the run's steps.
  void step(const char *name, const std::function<void()> &work);
  /// A value that neither party can steer. The generator commits to its share, and opens it second.
  Block toss();
  /// For each copy, whether it is evaluated. In constant time.
  Bits cut(const Block &coin) const;

  /// This rank's share of all copies, or of those whose mark is `wanted`.
  Copies shareOf(const Bits &marks, uint8_t wanted) const;
  Copies shareOfAll() const { return shareOf(Bits(layout.copies), 0); }
  uint64_t shareSize(uint32_t count) const { return shareOf(Bits(count), 0).size(); }
  /// Gives every rank the `count` items that rank 0's vector has.
  template <typename Vector> void broadcast(Vector &items, size_t count) const {
    if (ranks.size() == 1)
      return;
    std::string bytes = ranks.broadcast({reinterpret_cast<const char *>(items.data()), std::span(items).size_bytes()});
    cluster::requireInStep(bytes.size() == count * sizeof(items[0]));
    items.resize(count);
    bytes.copy(reinterpret_cast<char *>(items.data()), bytes.size());
    wipe(bytes.data(), bytes.size());
  }
  /// `records` has equally many items for each copy. Rank 0 gets those of the copies that each rank names.
  template <typename Vector> void gather(const Copies &own, Vector &records) const {
    gatherBytes(own, std::as_writable_bytes(std::span(records)));
  }

  /// Garbles the copies from these labels for 0, and moves their headers, tables and trailers. Gives the outputs'
  /// labels.
  std::vector<Blocks> garble(Batch &batch, LaneMachine &machine, std::vector<Copy::Labels> labels, Route route);
  /// Runs the program on labels of encoded inputs.
  std::vector<Blocks> runCircuit(Batch &batch, LaneMachine &machine, garbling::LaneTask task, Route tables,
                                 std::vector<Copy::Labels> labels);

  template <typename Vector> void sendAll(const Vector &items) { link.send(std::as_bytes(std::span(items))); }
  template <typename Vector> Vector receiveAll(size_t count) {
    Vector items(count);
    link.receive(std::as_writable_bytes(std::span(items)));
    return items;
  }
  void deviate(Point point, uint32_t copy, std::span<Block> blocks) const {
    if (deviation)
      deviation(point, copy, blocks);
  }

  const Layout layout;
  link::Link &link;
  const cluster::Cluster ranks;
  Stream stream;
  PeerRecord record;
  /// Of the run in hand.
  Block runId{};
  std::optional<InputEncoding> encoding;
  std::optional<InputHash> inputHash;

private:
  void gatherBytes(const Copies &own, std::span<std::byte> records) const;
  void compareRanks();
  Bits feed(const vm::PortValues &values);
  void gatherTraffic();

  const vm::Program &program;
  const int32_t party;
  const Digest linkId;
  const Deviation deviation;
  vm::Machine localMachine;
  unsigned threads = 0;
  uint64_t runs = 0;
  const vm::PortValues *inputs = nullptr;
  vm::PortValues outputs;
  std::mutex outputsMutex;
  /// Since the last `addStats`.
  Stats measured;
};

} // namespace quatrain::kss
