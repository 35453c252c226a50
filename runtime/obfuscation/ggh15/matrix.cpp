#include "runtime/obfuscation/ggh15/matrix.h"

#include <algorithm>
#include <utility>

namespace quatrain::ggh15 {
namespace {

constexpr size_t exactTerms = 1024, longestPart = 2048, smallProduct = 1 << 21;

void accumulate(View out, ConstView a, ConstView b, uint32_t modulus, const Workers &workers, bool keeps) {
  auto work = [&](View part, ConstView left, ConstView right) {
    for (size_t first = 0; first < left.columns; first += exactTerms) {
      size_t terms = std::min(exactTerms, left.columns - first);
      gemm(part, left.columnsFrom(first, terms), right.rowsFrom(first, terms), 1, keeps || first > 0);
      reduce(part, modulus);
    }
  };
  if (out.rows * out.columns * a.columns < smallProduct)
    work(out, a, b);
  else if (out.rows >= out.columns)
    workers.split(out.rows, longestPart,
                  [&](size_t at, size_t count) { work(out.rowsFrom(at, count), a.rowsFrom(at, count), b); });
  else
    workers.split(out.columns, longestPart,
                  [&](size_t at, size_t count) { work(out.columnsFrom(at, count), a, b.columnsFrom(at, count)); });
}

/// Gauss-Jordan elimination in place, by halves, so that nearly all of it is matrix products. The modulus is a prime's
/// power, under which some entry of each row of an invertible matrix is a unit.
class Elimination {
public:
  Elimination(View matrix, uint32_t modulus, const Workers &workers)
      : matrix(matrix), modulus(modulus), workers(workers), pivots(matrix.rows),
        saved((matrix.rows + 1) / 2, (matrix.rows + 1) / 2) {}

  bool run() {
    if (!eliminate(0, matrix.rows))
      return false;
    for (size_t row = matrix.rows; row-- > 0;)
      if (pivots[row] != row)
        std::swap_ranges(matrix[row], matrix[row] + matrix.columns, matrix[pivots[row]]);
    return true;
  }

private:
  bool eliminate(size_t first, size_t count) {
    if (count == 1)
      return pivot(first);
    size_t half = count / 2;
    if (!eliminate(first, half))
      return false;
    apply(first, half, matrix.rowsFrom(first + half, count - half));
    if (!eliminate(first + half, count - half))
      return false;
    apply(first + half, count - half, matrix.rowsFrom(first, half));
    return true;
  }

  bool pivot(size_t row) {
    size_t column = row;
    int64_t inverse = 0;
    while ((inverse = inverseOf(int64_t(matrix[row][column]), modulus)) == 0)
      if (++column == matrix.columns)
        return false;
    pivots[row] = column;
    for (size_t other = 0; column != row && other < matrix.rows; ++other)
      std::swap(matrix[other][row], matrix[other][column]);
    matrix[row][row] = -1;
    for (double &entry : std::span(matrix[row], matrix.columns))
      entry = centred(entry * double(-inverse), modulus);
    return true;
  }

  /// Does to `others` what the rows from `first` on have gathered.
  void apply(size_t first, size_t count, View others) {
    View factors{saved.entries.data(), others.rows, count, count};
    copy(factors, others.columnsFrom(first, count));
    for (size_t row = 0; row < others.rows; ++row)
      std::fill_n(others[row] + first, count, 0);
    addProduct(others, factors, matrix.rowsFrom(first, count), modulus, workers);
  }

  const View matrix;
  const uint32_t modulus;
  const Workers &workers;
  std::vector<size_t> pivots;
  Matrix saved;
};

} // namespace

void Workers::split(size_t size, size_t most, const std::function<void(size_t, size_t)> &task) const {
  size_t parts = std::min(size, (size + most * count - 1) / (most * count) * count);
  each(parts, [&](size_t part) { task(size * part / parts, size * (part + 1) / parts - size * part / parts); });
}

void copy(View to, ConstView from) {
  for (size_t row = 0; row < to.rows; ++row)
    std::copy_n(from[row], to.columns, to[row]);
}

Matrix transposed(ConstView matrix) {
  Matrix out(matrix.columns, matrix.rows);
  for (size_t row = 0; row < matrix.rows; ++row)
    for (size_t column = 0; column < matrix.columns; ++column)
      out[column][row] = matrix[row][column];
  return out;
}

void reduce(View matrix, uint32_t modulus) {
  for (size_t row = 0; row < matrix.rows; ++row)
    for (double &entry : std::span(matrix[row], matrix.columns))
      entry = centred(entry, modulus);
}

void multiply(View out, ConstView a, ConstView b, uint32_t modulus, const Workers &workers) {
  accumulate(out, a, b, modulus, workers, false);
}

void addProduct(View out, ConstView a, ConstView b, uint32_t modulus, const Workers &workers) {
  accumulate(out, a, b, modulus, workers, true);
}

Matrix product(ConstView a, ConstView b, uint32_t modulus, const Workers &workers) {
  Matrix out(a.rows, b.columns);
  multiply(out, a, b, modulus, workers);
  return out;
}

int64_t inverseOf(int64_t number, int64_t modulus) {
  int64_t rest = modulus, next = (number % modulus + modulus) % modulus, factor = 0, nextFactor = 1;
  while (next != 0) {
    int64_t quotient = rest / next;
    rest = std::exchange(next, rest - quotient * next);
    factor = std::exchange(nextFactor, factor - quotient * nextFactor);
  }
  return rest == 1 ? factor : 0;
}

bool invert(Matrix &matrix, uint32_t modulus, const Workers &workers) {
  uint32_t prime = 2, rest = modulus;
  while (modulus % prime != 0)
    ++prime;
  while (rest % prime == 0)
    rest /= prime;
  if (rest == 1)
    return Elimination(matrix, modulus, workers).run();
  uint32_t power = modulus / rest;
  Matrix other = matrix;
  reduce(matrix, power);
  reduce(other, rest);
  if (!Elimination(matrix, power, workers).run() || !invert(other, rest, workers))
    return false;
  auto weight = double(power * inverseOf(power, rest));
  for (size_t at = 0; at < matrix.entries.size(); ++at)
    matrix.entries[at] = centred(matrix.entries[at] + (other.entries[at] - matrix.entries[at]) * weight, modulus);
  return true;
}

} // namespace quatrain::ggh15
