// The card's `FieldKernels`. What they leave on the card is complete on return, so that other cards may read it.
#pragma once

#include "runtime/core/secrets.h"
#include "runtime/crypto/math/ntt.h"
#include "runtime/device/cuda/kernels/proof_launches.h"
#include "runtime/device/cuda/machine.h"
#include "runtime/device/cuda/passes.h"
#include "runtime/device/entries.h"

namespace quatrain::cuda {

/// A card, and its kernels for one field.
template <typename Fr> struct FieldOnCard {
  template <typename T = Fr> device::Array<T> allocate(size_t count) const {
    Buffer buffer = card.pool.allocate(count * sizeof(T));
    return {itemsOf<T>(buffer), count, true, buffer};
  }

  template <typename T> device::Array<T> onCard(const device::Array<T> &items, const ParallelFor &parallelFor) const {
    if (items.isOnCard)
      return items;
    auto copy = allocate<std::remove_const_t<T>>(items.size);
    card.copier.upload(copy.data, items.data, items.size * sizeof(T), parallelFor);
    return copy;
  }

  static AnyElement padded(const Fr &element) {
    AnyElement any{};
    std::ranges::copy(element.montgomery, any.words);
    return any;
  }

  /// Place `i` of 2^logCount has base^reverse(i).
  device::Array<Fr> reversedPowers(Fr base, unsigned logCount) const {
    std::vector<Fr> factors(logCount);
    for (unsigned level = logCount; level-- > 0; base = base.squared())
      factors[level] = base;
    device::Array<Fr> table = allocate(size_t{1} << logCount);
    const Fr one = Fr::one();
    card.queue.send(table.data, &one, sizeof(one));
    for (unsigned level = 0; level < logCount; ++level)
      card.queue.launch(image, size_t{1} << level,
                        ExtendPowers{table.data, size_t{1} << level, padded(factors[level])});
    return table;
  }

  device::Array<Fr> twiddles(const Fr &root, unsigned logSize) const {
    return reversedPowers(root, std::max(logSize, 1U) - 1);
  }

  void transform(const device::Array<Fr> &values, unsigned logSize, const Fr *twiddles, bool isToReversed,
                 const Fr *factors = nullptr) const {
    // A block has 48 KiB of shared memory without asking for more.
    uint32_t tileLog = std::min({logSize, card.limits.tileLog, unsigned(std::bit_width((48 << 10) / sizeof(Fr))) - 1});
    for (auto [low, levels] : passesOf(logSize, tileLog, isToReversed))
      card.queue.launch(image, (values.size >> tileLog) * TransformTile::threads,
                        TransformTile{values.data, twiddles, std::exchange(factors, nullptr), logSize, tileLog, low,
                                      levels, isToReversed},
                        sizeof(Fr) << tileLog);
  }

  Card &card;
  const char *image;
};

template <typename Fr> class CardTransform final : public device::Transform<Fr> {
public:
  CardTransform(FieldOnCard<Fr> field, unsigned logSize, const Fr &root)
      : field(field), logSize(logSize), twiddles(field.twiddles(root, logSize)) {}

  void toReversed(const device::Array<Fr> &values, const ParallelFor &parallelFor) const override {
    transform(values, true, parallelFor);
  }
  void fromReversed(const device::Array<Fr> &values, const ParallelFor &parallelFor) const override {
    transform(values, false, parallelFor);
  }

private:
  void transform(const device::Array<Fr> &values, bool isToReversed, const ParallelFor &parallelFor) const {
    size_t chunk = values.isOnCard ? values.size : std::max(field.card.limits.chunk >> logSize, size_t{1}) << logSize;
    for (size_t first = 0; first < values.size; first += chunk) {
      device::Array<Fr> part = values.slice(first, std::min(chunk, values.size - first));
      device::Array<Fr> there = field.onCard(part, parallelFor);
      field.transform(there, logSize, twiddles.data, isToReversed);
      if (!part.isOnCard)
        field.card.copier.download(part.data, there.data, part.size * sizeof(Fr), parallelFor);
    }
    field.card.queue.finish();
  }

  FieldOnCard<Fr> field;
  unsigned logSize;
  device::Array<Fr> twiddles;
};

/// The card reads a key's entries as they are: in any order, and in chunks if it must.
template <typename Fr> class CardMatrices final : public device::Matrices<Fr> {
public:
  static constexpr size_t entryBytes = device::entryBytes<Fr>;

  CardMatrices(FieldOnCard<Fr> field, const device::Mapped &source, uint32_t wires, uint32_t domain)
      : field(field), entries{field.card, source, entryBytes, 0, 0, source.bytes.size() / entryBytes, 1},
        wireCount(wires), domain(domain) {}

  device::RowValues<Fr> evaluate(const device::Scalars<Fr> &given, const ParallelFor &parallelFor) const override {
    Card &card = field.card;
    Queue::Turn turn(card.queue);
    device::Scalars<Fr> wires = field.onCard(given, parallelFor);
    size_t rowCount = 2 * size_t{domain};
    device::Array<Fr> rows = field.allocate(rowCount);
    auto sums = field.template allocate<unsigned long long>(rowCount * 2 * Fr::words + 1);
    auto *flag = reinterpret_cast<uint32_t *>(sums.data + sums.size - 1);
    card.queue.clear(sums.data, sums.size * sizeof(*sums.data));

    size_t chunk = card.chunkFor(entries.count, 2 * entryBytes);
    ChunkReader reader(entries, chunk);
    for (size_t first = 0; first < entries.count; first += chunk) {
      uint32_t count = std::min(chunk, entries.count - first);
      auto *items = reinterpret_cast<const uint32_t *>(reader.read(first, count, parallelFor).items);
      card.queue.launch(field.image, count, AddTerms{items, wires.data, sums.data, flag, count, wireCount, domain});
    }
    card.queue.launch(field.image, rowCount, ReduceSums{sums.data, rows.data, rowCount});

    uint32_t isMalformed = 0;
    card.copier.download(&isMalformed, flag, sizeof(isMalformed));
    if (isMalformed)
      refuse();
    return {rows.slice(0, domain), rows.slice(domain, domain)};
  }

private:
  [[noreturn]] void refuse() const {
    Fr coefficient;
    for (size_t index = 0; index < entries.count; ++index)
      device::readEntry(&entries.source.bytes[index * entryBytes], wireCount, domain, coefficient);
    throw Unavailable("the GPU is faulty: it found a fault in a key that has none");
  }

  FieldOnCard<Fr> field;
  Resident entries;
  uint32_t wireCount, domain;
};

template <typename Fr> class CardFieldKernels final : public device::FieldKernels<Fr> {
public:
  using Integer = typename Fr::Integer;

  CardFieldKernels(Machine &machine, size_t index, const char *image) : field{machine.card(index), image} {}

  device::Scalars<Fr> hold(std::span<const Integer> scalars, const ParallelFor &parallelFor) const override {
    return field.onCard(device::Scalars<Fr>::borrowing(scalars), parallelFor);
  }

  device::Scalars<Fr> fetch(const device::Scalars<Fr> &scalars, const ParallelFor &parallelFor) const override {
    if (!scalars.isOnCard)
      return scalars;
    auto copy = std::make_shared<SecretVector<Integer>>(scalars.size);
    field.card.copier.download(copy->data(), scalars.data, scalars.size * sizeof(Integer), parallelFor);
    return {copy->data(), copy->size(), false, copy};
  }

  std::unique_ptr<device::Transform<Fr>> transform(unsigned logSize, const Fr &root,
                                                   const ParallelFor &) const override {
    return std::make_unique<CardTransform<Fr>>(field, logSize, root);
  }

  std::unique_ptr<device::Matrices<Fr>> matrices(device::Mapped entries, uint32_t wires, uint32_t domain,
                                                 const ParallelFor &) const override {
    return std::make_unique<CardMatrices<Fr>>(field, entries, wires, domain);
  }

  device::Scalars<Fr> quotient(device::RowValues<Fr> rows, const ParallelFor &parallelFor) const override {
    Queue &queue = field.card.queue;
    Queue::Turn turn(queue);
    size_t size = rows[0].size;
    unsigned logSize = std::countr_zero(size);
    device::Array<Fr> a = field.onCard(rows[0], parallelFor), b = field.onCard(rows[1], parallelFor),
                      c = field.allocate(size);
    queue.launch(field.image, size, MultiplyRows{a.data, b.data, c.data, size});
    // The powers of the shift move coefficients to the coset, and their first half is the forward twiddles.
    Fr shift = math::rootOfUnity<Fr>(logSize + 1);
    device::Array<Fr> shifts = field.reversedPowers(shift, logSize),
                      backward = field.twiddles(shift.squared().inverse(), logSize);
    for (const device::Array<Fr> &values : {a, b, c}) {
      field.transform(values, logSize, backward.data, true);
      field.transform(values, logSize, shifts.data, false, shifts.data);
    }
    Fr scale = Fr::fromSmall(size).inverse();
    queue.launch(field.image, size,
                 FinishQuotient{a.data, b.data, c.data, size, field.padded(scale), field.padded({scale.toInteger()})});
    queue.finish();
    return {reinterpret_cast<const Integer *>(a.data), size, true, a.owner};
  }

private:
  FieldOnCard<Fr> field;
};

} // namespace quatrain::cuda
