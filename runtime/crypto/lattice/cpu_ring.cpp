#include "runtime/crypto/lattice/kernels.h"

#include <cstdlib>
#include <cstring>
#include <map>
#include <string_view>
#include <sys/mman.h>

namespace quatrain::lattice {
namespace {

const Kernels &kernelsFor([[maybe_unused]] Instructions instructions) {
#ifdef __x86_64__
  if (instructions != Instructions::Portable)
    return instructions == Instructions::Avx512 ? avx512Kernels : avx2Kernels;
#endif
  return portableKernels;
}

class CpuRing final : public Ring {
public:
  CpuRing(uint32_t degree, std::span<const uint64_t> primes, const Kernels &kernels)
      : Ring(degree, primes), kernels(kernels), transforms(primes.size()) {}

  ~CpuRing() override {
    for (std::span<uint64_t> slab : slabs) {
      explicit_bzero(slab.data(), slab.size_bytes());
      std::free(slab.data());
    }
  }

  void upload(uint64_t *row, const uint64_t *words) const override { std::copy_n(words, degree, row); }
  void download(uint64_t *words, const uint64_t *row) const override { std::copy_n(row, degree, words); }

  void run(std::span<const RowOp> ops, const ParallelFor &parallel) const override {
    struct Task {
      const RowOp *op;
      size_t first;
    };
    std::vector<Task> tasks;
    for (const RowOp &op : ops)
      for (size_t first = 0; first < degree; first += op.kind == RowOp::Kind::Sum ? sumChunk : degree)
        tasks.push_back({&op, first});
    parallel(tasks.size(), [&](size_t index) { perform(*tasks[index].op, tasks[index].first); });
  }

private:
  /// Made at the first use, since a role needs only some of the primes.
  struct Transform {
    std::once_flag once;
    std::vector<uint64_t> forward, inverse;
  };

  uint64_t *allocateWords(size_t count) const override {
    auto *words = static_cast<uint64_t *>(std::aligned_alloc(count * 8, count * 8));
    if (!words)
      throw std::bad_alloc();
    madvise(words, count * 8, MADV_HUGEPAGE);
    return slabs.emplace_back(words, count).data();
  }

  PrimeTables tablesOf(uint32_t prime) const {
    const Modulus &modulus = moduli[prime];
    Transform &transform = transforms[prime];
    std::call_once(transform.once, [&] {
      Roots roots(degree, modulus);
      for (std::vector<uint64_t> *table : {&roots.forward, &roots.inverse})
        for (uint64_t &root : *table)
          root = kernels.rootForm(modulus.centre(root));
      transform.forward = std::move(roots.forward);
      transform.inverse = std::move(roots.inverse);
    });
    return {degree, modulus, transform.forward.data(), transform.inverse.data()};
  }

  const uint32_t *targetsOf(uint32_t galois) const {
    std::lock_guard lock(automorphismMutex);
    std::vector<uint32_t> &targets = automorphisms[galois];
    if (targets.empty())
      targets = automorphismTargets(degree, galois);
    return targets.data();
  }

  void sum(const RowOp &op, size_t first) const {
    size_t count = std::min<size_t>(sumChunk, degree);
    auto sumInto = [&](uint64_t *out, uint64_t *twin) {
      kernels.sum(moduli[op.prime], op.terms.data(), op.terms.size(), first, count, out, op.twin ? twin : nullptr);
    };
    if (op.galois == 1)
      return sumInto(op.out + first, op.twin ? op.twin + first : nullptr);
    alignas(64) uint64_t totals[2][sumChunk];
    sumInto(totals[0], totals[1]);
    const uint32_t *targets = targetsOf(op.galois) + first;
    for (auto [out, total] : {std::pair(op.out, totals[0]), std::pair(op.twin, totals[1])})
      for (size_t at = 0; out && at < count; ++at)
        out[targets[at]] = total[at];
  }

  void perform(const RowOp &op, size_t first) const {
    const Modulus &modulus = moduli[op.prime];
    switch (op.kind) {
    case RowOp::Kind::Forward:
      return kernels.forward(tablesOf(op.prime), op.out, op.terms[0].row, moduli[op.from].value);
    case RowOp::Kind::Inverse: {
      uint64_t degreeInverse = modulus.value - modulus.value / degree;
      return kernels.inverse(tablesOf(op.prime), op.out, op.terms[0].row,
                             modulus.multiply(op.terms[0].scalar, degreeInverse));
    }
    case RowOp::Kind::Sum: return sum(op, first);
    case RowOp::Kind::Overflow:
      return kernels.overflow(moduli.data(), op.terms.data(), op.terms.size(), degree, op.out);
    }
  }

  const Kernels &kernels;
  mutable std::vector<Transform> transforms;
  mutable std::mutex automorphismMutex;
  mutable std::map<uint32_t, std::vector<uint32_t>> automorphisms;
  mutable std::vector<std::span<uint64_t>> slabs;
};

Instructions bestInstructions() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") ? Instructions::Avx512
                                                                                   : Instructions::Avx2;
#endif
  return Instructions::Portable;
}

} // namespace

Instructions chosenInstructions() {
  const char *setting = std::getenv("QUATRAIN_RING");
  std::string_view name = setting ? setting : "";
  return std::min(bestInstructions(), name == "portable" ? Instructions::Portable
                                      : name == "avx2"   ? Instructions::Avx2
                                                         : Instructions::Avx512);
}

std::unique_ptr<Ring> makeCpuRing(uint32_t degree, std::span<const uint64_t> primes, Instructions instructions) {
  return std::make_unique<CpuRing>(degree, primes, kernelsFor(instructions));
}

} // namespace quatrain::lattice
