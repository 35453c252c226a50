#include "runtime/proofs/ginger/elements.h"

#include "runtime/core/secrets.h"
#include "runtime/core/taint.h"

#include <cstring>

namespace quatrain::ginger {
namespace {

/// By rejection. What is uniform as an integer is uniform in Montgomery form too.
template <typename Fill, typename Reveal> void draw(std::span<Fr> values, Fill fill, Reveal reveal) {
  while (!values.empty()) {
    std::span<Fr> piece = values.first(std::min(values.size(), math::arrayPiece));
    fill(std::as_writable_bytes(piece));
    size_t kept = 0;
    for (Fr value : piece) {
      value.montgomery.back() >>= 64 * Fr::words - Fr::bits;
      piece[kept] = value;
      kept += reveal(value.isReduced());
    }
    values = values.subspan(kept);
  }
}

} // namespace

void toIntegers(std::span<Fr> values) { math::scaleAll(values.data(), values.data(), Fr{{1}}, values.size()); }

void fromIntegers(std::span<Fr> values) {
  math::scaleAll(values.data(), values.data(), Fr::fromInteger(Fr::one().montgomery), values.size());
}

std::span<const Fr::Integer> asIntegers(std::span<const Fr> converted) {
  return {reinterpret_cast<const Fr::Integer *>(converted.data()), converted.size()};
}

Fr innerProduct(std::span<const Fr> a, std::span<const Fr> b) {
  Fr total{};
  std::array<Fr, 128> products;
  for (size_t first = 0; first < a.size(); first += products.size()) {
    size_t count = std::min(products.size(), a.size() - first);
    math::multiplyAll(products.data(), &a[first], &b[first], count);
    for (size_t i = 0; i < count; ++i)
      total += products[i];
  }
  return total;
}

void drawSecrets(std::span<Fr> values) { draw(values, fillRandom, madePublic<bool>); }

std::vector<Fr> Stream::elements(size_t count) {
  std::vector<Fr> values(count);
  draw(values, [&](std::span<std::byte> bytes) { fill(bytes); }, std::identity());
  return values;
}

void Workers::each(size_t tasks, const std::function<void(size_t, const ParallelFor &)> &task) const {
  const ParallelFor alone = parallelOn(1);
  bool isWide = tasks >= count;
  (isWide ? loop : alone)(tasks, [&](size_t index) { task(index, isWide ? alone : loop); });
}

} // namespace quatrain::ginger
