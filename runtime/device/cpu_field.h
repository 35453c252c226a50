// The CPU's `FieldKernels`.
#pragma once

#include "runtime/core/secrets.h"
#include "runtime/crypto/math/ntt.h"
#include "runtime/device/entries.h"

#include <mutex>

namespace quatrain::device {

/// Zeros, which are wiped at the end.
template <typename T> Array<T> secretArray(size_t size) {
  auto items = std::make_shared<SecretVector<T>>(size);
  return {items->data(), size, false, items};
}

template <typename Fr> class CpuTransform final : public Transform<Fr> {
public:
  CpuTransform(unsigned logSize, const Fr &root, const math::ParallelFor &parallelFor)
      : ntt(logSize, root, parallelFor) {}

  void toReversed(const Array<Fr> &values, const math::ParallelFor &parallelFor) const override {
    for (size_t first = 0; first < values.size; first += ntt.size())
      ntt.toReversed(values.data + first, parallelFor);
  }
  void fromReversed(const Array<Fr> &values, const math::ParallelFor &parallelFor) const override {
    for (size_t first = 0; first < values.size; first += ntt.size())
      ntt.fromReversed(values.data + first, parallelFor);
  }

private:
  math::Ntt<Fr> ntt;
};

template <typename Fr> class CpuMatrices final : public Matrices<Fr> {
public:
  CpuMatrices(Mapped entries, uint32_t wires, uint32_t domain)
      : all(std::move(entries)), wireCount(wires), domain(domain) {}

  RowValues<Fr> evaluate(const Scalars<Fr> &wires, const math::ParallelFor &parallelFor) const override {
    constexpr size_t batch = 256;
    RowValues<Fr> rows{secretArray<Fr>(domain), secretArray<Fr>(domain)};
    // Entries may come in any order, so tasks take turns to add their products in.
    std::mutex adding;
    auto addBatch = [&](std::string_view entries, Fr *values, Fr *coefficients) {
      Fr *targets[batch];
      size_t count = entries.size() / entryBytes<Fr>;
      for (size_t i = 0; i < count; ++i) {
        CoefficientPlace place = readEntry(&entries[i * entryBytes<Fr>], wireCount, domain, coefficients[i]);
        targets[i] = rows[place.matrix].data + place.row;
        // The coefficient's second Montgomery factor is the one that this integer lacks.
        values[i] = {wires.data[place.wire]};
      }
      multiplyAll(values, values, coefficients, count);
      std::lock_guard lock(adding);
      for (size_t i = 0; i < count; ++i)
        *targets[i] += values[i];
    };
    math::inPieces(parallelFor, all.bytes.size(), entryBytes<Fr> << 15, [&](size_t first, size_t bytes) {
      std::string_view piece = all.bytes.substr(first, bytes);
      SecretVector<Fr> scratch(2 * batch);
      for (size_t done = 0; done < bytes; done += batch * entryBytes<Fr>)
        addBatch(piece.substr(done, batch * entryBytes<Fr>), scratch.data(), scratch.data() + batch);
      all.release(piece);
    });
    all.release(all.bytes);
    return rows;
  }

private:
  Mapped all;
  uint32_t wireCount, domain;
};

template <typename Fr> class CpuField final : public FieldKernels<Fr> {
public:
  Scalars<Fr> hold(std::span<const typename Fr::Integer> scalars, const math::ParallelFor &) const override {
    return Scalars<Fr>::borrowing(scalars);
  }
  Scalars<Fr> fetch(const Scalars<Fr> &scalars, const math::ParallelFor &) const override { return scalars; }

  std::unique_ptr<Transform<Fr>> transform(unsigned logSize, const Fr &root,
                                           const math::ParallelFor &parallelFor) const override {
    return std::make_unique<CpuTransform<Fr>>(logSize, root, parallelFor);
  }

  std::unique_ptr<Matrices<Fr>> matrices(Mapped entries, uint32_t wires, uint32_t domain,
                                         const math::ParallelFor &) const override {
    return std::make_unique<CpuMatrices<Fr>>(std::move(entries), wires, domain);
  }

  Scalars<Fr> quotient(RowValues<Fr> rows, const math::ParallelFor &parallelFor) const override {
    Fr *a = rows[0].data, *b = rows[1].data;
    size_t size = rows[0].size;
    unsigned logSize = std::countr_zero(size);
    auto overAll = [&](auto work) { math::inPieces(parallelFor, size, math::arrayPiece, work); };
    SecretVector<Fr> c(size);
    overAll([&](size_t first, size_t count) { multiplyAll(&c[first], &a[first], &b[first], count); });

    // Place `i` has shift^reverse(i) / size, for coefficients in bit-reversed order.
    std::vector<Fr> shifts{math::rootOfUnity<Fr>(logSize + 1)}, factors(size);
    while (shifts.size() <= std::max(logSize, 1U))
      shifts.push_back(shifts.back().squared());
    factors[0] = Fr::fromSmall(size).inverse();
    for (unsigned level = 0; level < logSize; ++level)
      math::inPieces(parallelFor, size_t{1} << level, math::arrayPiece, [&](size_t first, size_t count) {
        scaleAll(&factors[(size_t{1} << level) + first], &factors[first], shifts[logSize - 1 - level], count);
      });

    math::Ntt<Fr> backward(logSize, shifts[1].inverse(), parallelFor), forward(logSize, shifts[1], parallelFor);
    for (Fr *values : {a, b, c.data()}) {
      backward.toReversed(values, parallelFor);
      overAll([&](size_t first, size_t count) { multiplyAll(values + first, values + first, &factors[first], count); });
      forward.fromReversed(values, parallelFor);
    }
    overAll([&](size_t first, size_t count) {
      multiplyAll(&a[first], &a[first], &b[first], count);
      for (size_t i = first; i < first + count; ++i)
        a[i] -= c[i];
      scaleAll(&a[first], &a[first], Fr{{1}}, count);
    });
    return {&a->montgomery, size, false, rows[0].owner};
  }
};

template <typename Fr> const FieldKernels<Fr> &FieldKernels<Fr>::onCpu() {
  static const CpuField<Fr> kernels;
  return kernels;
}

} // namespace quatrain::device
