// Dense matrices of doubles, on OpenBLAS, which is loaded at the first use. Without it, calls throw `Unavailable`.
#pragma once

#include "runtime/core/parallel.h"
#include "runtime/core/secrets.h"

#include <cstdint>

namespace quatrain::ggh15 {

/// A part of a row-major matrix.
template <typename Entry> struct Window {
  Entry *data;
  size_t rows, columns, stride;

  Entry *operator[](size_t row) const { return data + row * stride; }
  Window rowsFrom(size_t first, size_t count) const { return {data + first * stride, count, columns, stride}; }
  Window columnsFrom(size_t first, size_t count) const { return {data + first, rows, count, stride}; }
  operator Window<const double>() const { return {data, rows, columns, stride}; }
};
using View = Window<double>;
using ConstView = Window<const double>;

class Matrix {
public:
  /// Of zeros.
  explicit Matrix(size_t rows = 0, size_t columns = 0) : rows(rows), columns(columns), entries(rows * columns) {}

  View view() { return {entries.data(), rows, columns, columns}; }
  operator View() { return view(); }
  operator ConstView() const { return {entries.data(), rows, columns, columns}; }
  double *operator[](size_t row) { return &entries[row * columns]; }
  const double *operator[](size_t row) const { return &entries[row * columns]; }

  size_t rows, columns;
  SecretVector<double> entries;
};

struct Workers {
  explicit Workers(unsigned threads) : count(threadsFor(threads)), each(parallelOn(count)) {}

  /// Cuts a range into equal parts of at most `most`, as many as keep every thread busy.
  void split(size_t size, size_t most, const std::function<void(size_t first, size_t count)> &task) const;

  unsigned count;
  ParallelFor each;
};

void copy(View to, ConstView from);
Matrix transposed(ConstView matrix);

/// `out = factor * a * b + kept * out`, on this thread.
void gemm(View out, ConstView a, ConstView b, double factor = 1, double kept = 0);
/// Leaves the factor in the lower triangle. False unless the matrix is positive definite.
bool cholesky(Matrix &symmetric);

/// Residues are centred: about half the modulus in size, at most.
inline double centred(double number, double modulus) {
  constexpr double rounder = 0x1.8p52;
  return number - (number * (1 / modulus) + rounder - rounder) * modulus;
}
/// Exact for entries below 2^53 less the modulus.
void reduce(View matrix, uint32_t modulus);

/// The modulus, and twice the size of every entry, are at most 181^3. Then 1,024 products add up exactly.
void multiply(View out, ConstView a, ConstView b, uint32_t modulus, const Workers &workers);
void addProduct(View out, ConstView a, ConstView b, uint32_t modulus, const Workers &workers);
Matrix product(ConstView a, ConstView b, uint32_t modulus, const Workers &workers);
/// False, with the matrix spoilt, if it has no inverse.
bool invert(Matrix &matrix, uint32_t modulus, const Workers &workers);
/// 0 if there is none.
int64_t inverseOf(int64_t number, int64_t modulus);

} // namespace quatrain::ggh15
