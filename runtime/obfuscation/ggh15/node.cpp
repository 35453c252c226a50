#include "runtime/obfuscation/ggh15/node.h"

#include "model/error.h"
#include "runtime/obfuscation/ggh15/gaussian.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace quatrain::ggh15 {
namespace {

/// No Gaussian sample is so many deviations from its centre.
constexpr double tail = 12;

/// Where each part starts: three of doubles, and then four of residues for each factor.
struct Layout {
  Layout(const Parameters &parameters, size_t factor = 0) {
    const size_t n = parameters.rows, m = parameters.dimension, upper = parameters.uniformColumns();
    spread = r + sizeof(double) * upper * parameters.gadgetColumns();
    inner = spread + sizeof(double) * upper * upper;
    a = inner + sizeof(double) * n * n + factor * residueBytes * (n * m + n * n + 2 * m * m);
    innerInverse = a + residueBytes * n * m;
    outer = innerInverse + residueBytes * n * n;
    outerInverse = outer + residueBytes * m * m;
  }

  size_t r = 0, spread, inner, a, innerInverse, outer, outerInverse;
};

void storeDoubles(char *bytes, const Matrix &matrix) {
  std::memcpy(bytes, matrix.entries.data(), sizeof(double) * matrix.entries.size());
}

void require(bool holds) {
  if (!holds)
    throw Refused("the keys are malformed: a node has a number that no trapdoor has");
}

/// Samplers and conversions to integers take these as they are, so each must be a number, and of at most that size.
Matrix loadDoubles(const char *bytes, size_t rows, size_t columns, double greatest) {
  Matrix matrix(rows, columns);
  std::memcpy(matrix.entries.data(), bytes, sizeof(double) * matrix.entries.size());
  require(std::ranges::all_of(matrix.entries, [&](double entry) { return std::abs(entry) <= greatest; }));
  return matrix;
}

/// False if the one that it drew has no inverse.
bool drawInner(Bytes &bytes, const Parameters &parameters, const Workers &workers) {
  Matrix inner(parameters.rows, parameters.rows);
  Random().addGaussians(inner, innerDeviation);
  storeDoubles(&bytes[Layout(parameters).inner], inner);
  for (size_t factor = 0; factor < parameters.factors; ++factor) {
    Matrix inverse = inner;
    if (!invert(inverse, modulusOf(factor), workers))
      return false;
    pack(&bytes[Layout(parameters, factor).innerInverse], inverse);
  }
  return true;
}

void drawOuter(Bytes &bytes, const Parameters &parameters, size_t factor, const Workers &workers) {
  Layout layout(parameters, factor);
  Matrix outer(parameters.dimension, parameters.dimension);
  do {
    Random().fillUniform(outer, modulusOf(factor));
    pack(&bytes[layout.outer], outer);
  } while (!invert(outer, modulusOf(factor), workers));
  pack(&bytes[layout.outerInverse], outer);
}

} // namespace

void pack(char *bytes, ConstView matrix) {
  for (size_t row = 0; row < matrix.rows; ++row)
    for (double entry : std::span(matrix[row], matrix.columns)) {
      auto number = int32_t(entry);
      std::memcpy(bytes, &number, residueBytes);
      bytes += residueBytes;
    }
}

void unpack(View matrix, const char *bytes) {
  for (size_t row = 0; row < matrix.rows; ++row)
    for (double &entry : std::span(matrix[row], matrix.columns)) {
      entry = uint8_t(bytes[0]) | uint8_t(bytes[1]) << 8 | int8_t(bytes[2]) * 65536;
      bytes += residueBytes;
    }
}

Bytes generateNode(const Parameters &parameters, const Workers &workers) {
  Bytes bytes(parameters.nodeBytes());
  {
    Trapdoor trapdoor = Trapdoor::generate(parameters, workers);
    storeDoubles(&bytes[Layout(parameters).r], trapdoor.r);
    storeDoubles(&bytes[Layout(parameters).spread], trapdoor.spread);
    for (size_t factor = 0; factor < parameters.factors; ++factor)
      pack(&bytes[Layout(parameters, factor).a], trapdoor.a[factor]);
  }
  while (!drawInner(bytes, parameters, workers)) {
  }
  // A thread does best with a factor to itself. Those left over from whole rounds are shared by all threads.
  size_t whole = parameters.factors / workers.count * workers.count;
  workers.each(whole, [&](size_t factor) { drawOuter(bytes, parameters, factor, Workers(1)); });
  for (size_t factor = whole; factor < parameters.factors; ++factor)
    drawOuter(bytes, parameters, factor, workers);
  return bytes;
}

Matrix Node::a(size_t factor) const {
  Matrix matrix(parameters.rows, parameters.dimension);
  unpack(matrix, &bytes[Layout(parameters, factor).a]);
  return matrix;
}

Trapdoor Node::trapdoor() const {
  const size_t upper = parameters.uniformColumns();
  Layout layout(parameters);
  Trapdoor trapdoor{parameters,
                    {},
                    loadDoubles(&bytes[layout.r], upper, parameters.gadgetColumns(), tail * trapdoorDeviation),
                    loadDoubles(&bytes[layout.spread], upper, upper, std::pow(parameters.preimageDeviation(), 2))};
  for (size_t at = 0; at < upper; ++at)
    require(trapdoor.spread[at][at] >= 1 && trapdoor.spread[at][at] <= parameters.preimageDeviation());
  for (size_t factor = 0; factor < parameters.factors; ++factor)
    trapdoor.a.push_back(a(factor));
  return trapdoor;
}

Residues Node::entrance(const Workers &workers) const {
  Matrix inner = loadDoubles(&bytes[Layout(parameters).inner], parameters.rows, parameters.rows, tail * innerDeviation);
  Residues products(parameters.factors);
  for (size_t factor = 0; factor < parameters.factors; ++factor)
    products[factor] = product(inner, a(factor), modulusOf(factor), workers);
  return products;
}

Matrix Node::innerInverse(size_t factor) const {
  Matrix matrix(parameters.rows, parameters.rows);
  unpack(matrix, &bytes[Layout(parameters, factor).innerInverse]);
  return matrix;
}

void Node::loadOuter(View matrix, size_t factor, bool inverse, const Workers &workers) const {
  Layout layout(parameters, factor);
  const char *start = &bytes[inverse ? layout.outerInverse : layout.outer];
  workers.split(matrix.rows, matrix.rows, [&](size_t first, size_t count) {
    unpack(matrix.rowsFrom(first, count), start + residueBytes * first * matrix.columns);
  });
}

} // namespace quatrain::ggh15
