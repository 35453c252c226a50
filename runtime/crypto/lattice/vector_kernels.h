// The kernels on vectors of doubles, for any width. A fused multiply-add gives the low half of a product exactly, so a
// residue of 49 bits is multiplied in six instructions, and sums stay unreduced until they near 2^53.
//
// The including file defines `lanes`, `Vector`, `Words` and `fused`, and is built with floating-point contraction off.
#pragma once

#include "runtime/crypto/lattice/kernels.h"

#include <cstring>
#include <utility>

namespace quatrain::lattice {
namespace {

constexpr auto eachLane = std::make_index_sequence<lanes>();

Vector all(double value) { return value - Vector{}; }
double asDouble(uint64_t word) { return __builtin_bit_cast(double, word); }

Vector load(const uint64_t *words) {
  Vector vector;
  std::memcpy(&vector, words, sizeof vector);
  return vector;
}
void store(uint64_t *words, Vector vector) { std::memcpy(words, &vector, sizeof vector); }

/// From 2^52 on, a double's low bits are the integer that it exceeds 2^52 by.
Vector loadInteger(const uint64_t *words) { return Vector(Words(load(words)) | Words(all(0x1p52))) - 0x1p52; }
void storeInteger(uint64_t *words, Vector value) { store(words, Vector(Words(value + 0x1p52) ^ Words(all(0x1p52)))); }
Vector onlyWhere(Words mask, Vector value) { return Vector(mask & Words(value)); }

struct Field {
  explicit Field(uint64_t prime) : p(all(double(prime))), reciprocal(all(1.0 / double(prime))) {}

  /// The quotient is below 2^51 in size.
  Vector quotient(Vector x) const { return fused(x, reciprocal, all(0x1.8p52)) - 0x1.8p52; }
  /// At most p / 2 in size, but for rounding.
  Vector reduce(Vector x) const { return fused(-quotient(x), p, x); }
  /// Below p in size if |a * b| < 4 p^2, and below 0.75 p if |a * b| < 2 p^2.
  Vector multiply(Vector a, Vector b) const {
    Vector high = a * b;
    return reduce(high) + fused(a, b, -high);
  }
  /// `x` is less than p in size.
  void storeResidue(uint64_t *words, Vector x) const { storeInteger(words, x + onlyWhere(Words(x < 0), p)); }

  void forwardPair(Vector &x, Vector &y, Vector root) const {
    Vector product = multiply(y, root);
    y = x - product;
    x = x + product;
  }
  void inversePair(Vector &x, Vector &y, Vector root) const {
    Vector difference = x - y;
    x = x + y;
    y = multiply(difference, root);
  }

  Vector p, reciprocal;
};

// The last levels pair places within two vectors. Interleaving the two brings the next level's pairs into line.
template <size_t... lane> void zip(Vector &x, Vector &y, std::index_sequence<lane...>) {
  Vector low = __builtin_shufflevector(x, y, (lane / 2 + lane % 2 * lanes)...);
  y = __builtin_shufflevector(x, y, (lane / 2 + lane % 2 * lanes + lanes / 2)...);
  x = low;
}
template <size_t... lane> void unzip(Vector &x, Vector &y, std::index_sequence<lane...>) {
  Vector even = __builtin_shufflevector(x, y, (2 * lane)...);
  y = __builtin_shufflevector(x, y, (2 * lane + 1)...);
  x = even;
}
template <size_t count, size_t... lane> Vector repeated(const uint64_t *roots, std::index_sequence<lane...>) {
  Vector consecutive = load(roots);
  return __builtin_shufflevector(consecutive, consecutive, (lane % count)...);
}

/// So many pairs of vectors go through the last levels side by side, to hide the latency of a product.
constexpr size_t abreast = 2, tailSize = 2 * lanes * abreast;
/// Blocks of this size are finished one at a time, within the first cache.
constexpr size_t cachedSize = 2048;

template <size_t count>
void forwardTail(const Field &field, Vector (&x)[abreast], Vector (&y)[abreast], const uint64_t *roots, size_t node) {
  for (size_t pair = 0; pair < abreast; ++pair) {
    if (count == 1 || count == 4)
      x[pair] = field.reduce(x[pair]);
    field.forwardPair(x[pair], y[pair], repeated<count>(roots + (node + pair) * count, eachLane));
    zip(x[pair], y[pair], eachLane);
  }
  if constexpr (count < lanes)
    forwardTail<2 * count>(field, x, y, roots, node);
}

template <size_t count>
void inverseTail(const Field &field, Vector (&x)[abreast], Vector (&y)[abreast], const uint64_t *roots, size_t node) {
  for (size_t pair = 0; pair < abreast; ++pair) {
    unzip(x[pair], y[pair], eachLane);
    field.inversePair(x[pair], y[pair], repeated<count>(roots + (node + pair) * count, eachLane));
    if (count == 1 || count == 4)
      x[pair] = field.reduce(x[pair]);
  }
  if constexpr (count > 1)
    inverseTail<count / 2>(field, x, y, roots, node);
}

/// Two levels of the block of `size` places whose root has the index `node`. Values stay below 2 p in size.
template <bool isForward>
void twoLevels(const Field &field, uint64_t *block, size_t size, const uint64_t *roots, size_t node) {
  Vector outer = all(asDouble(roots[node]));
  Vector left = all(asDouble(roots[2 * node])), right = all(asDouble(roots[2 * node + 1]));
  size_t quarter = size / 4;
  for (uint64_t *at = block; at < block + quarter; at += lanes) {
    Vector a = load(at), b = load(at + quarter), c = load(at + 2 * quarter), d = load(at + 3 * quarter);
    if (isForward) {
      a = field.reduce(a);
      field.forwardPair(a, c, outer);
      field.forwardPair(b, d, outer);
      field.forwardPair(a, b, left);
      field.forwardPair(c, d, right);
    } else {
      field.inversePair(a, b, left);
      field.inversePair(c, d, right);
      field.inversePair(a, c, outer);
      field.inversePair(b, d, outer);
      a = field.reduce(a);
    }
    store(at, a);
    store(at + quarter, b);
    store(at + 2 * quarter, c);
    store(at + 3 * quarter, d);
  }
}

/// The size of the blocks that are left after the pass that converts, which takes a level too if their number is odd.
size_t sizeAfterHead(size_t degree) { return __builtin_ctzll(degree / (2 * lanes)) % 2 ? degree / 2 : degree; }

void forwardBlock(const Field &field, uint64_t *block, size_t size, const uint64_t *roots, size_t node) {
  if (size > cachedSize) {
    twoLevels<true>(field, block, size, roots, node);
    for (size_t part = 0; part < 4; ++part)
      forwardBlock(field, block + part * size / 4, size / 4, roots, 4 * node + part);
    return;
  }
  for (size_t part = size; part > 2 * lanes; part /= 4, node *= 4)
    for (size_t index = 0; index * part < size; ++index)
      twoLevels<true>(field, block + index * part, part, roots, node + index);
  for (uint64_t *at = block; at < block + size; at += tailSize, node += abreast) {
    Vector x[abreast], y[abreast];
    for (size_t pair = 0; pair < abreast; ++pair)
      x[pair] = load(at + 2 * pair * lanes), y[pair] = load(at + (2 * pair + 1) * lanes);
    forwardTail<1>(field, x, y, roots, node);
    for (size_t pair = 0; pair < abreast; ++pair) {
      field.storeResidue(at + 2 * pair * lanes, field.reduce(x[pair]));
      field.storeResidue(at + (2 * pair + 1) * lanes, field.reduce(y[pair]));
    }
  }
}

void inverseBlock(const Field &field, uint64_t *block, const uint64_t *row, size_t size, const uint64_t *roots,
                  size_t node) {
  if (size > cachedSize) {
    for (size_t part = 0; part < 4; ++part)
      inverseBlock(field, block + part * size / 4, row + part * size / 4, size / 4, roots, 4 * node + part);
    return twoLevels<false>(field, block, size, roots, node);
  }
  for (size_t at = 0; at < size; at += tailSize) {
    Vector x[abreast], y[abreast];
    for (size_t pair = 0; pair < abreast; ++pair)
      x[pair] = loadInteger(row + at + 2 * pair * lanes), y[pair] = loadInteger(row + at + (2 * pair + 1) * lanes);
    inverseTail<lanes>(field, x, y, roots, (node * size + at) / (2 * lanes));
    for (size_t pair = 0; pair < abreast; ++pair) {
      store(block + at + 2 * pair * lanes, x[pair]);
      store(block + at + (2 * pair + 1) * lanes, y[pair]);
    }
  }
  for (size_t part = 8 * lanes; part <= size; part *= 4)
    for (size_t index = 0; index * part < size; ++index)
      twoLevels<false>(field, block + index * part, part, roots, node * (size / part) + index);
}

uint64_t rootForm(int64_t centred) { return __builtin_bit_cast(uint64_t, double(centred)); }

void forward(const PrimeTables &tables, uint64_t *out, const uint64_t *row, uint64_t from) {
  const Field field(tables.modulus.value);
  size_t half = tables.degree / 2, size = sizeAfterHead(tables.degree);
  auto centred = [&](size_t at) {
    Vector x = loadInteger(row + at);
    return field.reduce(x - onlyWhere(Words(x > double(from) / 2), all(double(from))));
  };
  Vector root = all(asDouble(tables.forward[1]));
  for (size_t at = 0; at < half; at += lanes) {
    Vector x = centred(at), y = centred(half + at);
    if (size == half)
      field.forwardPair(x, y, root);
    store(out + at, x);
    store(out + half + at, y);
  }
  for (size_t first = 0; first < tables.degree; first += size)
    forwardBlock(field, out + first, size, tables.forward, (tables.degree + first) / size);
}

void inverse(const PrimeTables &tables, uint64_t *out, const uint64_t *row, uint64_t scalar) {
  const Field field(tables.modulus.value);
  size_t half = tables.degree / 2, size = sizeAfterHead(tables.degree);
  for (size_t first = 0; first < tables.degree; first += size)
    inverseBlock(field, out + first, row + first, size, tables.inverse, (tables.degree + first) / size);
  Vector root = all(asDouble(tables.inverse[1])), factor = field.reduce(all(double(scalar)));
  for (size_t at = 0; at < half; at += lanes) {
    Vector x = load(out + at), y = load(out + half + at);
    if (size == half)
      field.inversePair(x, y, root);
    field.storeResidue(out + at, field.multiply(x, factor));
    field.storeResidue(out + half + at, field.multiply(y, factor));
  }
}

template <bool hasFactor, bool hasTwin>
void addTerm(const Field &field, const uint64_t *row, const uint64_t *twin, const Term &term, size_t first,
             size_t count, Vector *totals, Vector *twinTotals) {
  Vector scalar = all(double(term.scalar));
  const uint64_t *factors = term.factor;
  for (size_t at = first; at < first + count; at += lanes) {
    Vector factor = hasFactor ? loadInteger(factors + at) : scalar;
    *totals++ += field.multiply(loadInteger(row + at), factor);
    if (hasTwin)
      *twinTotals++ += field.multiply(loadInteger(twin + at), factor);
  }
}

void sum(const Modulus &modulus, const Term *terms, size_t termCount, size_t first, size_t count, uint64_t *out,
         uint64_t *twin) {
  constexpr size_t termsBetweenReductions = 16;
  const Field field(modulus.value);
  Vector totals[2][sumChunk / lanes];
  size_t sides = twin ? 2 : 1, vectors = count / lanes;
  std::memset(totals, 0, sides * sizeof totals[0]);
  for (size_t index = 0; index < termCount; ++index) {
    const Term &term = terms[index];
    if (term.row && term.twin)
      (term.factor ? addTerm<true, true> : addTerm<false, true>)(field, term.row, term.twin, term, first, count,
                                                                 totals[0], totals[1]);
    else if (term.row || term.twin)
      (term.factor ? addTerm<true, false> : addTerm<false, false>)(field, term.row ? term.row : term.twin, nullptr,
                                                                   term, first, count, totals[!term.row], nullptr);
    if ((index + 1) % termsBetweenReductions == 0)
      for (size_t side = 0; side < sides; ++side)
        for (size_t at = 0; at < vectors; ++at)
          totals[side][at] = field.reduce(totals[side][at]);
  }
  for (size_t side = 0; side < sides; ++side)
    for (size_t at = 0; at < vectors; ++at)
      field.storeResidue((side ? twin : out) + at * lanes, field.reduce(totals[side][at]));
}

void overflow(const Modulus *moduli, const Term *terms, size_t termCount, size_t count, uint64_t *out) {
  std::memset(out, 0, count * sizeof *out);
  for (size_t index = 0; index < termCount; ++index) {
    Vector reciprocal = all(1.0 / double(moduli[terms[index].scalar].value));
    const uint64_t *row = terms[index].row;
    for (size_t at = 0; at < count; at += lanes)
      store(out + at, fused(loadInteger(row + at), reciprocal, load(out + at)));
  }
  for (size_t at = 0; at < count; at += lanes)
    storeInteger(out + at, load(out + at));
}

constexpr Kernels vectorKernels{rootForm, forward, inverse, sum, overflow};

} // namespace
} // namespace quatrain::lattice
