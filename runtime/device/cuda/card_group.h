// The cards' `GroupKernels`.
#pragma once

#include "runtime/device/cuda/machine.h"
#include "runtime/device/cuda/multiples.h"
#include "runtime/device/proof_kernels.h"

#include <cstring>
#include <future>

namespace quatrain::cuda {

template <typename G> class CardBases final : public device::Bases<G> {
public:
  using Point = math::Point<G>;

  CardBases(Card &home, std::vector<std::unique_ptr<Share>> shares) : home(home), shares(std::move(shares)) {}

  std::vector<Point> sums(std::span<const device::Scalars<typename G::Scalar>> batch,
                          const ParallelFor &parallelFor) const override {
    std::vector<Point> totals(batch.size());
    if (shares.empty() || batch.empty())
      return totals;
    std::vector<ScalarSource> sources;
    for (const auto &scalars : batch)
      sources.push_back({reinterpret_cast<const std::byte *>(scalars.data), scalars.isOnCard ? &home : nullptr});
    // Each further card is fed by a thread of its own, and `parallelFor` is for this one alone.
    std::vector<std::future<std::vector<std::byte>>> others;
    for (size_t index = 1; index < shares.size(); ++index)
      others.push_back(
          std::async(std::launch::async, [&, index] { return shares[index]->windowSums(sources, serially); }));
    for (size_t index = 0; index < shares.size(); ++index) {
      std::vector<std::byte> windows =
          index == 0 ? shares[0]->windowSums(sources, parallelFor) : others[index - 1].get();
      parallelFor(totals.size(),
                  [&](size_t item) { totals[item] += joinWindows(windows, shares[index]->shape, item); });
    }
    return totals;
  }

private:
  static Point joinWindows(std::span<const std::byte> windows, math::TableShape shape, size_t item) {
    Point total, sum;
    for (size_t window = shape.windowsPerCopy; window-- > 0;) {
      for (unsigned bit = 0; bit < shape.windowBits && !total.isInfinity(); ++bit)
        total = total.doubled();
      std::memcpy(&sum, &windows[(item * shape.windowsPerCopy + window) * sizeof(Point)], sizeof(Point));
      total += sum;
    }
    return total;
  }

  Card &home;
  std::vector<std::unique_ptr<Share>> shares;
};

template <typename G> class CardFixedBase final : public device::FixedBase<G> {
public:
  CardFixedBase(Card &card, const GroupFacts &group, const typename math::Multiples<G>::FixedBase &onHost,
                const ParallelFor &parallelFor)
      : card(card), group(group),
        table{card.pool.allocate(onHost.table.size() * group.affineBytes), onHost.windowBits, onHost.windows} {
    card.copier.upload(table.points.get(), onHost.table.data(), onHost.table.size() * group.affineBytes, parallelFor);
  }

  void multiply(std::span<math::Affine<G>> out, std::span<const typename G::Scalar> scalars,
                const ParallelFor &parallelFor) const override {
    multiplyFixed(card, group, table, out.data(), scalars.data(), out.size(), parallelFor);
  }

private:
  Card &card;
  GroupFacts group;
  FixedTable table;
};

template <typename G> class CardGroupKernels final : public device::GroupKernels<G> {
public:
  /// Those of the first card share long sums out to the others.
  CardGroupKernels(Machine &machine, size_t index, const char *image)
      : machine(machine), card(machine.card(index)), mostCards(index == 0 ? machine.facts().size() : 1),
        group{image, sizeof(math::Affine<G>), sizeof(typename G::Scalar), G::Scalar::bits} {}

  std::unique_ptr<device::Bases<G>> bases(device::Mapped points, math::TableShape shape,
                                          const ParallelFor &) const override {
    size_t count = points.bytes.size() / group.affineBytes / std::max(shape.copies, 1U);
    size_t cards = count == 0 ? 0 : std::clamp<size_t>(count / card.limits.share, 1, mostCards);
    std::vector<std::unique_ptr<Share>> shares;
    for (size_t index = 0; index < cards; ++index) {
      size_t first = count * index / cards, end = count * (index + 1) / cards;
      Card &chosen = index == 0 ? card : machine.cardTestedFor(typeid(device::GroupKernels<G>).name(), index);
      shares.push_back(std::make_unique<Share>(chosen, group, points, shape, first, end - first));
    }
    return std::make_unique<CardBases<G>>(card, std::move(shares));
  }

  void advanceCopy(std::span<math::Affine<G>> points, math::TableShape shape,
                   const ParallelFor &parallelFor) const override {
    doubleAll(card, group, points.data(), points.size(), shape.windowBits * shape.windowsPerCopy, parallelFor);
  }

  std::unique_ptr<device::FixedBase<G>> fixedBase(const math::Affine<G> &base, size_t expected,
                                                  const ParallelFor &parallelFor) const override {
    // The host makes the table, and a smaller one than its own costs the card little.
    typename math::Multiples<G>::FixedBase onHost(base, expected / 16, parallelFor);
    return std::make_unique<CardFixedBase<G>>(card, group, onHost, parallelFor);
  }

private:
  Machine &machine;
  Card &card;
  size_t mostCards;
  GroupFacts group;
};

} // namespace quatrain::cuda
