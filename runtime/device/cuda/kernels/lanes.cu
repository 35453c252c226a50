// Half gates, as runtime/crypto/garbling/half_gates.h has them. No branch depends on a label, and each thread of a warp
// reads AES's table from a bank of its own, so a look-up takes the same time whatever it looks up.
#include "model/vm/kernel.h"
#include "runtime/device/cuda/kernels/grid.h"
#include "runtime/device/cuda/kernels/lane_launches.h"

namespace quatrain::cuda {
namespace {

constexpr uint32_t groupLanes = 4;

struct Label {
  uint32_t words[4];

  template <typename Combine> __device__ Label with(Label other, Combine combine) const {
    return {{combine(words[0], other.words[0]), combine(words[1], other.words[1]), combine(words[2], other.words[2]),
             combine(words[3], other.words[3])}};
  }
  __device__ Label operator^(Label other) const {
    return with(other, [](uint32_t a, uint32_t b) { return a ^ b; });
  }
  __device__ Label operator&(Label other) const {
    return with(other, [](uint32_t a, uint32_t b) { return a & b; });
  }
  __device__ Label operator|(Label other) const {
    return with(other, [](uint32_t a, uint32_t b) { return a | b; });
  }
  __device__ Label sigma() const { return {{words[2], words[3], words[0] ^ words[2], words[1] ^ words[3]}}; }
  __device__ Label color() const {
    uint32_t mask = -(words[0] & 1);
    return {{mask, mask, mask, mask}};
  }
};

class Hash {
public:
  __device__ explicit Hash(const uint32_t *tables) : column(tables + threadIdx.x % warpLanes) {}

  /// Replaces each x by AES(key, σ(x)) ^ σ(x), and expands the key on the way.
  template <int N> __device__ __forceinline__ void operator()(Label key, Label (&labels)[N]) const {
    Label states[N];
#pragma unroll
    for (int i = 0; i < N; ++i)
      states[i] = (labels[i] = labels[i].sigma()) ^ key;
    uint32_t constant = 1;
#pragma unroll
    for (int round = 1; round <= 10; ++round, constant = constant == 0x80 ? 0x1b : 2 * constant) {
      uint32_t last = rotated(key.words[3], 24), word = substituted(last, last, last, last) ^ constant;
#pragma unroll
      for (uint32_t &each : key.words)
        word = each ^= word;
#pragma unroll
      for (int i = 0; i < N; ++i) {
        const Label old = states[i];
#pragma unroll
        for (int c = 0; c < 4; ++c) {
          uint32_t w = old.words[c], x = old.words[(c + 1) % 4], y = old.words[(c + 2) % 4], z = old.words[(c + 3) % 4];
          states[i].words[c] = key.words[c] ^ (round < 10 ? mixed(w, x, y, z) : substituted(w, x, y, z));
        }
      }
    }
#pragma unroll
    for (int i = 0; i < N; ++i)
      labels[i] = labels[i] ^ states[i];
  }

private:
  __device__ static uint32_t rotated(uint32_t word, int bits) { return word << bits | word >> (32 - bits); }
  __device__ uint32_t entry(uint32_t word, int byte) const { return column[(word >> 8 * byte & 0xff) * warpLanes]; }

  /// These take byte 0 of the first word, byte 1 of the second, and so on.
  __device__ uint32_t mixed(uint32_t w, uint32_t x, uint32_t y, uint32_t z) const {
    return entry(w, 0) ^ rotated(entry(x, 1), 8) ^ rotated(entry(y, 2), 16) ^ rotated(entry(z, 3), 24);
  }
  __device__ uint32_t substituted(uint32_t w, uint32_t x, uint32_t y, uint32_t z) const {
    return (entry(w, 0) >> 8 & 0xff) | (entry(x, 1) & 0xff00) | (entry(y, 2) & 0xff0000) | (entry(z, 3) >> 8 << 24);
  }

  const uint32_t *column;
};

/// One lane's AND gate. See `garbling::LaneTask`.
__device__ __forceinline__ Label andGate(const RunLevels &job, Hash hash, Label seed, Label offset, uint32_t number,
                                         Label a, Label b, Label &faults) {
  uint64_t tweak = 2 * (job.firstAnd + number);
  Label keyA = seed ^ Label{{uint32_t(tweak), uint32_t(tweak >> 32)}}, keyB = keyA ^ Label{{1}};
  size_t table = 2 * ((size_t{blockIdx.x / groupLanes} * job.ands + number) * groupLanes + blockIdx.x % groupLanes);
  Label givenG{}, givenE{};
  if (job.readsTables) {
    givenG = load<Label>(job.tables, table);
    givenE = load<Label>(job.tables, table + 1);
  }
  if (!job.isGarbling) {
    Label hashA[] = {a}, hashB[] = {b};
    hash(keyA, hashA);
    hash(keyB, hashB);
    return hashA[0] ^ (a.color() & givenG) ^ hashB[0] ^ (b.color() & (givenE ^ a));
  }
  Label hashesA[] = {a, a ^ offset}, hashesB[] = {b, b ^ offset};
  hash(keyA, hashesA);
  hash(keyB, hashesB);
  Label tableG = hashesA[0] ^ hashesA[1] ^ (b.color() & offset), tableE = hashesB[0] ^ hashesB[1] ^ a;
  if (job.readsTables) {
    faults = faults | (tableG ^ givenG) | (tableE ^ givenE);
  } else {
    store(job.tables, table, givenG = tableG);
    store(job.tables, table + 1, givenE = tableE);
  }
  return hashesA[0] ^ (a.color() & givenG) ^ hashesB[0] ^ (b.color() & (givenE ^ a));
}

} // namespace

QUATRAIN_KERNEL(RunLevels, 1) {
  uint32_t *tables = sharedMemory<uint32_t>();
  for (uint32_t at = threadIdx.x; at < 256 * warpLanes; at += RunLevels::threads)
    tables[at] = job.roundTable[at / warpLanes];
  auto placeOf = [&](uint32_t wire) { return size_t{wire} * job.lanes + blockIdx.x; };
  Label seed = load<Label>(job.seeds, blockIdx.x), offset = load<Label>(job.wires, placeOf(vm::oneSlot)), faults{};
  for (uint32_t level = 0; level < job.levels; ++level) {
    __syncthreads();
#pragma unroll 1
    for (uint32_t at = job.starts[level] + threadIdx.x; at < job.starts[level + 1]; at += RunLevels::threads) {
      const LevelGate gate = job.gates[at];
      Label a = load<Label>(job.wires, placeOf(gate.left)), b = load<Label>(job.wires, placeOf(gate.right));
      store(job.wires, placeOf(gate.out),
            gate.role == xorRole    ? a ^ b
            : gate.role == maskRole ? a & b
                                    : andGate(job, Hash(tables), seed, offset, gate.role, a, b, faults));
    }
  }
  // Whether a lane has faults is a secret, so every thread adds its own, even if it has none.
  for (int word = 0; word < 4 && job.isGarbling && job.readsTables; ++word)
    atomicOr(static_cast<uint32_t *>(job.faults) + 4 * size_t{blockIdx.x} + word, faults.words[word]);
}

} // namespace quatrain::cuda
