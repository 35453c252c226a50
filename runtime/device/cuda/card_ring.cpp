// The card's `lattice::Ring`. Rows stay on the card, and a batch is one launch for each kind and pass.
#include "runtime/crypto/lattice/transform.h"
#include "runtime/device/cuda/kernels/ring_launches.h"
#include "runtime/device/cuda/machine.h"
#include "runtime/device/cuda/passes.h"

#include <utility>

namespace quatrain::cuda {
namespace {

using Kind = lattice::RowOp::Kind;

class CardRing final : public lattice::Ring {
public:
  CardRing(Card &card, const char *image, uint32_t degree, std::span<const uint64_t> primes)
      : Ring(degree, primes), card(card), image(image), moduliOnCard(card.holding(moduli)), roots(primes.size()) {}

  void upload(uint64_t *row, const uint64_t *words) const override {
    card.copier.upload(row, words, degree * sizeof(uint64_t));
  }
  void download(uint64_t *words, const uint64_t *row) const override {
    card.copier.download(words, row, degree * sizeof(uint64_t));
  }

  void run(std::span<const lattice::RowOp> ops, const ParallelFor &parallelFor) const override {
    // The caller's loop is where it notices an interruption.
    parallelFor(1, [](size_t) {});
    Queue::Turn turn(card.queue);
    for (Kind kind : {Kind::Forward, Kind::Inverse, Kind::Sum, Kind::Overflow}) {
      std::vector<RowWork> work;
      std::vector<RowTerm> terms;
      for (const lattice::RowOp &op : ops)
        if (op.kind == kind)
          work.push_back(describe(op, terms));
      if (work.empty())
        continue;
      Buffer workOnCard = card.holding(work), termsOnCard = card.holding(terms);
      launch(kind, work.size(),
             {itemsOf<RowWork>(workOnCard), itemsOf<RowTerm>(termsOnCard), itemsOf<lattice::Modulus>(moduliOnCard),
              uint32_t(std::countr_zero(degree))});
    }
  }

private:
  uint64_t *allocateWords(size_t count) const override {
    return itemsOf<uint64_t>(slabs.emplace_back(card.pool.allocate(count * sizeof(uint64_t))));
  }

  /// The forward roots and then the inverse ones, made at the first use.
  const Root *rootsOf(uint32_t prime) const {
    if (!roots[prime]) {
      lattice::Roots powers(degree, moduli[prime]);
      std::vector<Root> table;
      for (const std::vector<uint64_t> *direction : {&powers.forward, &powers.inverse})
        for (uint64_t root : *direction)
          table.push_back({root, uint64_t((lattice::Modulus::Wide{root} << 64) / moduli[prime].value)});
      roots[prime] = card.holding(table);
    }
    return itemsOf<Root>(roots[prime]);
  }

  RowWork describe(const lattice::RowOp &op, std::vector<RowTerm> &terms) const {
    RowWork work{op.out,   op.twin, nullptr,  uint32_t(terms.size()), uint32_t(op.terms.size()),
                 op.prime, op.from, op.galois};
    for (const lattice::Term &term : op.terms)
      terms.push_back({term.row, term.twin, term.factor, term.scalar});
    if (op.kind == Kind::Forward)
      work.roots = rootsOf(op.prime);
    if (op.kind == Kind::Inverse) {
      const lattice::Modulus &modulus = moduli[op.prime];
      work.roots = rootsOf(op.prime) + degree;
      terms[work.firstTerm].scalar = modulus.multiply(op.terms[0].scalar, modulus.value - modulus.value / degree);
    }
    return work;
  }

  void launch(Kind kind, size_t count, RowBatch batch) const {
    if (kind == Kind::Sum)
      return card.queue.launch(image, count * degree, SumRows{batch});
    if (kind == Kind::Overflow)
      return card.queue.launch(image, count * degree, FindOverflows{batch});
    uint32_t tileLog = std::min(batch.logDegree, card.limits.tileLog);
    bool isForward = kind == Kind::Forward, isFirst = true;
    for (auto [low, levels] : passesOf(batch.logDegree, tileLog, isForward))
      card.queue.launch(image, (count * degree >> tileLog) * TransformRows::threads,
                        TransformRows{batch, tileLog, low, levels, isForward, std::exchange(isFirst, false)},
                        sizeof(uint64_t) << tileLog);
  }

  Card &card;
  const char *image;
  Buffer moduliOnCard;
  mutable std::vector<Buffer> roots, slabs;
};

class CardRingKernels final : public lattice::RingKernels {
public:
  CardRingKernels(Machine &machine, size_t index, const char *image) : card(machine.card(index)), image(image) {}

  std::unique_ptr<lattice::Ring> ring(uint32_t degree, std::span<const uint64_t> primes) const override {
    return std::make_unique<CardRing>(card, image, degree, primes);
  }

private:
  Card &card;
  const char *image;
};

} // namespace

Family ringFamily() { return familyOf<lattice::RingKernels, CardRingKernels>("ring", 0x2d60078f9aec23d7); }

} // namespace quatrain::cuda
