// The card's `garbling::Lanes`.
#include "runtime/core/secrets.h"
#include "runtime/crypto/garbling/circuit.h"
#include "runtime/device/cuda/levels.h"
#include "runtime/device/cuda/machine.h"

#include <array>
#include <bit>
#include <cstring>

namespace quatrain::cuda {
namespace {

using garbling::LaneTask;

uint8_t timesX(uint8_t byte) { return byte << 1 ^ (byte >> 7) * 0x1b; }

/// The S-box is an affine map of the inverse in GF(2^8), whose units are the powers of x + 1.
std::vector<uint32_t> roundTable() {
  std::array<uint8_t, 255> powers{1};
  for (size_t exponent = 1; exponent < powers.size(); ++exponent)
    powers[exponent] = powers[exponent - 1] ^ timesX(powers[exponent - 1]);
  std::array<uint8_t, 256> inverses{};
  for (size_t exponent = 0; exponent < powers.size(); ++exponent)
    inverses[powers[exponent]] = powers[(powers.size() - exponent) % powers.size()];
  std::vector<uint32_t> table;
  for (uint8_t inverse : inverses) {
    uint8_t image = 0x63;
    for (int turn = 0; turn < 5; ++turn)
      image ^= std::rotl(inverse, turn);
    table.push_back(timesX(image) * 0x01000001U ^ image * 0x01010100U);
  }
  return table;
}

/// A program's kernels, on the card.
struct Circuits {
  struct Circuit {
    std::vector<Segment> segments;
    /// The AND gates of each piece, which the table stream is asked for as the CPU would ask.
    std::vector<uint32_t> pieces, outputs;
    uint32_t setSlots, firstOutput;
    Buffer gates, starts;
  };

  Circuits(Card &card, const char *image, std::span<const vm::Kernel> kernels)
      : card(card), image(image), aesTable(card.holding(roundTable())) {
    for (const vm::Kernel &kernel : kernels) {
      Levels levels(kernel, card.limits.segmentPieces * garbling::maxPieceAnds);
      std::vector<uint32_t> pieces;
      for (garbling::Circuit cut(kernel); const garbling::Piece &piece : cut.pieces())
        pieces.push_back(piece.andCount);
      all.push_back({levels.segments, pieces, kernel.outputs, vm::firstInputSlot + kernel.inputCount,
                     levels.firstOutput, card.holding(levels.gates), card.holding(levels.starts)});
      mostWires = std::max<size_t>(mostWires, levels.wires);
      mostOutputs = std::max(mostOutputs, kernel.outputs.size());
      mostAnds = std::max<size_t>(mostAnds, levels.segments[0].ands);
    }
  }

  Card &card;
  const char *image;
  Buffer aesTable;
  std::vector<Circuit> all;
  size_t mostWires = 0, mostOutputs = 0, mostAnds = 0;
};

/// It never holds the card while it waits for the table stream, whose other end may be in this process.
class CardLanes final : public garbling::Lanes {
public:
  CardLanes(const Circuits &circuits, LaneTask task, std::span<const Block> laneSeeds)
      : circuits(circuits), card(circuits.card), task(task), lanes(laneSeeds.size()), rowBytes(lanes * sizeof(Block)),
        hostTables(circuits.mostAnds * lanes * garbling::tableSize), outputs(circuits.mostOutputs * lanes),
        seeds(card.holding(laneSeeds)), laneFaults(card.pool.allocate(rowBytes)),
        wires(card.pool.allocate(circuits.mostWires * rowBytes)), tables(card, hostTables.size()) {
    card.queue.clear(laneFaults.get(), rowBytes);
  }

  void apply(uint32_t kernel, Block *slots, garbling::TableStream &stream) override {
    const Circuits::Circuit &circuit = circuits.all[kernel];
    card.copier.upload(wires.get(), slots, circuit.setSlots * rowBytes);
    std::span<const uint32_t> pieces = circuit.pieces;
    // The card garbles a segment while the host passes on the tables of the one before it.
    if (task == LaneTask::Garble)
      garble(circuit, circuit.segments[0]);
    for (size_t index = 0; index < circuit.segments.size(); ++index) {
      const Segment &segment = circuit.segments[index];
      bool isLast = index + 1 == circuit.segments.size();
      size_t bytes = segment.ands * lanes * garbling::tableSize,
             count = isLast ? pieces.size() : card.limits.segmentPieces;
      if (task == LaneTask::Garble) {
        const std::byte *made = tables.current();
        Mark done = card.queue.mark();
        if (!isLast)
          garble(circuit, circuit.segments[index + 1]);
        card.copier.download(hostTables.data(), made, bytes, serially, done);
      }
      exchangeTables(stream, pieces.first(count), segment.ands);
      pieces = pieces.subspan(count);
      if (task != LaneTask::Garble) {
        tables.turn();
        tables.put(0, hostTables.data(), bytes, serially);
        launch(circuit, segment);
      }
    }
    card.copier.download(outputs.data(), wires.get() + circuit.firstOutput * rowBytes,
                         circuit.outputs.size() * rowBytes);
    for (size_t output = 0; output < circuit.outputs.size(); ++output)
      std::memcpy(slots + circuit.outputs[output] * lanes, &outputs[output * lanes], rowBytes);
  }

  Block faults(size_t lane) override {
    Block found;
    card.copier.download(&found, laneFaults.get() + lane * sizeof(Block), sizeof(Block));
    return found;
  }

private:
  void garble(const Circuits::Circuit &circuit, const Segment &segment) {
    tables.turn();
    launch(circuit, segment);
  }

  void launch(const Circuits::Circuit &circuit, const Segment &segment) {
    card.queue.launch(circuits.image, lanes * RunLevels::threads,
                      RunLevels{itemsOf<LevelGate>(circuit.gates),
                                itemsOf<uint32_t>(circuit.starts) + segment.firstLevel,
                                itemsOf<uint32_t>(circuits.aesTable), seeds.get(), wires.get(), tables.current(),
                                laneFaults.get(), andsDone, segment.levels, segment.ands, uint32_t(lanes),
                                task != LaneTask::Evaluate, task != LaneTask::Garble},
                      RunLevels::sharedBytes);
    andsDone += segment.ands;
  }

  void exchangeTables(garbling::TableStream &stream, std::span<const uint32_t> pieces, size_t segmentAnds) {
    size_t first = 0;
    for (uint32_t ands : pieces) {
      auto [window, groupStride] = stream.next(ands);
      for (size_t group = 0; ands > 0 && group < lanes / garbling::groupLanes; ++group) {
        std::byte *ours = &hostTables[(group * segmentAnds + first) * garbling::groupTableSize];
        std::byte *theirs = window + group * groupStride;
        bool isOut = task == LaneTask::Garble;
        std::memcpy(isOut ? theirs : ours, isOut ? ours : theirs, ands * garbling::groupTableSize);
      }
      first += ands;
    }
  }

  const Circuits &circuits;
  Card &card;
  LaneTask task;
  size_t lanes, rowBytes;
  uint64_t andsDone = 0;
  std::vector<std::byte> hostTables;
  SecretVector<Block> outputs;
  Buffer seeds, laneFaults, wires;
  Feed tables;
};

class CardLaneDevice final : public garbling::LaneDevice {
public:
  CardLaneDevice(Card &card, const char *image, std::span<const vm::Kernel> kernels) : circuits(card, image, kernels) {}

  /// A lane takes a multiprocessor, and large cards have over a hundred.
  uint32_t groupsAtOnce() const override { return 32; }
  std::unique_ptr<garbling::Lanes> start(LaneTask task, std::span<const Block> seeds) const override {
    return std::make_unique<CardLanes>(circuits, task, seeds);
  }

private:
  Circuits circuits;
};

class CardLaneKernels final : public garbling::LaneKernels {
public:
  CardLaneKernels(Machine &machine, size_t index, const char *image) : card(machine.card(index)), image(image) {}

  std::unique_ptr<garbling::LaneDevice> prepare(std::span<const vm::Kernel> kernels) const override {
    return std::make_unique<CardLaneDevice>(card, image, kernels);
  }

private:
  Card &card;
  const char *image;
};

} // namespace

Family laneFamily() { return familyOf<garbling::LaneKernels, CardLaneKernels>("lanes", 0xf44e7f048bd0af63); }

} // namespace quatrain::cuda
