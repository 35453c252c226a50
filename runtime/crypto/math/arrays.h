// Field operations on whole arrays, where products are independent and can run side by side.
#pragma once

#include "runtime/crypto/math/field.h"
#include "runtime/crypto/math/ifma.h"

#include <algorithm>
#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace quatrain::math {

/// Calls its second argument once for each number below its first, on any threads, and returns when all are done.
using ParallelFor = std::function<void(size_t count, const std::function<void(size_t)> &task)>;

/// Calls `work(first, count)` on pieces of `total` items, each of at most `piece`.
template <typename Work> void inPieces(const ParallelFor &parallelFor, size_t total, size_t piece, Work work) {
  parallelFor((total + piece - 1) / piece,
              [&](size_t index) { work(index * piece, std::min(piece, total - index * piece)); });
}

/// Elements that one task takes of a pass over an array.
constexpr size_t arrayPiece = 1 << 12;

/// `out[i] = a[i] * b[i]`. `out` may be `a` or `b`.
template <typename Prime> void multiplyAll(Fp<Prime> *out, const Fp<Prime> *a, const Fp<Prime> *b, size_t count) {
  using F = Fp<Prime>;
  size_t done = 0;
#ifdef __x86_64__
  if (instructions == Instructions::Ifma && count >= 8) {
    done = count / 8 * 8;
    multiplyIfma<F::words>(out->montgomery.data(), a->montgomery.data(), b->montgomery.data(), done, F::modulus.data(),
                           F::negatedInverse);
  }
#endif
#ifdef QUATRAIN_ADX
  if (instructions == Instructions::Adx)
    for (; done < count; ++done)
      out[done] = F::template multiply<addRowAdx<F::words>>(a[done], b[done]);
#endif
  for (size_t i = done; i < count; ++i)
    out[i] = a[i] * b[i];
}

/// `out[i] = values[i] * factor`. `out` may be `values`.
template <typename F> void scaleAll(F *out, const F *values, const F &factor, size_t count) {
  std::array<F, 64> factors;
  factors.fill(factor);
  for (size_t done = 0; done < count; done += factors.size())
    multiplyAll(out + done, values + done, factors.data(), std::min(factors.size(), count - done));
  // It may be a trapdoor's.
  std::fill_n(reinterpret_cast<volatile uint64_t *>(factors.data()), factors.size() * F::words, 0);
}

/// How many extension elements are worked on at a time, in space on the stack.
constexpr size_t extensionPiece = 32;

template <typename F, int NonResidue>
void multiplyAll(Fp2<F, NonResidue> *out, const Fp2<F, NonResidue> *a, const Fp2<F, NonResidue> *b, size_t count) {
  F parts[2 * extensionPiece], left[extensionPiece], right[extensionPiece];
  for (size_t first = 0; first < count; first += extensionPiece) {
    size_t size = std::min(extensionPiece, count - first);
    for (size_t i = 0; i < size; ++i) {
      left[i] = a[first + i].c0 + a[first + i].c1;
      right[i] = b[first + i].c0 + b[first + i].c1;
    }
    multiplyAll(parts, reinterpret_cast<const F *>(a + first), reinterpret_cast<const F *>(b + first), 2 * size);
    multiplyAll(left, left, right, size);
    for (size_t i = 0; i < size; ++i)
      out[first + i] = Fp2<F, NonResidue>::fromKaratsuba(parts[2 * i], parts[2 * i + 1], left[i]);
  }
}

template <typename F> void squareAll(F *out, const F *a, size_t count) { multiplyAll(out, a, a, count); }

template <typename F> void squareAll(Fp2<F, -1> *out, const Fp2<F, -1> *a, size_t count) {
  F left[2 * extensionPiece], right[2 * extensionPiece];
  for (size_t first = 0; first < count; first += extensionPiece) {
    size_t size = std::min(extensionPiece, count - first);
    for (size_t i = 0; i < size; ++i) {
      const auto &[c0, c1] = a[first + i];
      left[2 * i] = c0 + c1;
      right[2 * i] = c0 - c1;
      left[2 * i + 1] = c0.doubled();
      right[2 * i + 1] = c1;
    }
    multiplyAll(reinterpret_cast<F *>(out + first), left, right, 2 * size);
  }
}

/// Inverts elements, none of them 0, for three products each and one inversion. `scratch` holds as many.
template <typename Prime> void invertAll(Fp<Prime> *values, Fp<Prime> *scratch, size_t count) {
  if (count <= 1) {
    std::transform(values, values + count, values, [](const Fp<Prime> &value) { return value.inverse(); });
    return;
  }
  // Each element of the first half is paired with one of the second. An odd one out joins the first product.
  size_t half = count / 2;
  Fp<Prime> *other = values + half, *odd = count % 2 ? other + half : nullptr;
  multiplyAll(scratch, values, other, half);
  Fp<Prime> firstPair = scratch[0];
  if (odd)
    scratch[0] *= *odd;
  invertAll(scratch, scratch + half, half);
  if (odd)
    scratch[0] *= std::exchange(*odd, scratch[0] * firstPair);
  multiplyAll(scratch + half, scratch, other, half);
  multiplyAll(other, scratch, values, half);
  std::copy_n(scratch + half, half, values);
}

/// By their norms, which lie in the base field.
template <typename F, int NonResidue>
void invertAll(Fp2<F, NonResidue> *values, Fp2<F, NonResidue> *scratch, size_t count) {
  F *parts = reinterpret_cast<F *>(values), *work = reinterpret_cast<F *>(scratch);
  multiplyAll(work, parts, parts, 2 * count);
  for (size_t i = 0; i < count; ++i)
    work[i] = NonResidue == -1 ? work[2 * i] + work[2 * i + 1]
                               : Fp2<F, NonResidue>::addNonResidueTimes(work[2 * i], -work[2 * i + 1]);
  invertAll(work, work + count, count);
  for (size_t i = count; i-- > 0;) {
    work[2 * i + 1] = -work[i];
    work[2 * i] = work[i];
  }
  multiplyAll(parts, parts, work, 2 * count);
}

/// `out[i] = first * ratio^i`.
template <typename F>
void fillPowers(std::span<F> out, const F &first, const F &ratio, const ParallelFor &parallelFor) {
  constexpr size_t row = 64;
  inPieces(parallelFor, out.size(), 1 << 14, [&](size_t start, size_t count) {
    F *piece = &out[start], next = first * power(ratio, Limbs<1>{start});
    for (size_t i = 0; i < std::min(row, count); ++i, next *= ratio)
      piece[i] = next;
    std::vector<F> stride(row, power(ratio, Limbs<1>{row}));
    for (size_t i = row; i < count; i += row)
      multiplyAll(piece + i, piece + i - row, stride.data(), std::min(row, count - i));
  });
}

} // namespace quatrain::math
