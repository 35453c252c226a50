#include "runtime/obfuscation/ggh15/edge.h"

#include "model/encoding.h"
#include "runtime/obfuscation/ggh15/gaussian.h"

#include <numeric>

namespace quatrain::ggh15 {
namespace {

/// The noise is under the modulus over 2^16.
constexpr unsigned noiseMarginBits = 10;

mpz_class productOfFactors(size_t count) {
  mpz_class modulus = 1;
  for (size_t factor = 0; factor < count; ++factor)
    modulus *= modulusOf(factor);
  return modulus;
}

/// The size of the centred number that a row of a column holds.
mpz_class sizeAt(const Residues &column, size_t row) {
  mpz_class modulus = productOfFactors(column.size()), number = 0;
  for (size_t factor = 0; factor < column.size(); ++factor) {
    mpz_class others = modulus / modulusOf(factor);
    int64_t inverse = inverseOf(int64_t(mpz_fdiv_ui(others.get_mpz_t(), modulusOf(factor))), modulusOf(factor));
    number += others * (inverse * int64_t(column[factor][row][0]));
  }
  number = abs(number) % modulus;
  return std::min<mpz_class>(number, modulus - number);
}

} // namespace

void Plaintexts::fill(View matrix, Chain chain, size_t layer, uint32_t symbol) const {
  const size_t width = parameters.width, extra = parameters.rows - width;
  const bool isFirst = layer == 0, isLast = layer + 1 == parameters.length;
  Random(sha256({bytesOf(seed.value), bytesOf(uint64_t{layer}), bytesOf(symbol)}))
      .addGaussians(matrix.rowsFrom(width, extra).columnsFrom(width, extra), blindDeviation);
  if (chain == Chain::Dummy) {
    for (size_t state = isLast ? width / 2 : 0; state < (isFirst ? width / 2 : width); ++state)
      matrix[state][state] = 1;
    return;
  }
  size_t step = std::accumulate(layered.symbolBits.begin(), layered.symbolBits.begin() + ptrdiff_t(layer), size_t{0});
  for (size_t state = 0; state < (isFirst ? 1 : width); ++state) {
    // The states that only fill up the width behave as copies of the others.
    uint32_t next = diagram.follow(step, layered.symbolBits[layer], state % diagram.statesBefore(step), symbol);
    if (!isLast)
      matrix[state][next] = 1;
    else if (diagram.results[next] == 0)
      matrix[state][0] = 1;
  }
}

Matrix Plaintexts::stacked(Chain chain, size_t layer, uint32_t first, uint32_t count) const {
  const size_t rows = parameters.rows;
  Matrix all(count * rows, rows);
  for (uint32_t index = 0; index < count; ++index)
    fill(all.view().rowsFrom(index * rows, rows), chain, layer, first + index);
  return all;
}

Residues drawSink(const Parameters &parameters) {
  Residues column(parameters.factors, Matrix(parameters.rows, 1));
  Random random;
  do {
    for (size_t factor = 0; factor < column.size(); ++factor)
      random.fillUniform(column[factor], modulusOf(factor));
  } while (4 * sizeAt(column, 0) <= productOfFactors(column.size()));
  return column;
}

Edge::Edge(const Parameters &parameters, const Node *from, const Node *to, const Residues &sink, const Workers &workers)
    : parameters(parameters), from(from), to(to), workers(workers), entrance(to ? to->entrance(workers) : sink),
      trapdoor(from ? std::optional(from->trapdoor()) : std::nullopt),
      outer(parameters.dimension, parameters.dimension) {}

Residues Edge::targets(const Matrix &plaintexts) const {
  const size_t rows = parameters.rows, count = plaintexts.rows / rows;
  Matrix noise = to ? Matrix(plaintexts.rows, parameters.dimension) : Matrix(rows, count);
  workers.split(noise.rows, noise.rows, [&](size_t first, size_t some) {
    Random().addGaussians(noise.view().rowsFrom(first, some), noiseDeviation);
  });
  Residues sums(parameters.factors, noise);
  workers.each(sums.size(), [&](size_t factor) {
    const Workers alone(1);
    if (!from)
      return addProduct(sums[factor], plaintexts, entrance[factor], modulusOf(factor), alone);
    Matrix carried = product(plaintexts, entrance[factor], modulusOf(factor), alone);
    if (!to)
      carried = transposed({carried.entries.data(), count, rows, rows});
    addProduct(sums[factor], from->innerInverse(factor), carried, modulusOf(factor), alone);
  });
  return sums;
}

Bytes Edge::encode(const Matrix &plaintexts, const std::function<void(double)> &onFactor) {
  Residues sums = targets(plaintexts);
  const Matrix preimages = trapdoor ? trapdoor->preimages(sums, workers) : Matrix();
  Matrix encoding = trapdoor ? preimages : sums[0], other(encoding.rows, encoding.columns);
  const size_t size = residueBytes * encoding.entries.size();
  Bytes bytes(parameters.factors * size);
  for (size_t factor = 0; factor < parameters.factors; ++factor) {
    const uint32_t modulus = modulusOf(factor);
    workers.split(encoding.rows, encoding.rows, [&](size_t first, size_t count) {
      copy(encoding.view().rowsFrom(first, count),
           ConstView(trapdoor ? preimages : sums[factor]).rowsFrom(first, count));
      reduce(encoding.view().rowsFrom(first, count), modulus);
    });
    if (from) {
      from->loadOuter(outer, factor, true, workers);
      multiply(other, outer, encoding, modulus, workers);
      std::swap(encoding, other);
    }
    if (to) {
      to->loadOuter(outer, factor, false, workers);
      multiply(other, encoding, outer, modulus, workers);
      pack(&bytes[factor * size], other);
    } else {
      pack(&bytes[factor * size], transposed(encoding));
    }
    onFactor(double(factor + 1) / double(parameters.factors));
  }
  return bytes;
}

void stepBack(const Parameters &parameters, size_t layer, std::span<const char *const> encoding, Residues &columns,
              const Workers &workers) {
  constexpr size_t rowsAtOnce = 32;
  const size_t dimension = parameters.dimension, rows = parameters.encodingRows(layer);
  columns.resize(parameters.factors);
  workers.each(columns.size(), [&](size_t factor) {
    if (layer + 1 == parameters.length)
      return unpack(columns[factor] = Matrix(dimension, 1), encoding[factor]);
    const Workers alone(1);
    Matrix next(rows, 1), some(rowsAtOnce, dimension);
    for (size_t first = 0; first < rows; first += rowsAtOnce) {
      View part = some.view().rowsFrom(0, std::min(rowsAtOnce, rows - first));
      unpack(part, encoding[factor] + residueBytes * first * dimension);
      multiply(next.view().rowsFrom(first, part.rows), part, columns[factor], modulusOf(factor), alone);
    }
    columns[factor] = std::move(next);
  });
}

bool isZero(const Residues &real, const Residues &dummy) {
  Residues difference = real;
  for (size_t factor = 0; factor < real.size(); ++factor)
    for (size_t row = 0; row < real[factor].rows; ++row)
      difference[factor][row][0] -= dummy[factor][row][0];
  mpz_class modulus = productOfFactors(real.size()), noise = modulus >> noiseMarginBits, first = sizeAt(difference, 0);
  bool isSound = first < noise || first + noise > modulus / 4;
  for (size_t row = 1; row < real[0].rows; ++row)
    isSound = isSound && sizeAt(difference, row) < noise;
  if (!isSound)
    throw Refused("the encodings do not belong together");
  return first < noise;
}

} // namespace quatrain::ggh15
