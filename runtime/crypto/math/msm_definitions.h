// The definitions behind msm.h, for the file of each curve to instantiate.
#pragma once

#include "runtime/crypto/math/buckets.h"

#include <thread>

namespace quatrain::math {

/// Scalars as signs and magnitudes, so that a small negative number has few digits.
template <size_t N> struct SignedScalars {
  std::vector<Limbs<N>> magnitudes;
  std::vector<uint8_t> isNegative;

  explicit SignedScalars(size_t count) : magnitudes(count), isNegative(count) {}

  /// `value` is an integer below the modulus of `Fr`, whose magnitude fits.
  template <typename Fr> void set(size_t index, const typename Fr::Integer &value) {
    auto negated = Fr::modulus;
    subtractFrom(negated, value);
    isNegative[index] = isLess(negated, value);
    std::copy_n((isNegative[index] ? negated : value).begin(), N, magnitudes[index].begin());
  }

  int32_t digit(size_t index, unsigned window, unsigned windowBits) const {
    return signedDigit(magnitudes[index], window, windowBits) * (1 - 2 * isNegative[index]);
  }

  /// How many scalars have each length in bits.
  std::vector<size_t> lengths() const {
    std::vector<size_t> counts(64 * N + 1);
    for (const Limbs<N> &magnitude : magnitudes)
      ++counts[bitLength(magnitude)];
    while (counts.size() > 1 && counts.back() == 0)
      counts.pop_back();
    return counts;
  }
};

inline double digitsFor(std::span<const size_t> lengths, unsigned windowBits) {
  double digits = 0;
  for (unsigned bits = 1; bits < lengths.size(); ++bits)
    digits += double(lengths[bits]) * windowsFor(bits, windowBits);
  return digits;
}

/// The best windows for scalars of these lengths with no table, and their additions.
inline std::pair<TableShape, double> planWithoutTable(std::span<const size_t> lengths) {
  std::pair<TableShape, double> best;
  for (unsigned windowBits = 2; windowBits <= widestWindow; ++windowBits) {
    unsigned windows = windowsFor(lengths.size() - 1, windowBits);
    double additions = additionsFor(digitsFor(lengths, windowBits), windowBits, windows);
    if (best.first.copies == 0 || additions < best.second)
      best = {{windowBits, windows, 1}, additions};
  }
  return best;
}

/// Point `j * count + i` is copy `j` of base `i`. A task takes one window of every copy, and a range of buckets.
template <typename G, size_t N, typename PointAt>
Point<G> sumByWindows(const SignedScalars<N> &scalars, TableShape shape, PointAt pointAt,
                      const ParallelFor &parallelFor) {
  size_t count = scalars.magnitudes.size(), buckets = size_t{1} << (shape.windowBits - 1);
  // Each range reads every digit, so there are only as many as keep the cores busy.
  size_t wanted = std::bit_ceil((std::max(std::thread::hardware_concurrency(), 1U) - 1) / shape.windowsPerCopy + 1);
  size_t ranges = std::min(wanted, std::max<size_t>(buckets >> 10, 1));
  std::vector<Point<G>> sums(shape.windowsPerCopy * ranges);
  parallelFor(sums.size(), [&](size_t task) {
    BucketRange<G> range(task % ranges * (buckets / ranges), buckets / ranges);
    // A copy at a time, which keeps the scattered reads within few enough pages for the CPU to track.
    for (size_t copy = 0; copy < shape.copies; ++copy) {
      unsigned window = copy * shape.windowsPerCopy + task / ranges;
      range.add(
          count, [&](size_t i) { return scalars.digit(i, window, shape.windowBits); },
          [&](size_t i) -> const Affine<G> & { return pointAt(copy * count + i); });
    }
    sums[task] = range.sum();
  });
  Point<G> total;
  for (size_t task = sums.size(); task-- > 0;) {
    total += sums[task];
    for (unsigned bit = 0; task > 0 && task % ranges == 0 && bit < shape.windowBits; ++bit)
      total = total.doubled();
  }
  return total;
}

/// A base at infinity gets the scalar 0, and so no digits.
template <typename G>
auto signedScalars(std::span<const Affine<G>> bases, std::span<const typename Multiples<G>::Scalar> scalars,
                   const ParallelFor &parallelFor) {
  SignedScalars<G::Scalar::words> result(scalars.size());
  inPieces(parallelFor, scalars.size(), 1 << 14, [&](size_t first, size_t count) {
    for (size_t i = first; i < first + count; ++i)
      if (!bases[i].isInfinity())
        result.template set<typename G::Scalar>(i, scalars[i]);
  });
  return result;
}

/// k = k1 + k2 * lambda, with halves of at most 128 bits and a sign, by Babai's rounding in a reduced lattice.
template <typename G>
std::pair<typename G::Scalar::Integer, typename G::Scalar::Integer> splitScalar(const typename G::Scalar::Integer &k) {
  using Fr = typename G::Scalar;
  using Lattice = typename G::Endomorphism;
  // An integer taken as a Montgomery form, times an element, is their product as an integer.
  Fr k2 = Fr::zero();
  for (size_t i = 0; i < 2; ++i) {
    auto product = wideProduct(k, Lattice::ratios[i]);
    typename Fr::Integer nearest = {product[5], product[6], product[7]};
    addTo(nearest, {product[4] >> 63});
    k2 += Fr{nearest} * Lattice::weights[i];
  }
  return {(Fr{k} - k2 * Lattice::lambda).montgomery, k2.montgomery};
}

template <typename G>
Point<G> Multiples<G>::sum(std::span<const Affine<G>> bases, std::span<const Scalar> scalars,
                           const ParallelFor &parallelFor) {
  size_t count = scalars.size();
  if constexpr (requires { typename G::Endomorphism; }) {
    // (beta x, y) is lambda (x, y). Twice the points with half the windows leave half the buckets to sum up.
    SignedScalars<2> halves(2 * count);
    std::vector<Affine<G>> images(count);
    inPieces(parallelFor, count, 1 << 12, [&](size_t first, size_t size) {
      for (size_t i = first; i < first + size; ++i) {
        if (bases[i].isInfinity())
          continue;
        auto [low, high] = bitLength(scalars[i]) < 126 ? std::pair(scalars[i], Scalar{}) : splitScalar<G>(scalars[i]);
        halves.template set<typename G::Scalar>(i, low);
        halves.template set<typename G::Scalar>(count + i, high);
        if (!isZero(high))
          images[i] = {bases[i].x * G::beta, bases[i].y};
      }
    });
    const Affine<G> *sources[2] = {bases.data(), images.data()};
    auto pointAt = [&](size_t point) -> const Affine<G> & {
      return sources[point >= count][point - (point >= count) * count];
    };
    return sumByWindows<G>(halves, planWithoutTable(halves.lengths()).first, pointAt, parallelFor);
  } else {
    auto whole = signedScalars(bases, scalars, parallelFor);
    auto pointAt = [&](size_t point) -> const Affine<G> & { return bases[point]; };
    return sumByWindows<G>(whole, planWithoutTable(whole.lengths()).first, pointAt, parallelFor);
  }
}

template <typename G>
Point<G> Multiples<G>::sum(std::span<const Affine<G>> table, TableShape shape, std::span<const Scalar> scalars,
                           const ParallelFor &parallelFor) {
  auto whole = signedScalars(table, scalars, parallelFor);
  // For small scalars, the table's wide windows would leave its buckets nearly empty.
  auto lengths = whole.lengths();
  auto [narrower, additions] = planWithoutTable(lengths);
  if (additions < additionsFor(digitsFor(lengths, shape.windowBits), shape.windowBits, shape.windowsPerCopy))
    shape = narrower;
  return sumByWindows<G>(whole, shape, [&](size_t point) -> const Affine<G> & { return table[point]; }, parallelFor);
}

template <typename G>
void Multiples<G>::advanceCopy(std::span<Affine<G>> points, TableShape shape, const ParallelFor &parallelFor) {
  inPieces(parallelFor, points.size(), batchSize<G>, [&](size_t first, size_t count) {
    AdditionBatch<G> batch(count);
    for (unsigned bit = 0; bit < shape.windowBits * shape.windowsPerCopy; ++bit) {
      for (Affine<G> &point : points.subspan(first, count))
        batch.add(point, point);
      batch.flush();
    }
  });
}

template <typename G>
Multiples<G>::FixedBase::FixedBase(const Affine<G> &base, size_t expected, const ParallelFor &parallelFor)
    : windowBits(std::clamp<int>(std::bit_width(expected) - 3, 3, 16)),
      windows(windowsFor(G::Scalar::bits, windowBits)), table(size_t{windows} << (windowBits - 1)) {
  size_t size = table.size() / windows;
  std::vector<Point<G>> weights(windows, base);
  for (unsigned window = 1; window < windows; ++window)
    weights[window] = weights[window - 1] * Limbs<1>{2 * size};
  parallelFor(windows, [&](size_t window) {
    Affine<G> *row = &table[window * size];
    row[0] = weights[window].toAffine();
    AdditionBatch<G> batch(batchSize<G>);
    for (size_t known = 1, step = 1; known < size;
         known += step, step = std::min({known, size - known, batchSize<G>})) {
      for (size_t i = known; i < known + step; ++i)
        batch.add(row[i] = row[i - step], row[step - 1]);
      batch.flush();
    }
  });
}

template <typename G>
void Multiples<G>::FixedBase::multiply(std::span<Affine<G>> out, std::span<const typename G::Scalar> scalars,
                                       const ParallelFor &parallelFor) const {
  inPieces(parallelFor, out.size(), batchSize<G>, [&](size_t first, size_t count) {
    std::vector<Scalar> integers(count);
    for (size_t i = 0; i < count; ++i) {
      integers[i] = scalars[first + i].toInteger();
      out[first + i] = {};
    }
    AdditionBatch<G> batch(count);
    for (unsigned window = 0; window < windows; ++window) {
      const Affine<G> *row = &table[size_t{window} << (windowBits - 1)];
      for (size_t i = 0; i < count; ++i) {
        int32_t ahead = signedDigit(integers[std::min(i + prefetchDistance, count - 1)], window, windowBits);
        prefetch(row[std::max(std::abs(ahead), 1) - 1]);
        if (int32_t digit = signedDigit(integers[i], window, windowBits))
          batch.add(out[first + i], row[std::abs(digit) - 1], digit < 0);
      }
      batch.flush();
    }
    // They may be a trapdoor's.
    std::fill_n(reinterpret_cast<volatile uint64_t *>(integers.data()), count * G::Scalar::words, 0);
  });
}

} // namespace quatrain::math
