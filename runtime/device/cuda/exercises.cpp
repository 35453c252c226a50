#include "runtime/device/cuda/exercises.h"

namespace quatrain::cuda {
namespace {

using Kind = lattice::RowOp::Kind;

/// Holds each window of a run, and gives them out again in the same order.
class Tape final : public garbling::TableStream {
public:
  explicit Tape(size_t groups) : groups(groups) {}

  Window next(uint32_t andCount) override {
    // Groups need not be neighbours.
    size_t stride = (andCount + size_t{1}) * garbling::groupTableSize;
    if (position == windows.size())
      windows.emplace_back(groups * stride, '\0');
    return {reinterpret_cast<std::byte *>(windows[position++].data()), stride};
  }

  std::vector<std::string> windows;
  size_t position = 0;

private:
  size_t groups;
};

} // namespace

std::string exerciseRing(const lattice::RingKernels &kernels, uint32_t degree, size_t terms,
                         const ParallelFor &parallelFor) {
  constexpr uint64_t step = 65536;
  const uint64_t primes[] = {lattice::primeBelow(uint64_t{1} << lattice::maxPrimeBits, step), step + 1,
                             lattice::primeAbove(uint64_t{1} << 35, step)};
  constexpr uint32_t count = std::size(primes);
  auto ring = kernels.ring(degree, primes);
  std::mt19937_64 random(5);
  std::vector<uint64_t> words(degree);
  std::vector<lattice::Row> rows;
  auto fresh = [&] { return rows.emplace_back(ring->allocate()).get(); };
  auto filled = [&](uint64_t prime) {
    for (size_t at = 0; at < degree; ++at)
      words[at] = at % 8 == 0 ? prime - 1 : at % 8 == 1 ? prime / 2 + at / 8 % 2 : random() % prime;
    uint64_t *row = fresh();
    ring->upload(row, words.data());
    return row;
  };

  uint64_t *a[count], *b[count];
  for (uint32_t prime = 0; prime < count; ++prime) {
    a[prime] = filled(primes[prime]);
    b[prime] = filled(primes[prime]);
  }
  std::vector<lattice::RowOp> first{{Kind::Overflow, 0, fresh(), {}}}, second;
  for (uint32_t prime = 0; prime < count; ++prime) {
    uint32_t other = (prime + 1) % count;
    first[0].terms.push_back({a[prime], nullptr, nullptr, prime});
    std::vector<lattice::Term> products{{nullptr, b[prime], nullptr, primes[prime] - 1}};
    for (size_t term = 1; term < terms; ++term)
      products.push_back({a[0], term % 2 ? b[other] : nullptr, term % 5 == 2 ? nullptr : b[prime], term});
    uint64_t *lifted = fresh(), *lowered = fresh(), *sum = fresh(), *twin = fresh();
    first.push_back({Kind::Forward, prime, lifted, {{a[other]}}, nullptr, other});
    first.push_back({Kind::Inverse, prime, lowered, {{b[prime], nullptr, nullptr, primes[prime] - 2}}});
    first.push_back({Kind::Sum, prime, sum, products, twin, 0, prime == 0 ? 2 * degree - 1 : prime == 1 ? 81 : 1});
    // These are in place.
    second.push_back({Kind::Forward, prime, a[prime], {{a[prime]}}, nullptr, prime});
    second.push_back({Kind::Inverse, prime, twin, {{twin}}});
    second.push_back({Kind::Sum, prime, sum, {{sum, nullptr, lowered}, {lifted}}});
  }
  ring->run(first, parallelFor);
  ring->run(second, parallelFor);
  std::string results;
  for (const lattice::Row &row : rows) {
    ring->download(words.data(), row.get());
    results += bytesOfAll(words);
  }
  return results;
}

vm::Kernel randomCircuit(uint32_t ands, uint32_t inputs) {
  std::mt19937_64 random(ands);
  vm::Kernel kernel{vm::firstInputSlot + inputs, inputs, {}, {}, {}};
  auto any = [&] { return uint32_t(vm::firstInputSlot + random() % inputs); };
  auto add = [&](vm::GateKind kind, uint32_t left, uint32_t right, uint32_t out) {
    kernel.gates.push_back({left, right, out});
    kernel.runs.push_back({kind, 1});
  };
  uint32_t spare = kernel.slotCount++;
  for (uint32_t gate = 0; gate < std::max(ands, 1U); ++gate) {
    uint32_t left = any(), right = any(), target = any();
    add(ands > 0 ? vm::GateKind::And : vm::GateKind::Xor, left, right, spare);
    add(vm::GateKind::Xor, spare, target, target);
    if (gate % 5 == 0) {
      add(vm::GateKind::Mask, gate % 2 ? vm::zeroSlot : vm::knownOneSlot, gate % 3 ? left : vm::oneSlot, spare);
      add(vm::GateKind::Xor, spare, right, right);
    }
  }
  for (uint32_t slot = vm::firstInputSlot + inputs; slot-- > vm::firstInputSlot;)
    kernel.outputs.push_back(slot);
  kernel.outputs.push_back(vm::oneSlot);
  return kernel;
}

std::string exerciseLanes(const garbling::LaneKernels &kernels, size_t lanes, uint32_t ands) {
  using enum garbling::LaneTask;
  const vm::Kernel circuits[] = {randomCircuit(ands, 300), randomCircuit(0, 2), randomCircuit(3, 5), {}};
  std::mt19937_64 random(6);
  auto randomBlocks = [&](size_t count) {
    std::vector<Block> blocks(count);
    for (Block &block : blocks)
      block = Block{random(), random()};
    return blocks;
  };
  std::vector<Block> seeds = randomBlocks(lanes), labels = randomBlocks(circuits[0].slotCount * lanes);
  auto device = kernels.prepare(circuits);
  Tape tape(lanes / garbling::groupLanes);
  std::string results;
  for (garbling::LaneTask task : {Garble, Evaluate, Audit}) {
    std::vector<Block> slots = labels;
    for (size_t lane = 0; lane < lanes; ++lane) {
      slots[vm::zeroSlot * lanes + lane] = Block{};
      slots[vm::oneSlot * lanes + lane] = task == Evaluate ? Block{} : labels[lane] | Block{1, 0};
      slots[vm::knownOneSlot * lanes + lane] = ~Block{};
    }
    if (task == Audit)
      tape.windows[0][garbling::tableSize + 20] ^= 4;
    tape.position = 0;
    auto run = device->start(task, seeds);
    for (uint32_t kernel : {2, 1, 3, 0}) {
      std::vector<Block> own = slots;
      run->apply(kernel, own.data(), tape);
      for (uint32_t output : circuits[kernel].outputs)
        results += bytesOfAll(std::span(own).subspan(output * lanes, lanes));
    }
    for (size_t lane = 0; task == Audit && lane < lanes; ++lane)
      results += bytesOfAll(std::array{run->faults(lane)});
  }
  for (const std::string &window : tape.windows)
    results += window;
  return results;
}

} // namespace quatrain::cuda
