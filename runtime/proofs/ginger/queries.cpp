// A query's digits spell a Montgomery form, and those of a proof vector or a weight an integer. So a sum of their
// products is a Montgomery form, once it is reduced.
#include "runtime/proofs/ginger/queries.h"

#include "model/watch.h"
#include "runtime/core/secrets.h"

namespace quatrain::ginger {
namespace {

using math::Wide;

size_t widthAt(size_t first, size_t length) { return (std::min(chunkLength, length - first) + 7) / 8 * 8; }

void spread(const Fr::Integer &value, uint64_t *planes, size_t width, unsigned digits = elementDigits) {
  const uint64_t all[] = {value[0], value[0] >> 52 | value[1] << 12, value[1] >> 40 | value[2] << 24,
                          value[2] >> 28 | value[3] << 36, value[3] >> 16};
  for (unsigned digit = 0; digit < digits; ++digit)
    planes[digit * width] = all[digit] & digitMask;
}

/// The number with these digits, `stride` apart, modulo the prime.
template <typename Column> Fr reduce(const Column *columns, size_t stride) {
  std::array<Fr::Integer, 3> quarters{};
  Wide carry = 0;
  for (unsigned digit = 0; digit <= productDigits; ++digit, carry >>= digitBits) {
    carry += digit < productDigits ? columns[digit * stride] : 0;
    unsigned word = digit * digitBits / 64;
    Wide placed = Wide(uint64_t(carry) & digitMask) << digit * digitBits % 64;
    quarters[word / 4][word % 4] |= uint64_t(placed);
    quarters[(word + 1) / 4][(word + 1) % 4] |= uint64_t(placed >> 64);
  }
  constexpr Fr radix = Fr::fromInteger(Fr::one().montgomery), radixSquared = radix * radix;
  return Fr::one() * Fr{quarters[0]} + radix * Fr{quarters[1]} + radixSquared * Fr{quarters[2]};
}

/// A chunk of some queries.
class Group {
public:
  explicit Group(size_t length) : lines(queriesPerGroup * elementDigits * widthAt(0, length) / 8) {}

  uint64_t *query(size_t index, size_t width) { return lines[index * elementDigits * width / 8].words; }

  /// Five digits hold 84 multiples of the prime and a part of one more, so a top digit in that part is drawn again.
  /// No residue is then likelier than another by more than a factor of 1 + 2^-51.
  void draw(Stream &stream, size_t count, size_t width) {
    constexpr uint64_t bound = math::bitsAt(math::wideProduct(Fr::modulus, math::Limbs<1>{84}), 4 * digitBits, 63);
    static_assert(bound <= digitMask);
    for (size_t index = 0; index < count; ++index) {
      std::span words(query(index, width), elementDigits * width);
      stream.fill(std::as_writable_bytes(words));
      // A whole block each time, since the cipher is slower once it is out of step with them.
      for (uint64_t &top : words.last(width))
        for (std::array<uint64_t, 2> block; (top & digitMask) >= bound; top = block[0]) [[unlikely]]
          stream.fill(std::as_writable_bytes(std::span(block)));
    }
  }

  void copy(size_t index, std::span<const Fr> entries, size_t width) {
    for (size_t at = 0; at < width; ++at)
      spread(at < entries.size() ? entries[at].montgomery : Fr::Integer{}, query(index, width) + at, width);
  }

private:
  std::vector<Line> lines;
};

} // namespace

PackedPart::PackedPart(std::span<const Fr::Integer> entries) {
  unsigned bits = 0;
  for (const Fr::Integer &entry : entries)
    bits = std::max(bits, std::min(math::bitLength(entry), math::bitLength((-Fr{entry}).montgomery)));
  digits = bits / digitBits + 1;
  Fr raised{};
  if (unsigned top = digits * digitBits - 1; digits < elementDigits)
    raised.montgomery[top / 64] = uint64_t{1} << top % 64;
  offset = Fr::fromInteger(raised.montgomery);
  lines.resize((entries.size() + 7) / 8 * digits);
  for (size_t first = 0; first < entries.size(); first += chunkLength)
    for (size_t at = 0, width = widthAt(first, entries.size()); at < width; ++at) {
      Fr entry = first + at < entries.size() ? Fr{entries[first + at]} : Fr{};
      spread((entry + raised).montgomery, lines[first / 8 * digits].words + at, width, digits);
    }
}

std::vector<Fr> answerQueries(const SeededQueries &seeded, std::span<const std::span<const Fr>> others,
                              std::span<const PackedPart *const> vectors, size_t length) {
  const DigitKernels &kernels = digitKernels();
  size_t queries = seeded.count + others.size();
  // The last vector is all ones, for the offsets.
  std::vector<Wide> sums((vectors.size() + 1) * queries * productDigits);
  auto sumOf = [&](size_t vector, size_t query) { return &sums[(vector * queries + query) * productDigits]; };
  std::vector<Line> ones(chunkLength / 8, {{1, 1, 1, 1, 1, 1, 1, 1}});
  Stream stream(seeded.seed, {});
  Group group(length);
  for (size_t first = 0; first < length; first += chunkLength) {
    size_t width = widthAt(first, length);
    stream.restart({seeded.part, seeded.repetition, static_cast<uint32_t>(first / chunkLength)});
    for (size_t done = 0; done < queries; done += queriesPerGroup) {
      size_t count = std::min(queriesPerGroup, queries - done);
      size_t drawn = std::min(count, seeded.count - std::min(seeded.count, done));
      group.draw(stream, drawn, width);
      for (size_t index = drawn; index < count; ++index)
        group.copy(index, others[done + index - seeded.count].subspan(first), width);
      const uint64_t *planes = group.query(0, width);
      for (size_t index = 0; index < vectors.size(); ++index)
        kernels.addProducts(sumOf(index, done), planes, count, vectors[index]->chunk(first), vectors[index]->digits,
                            width);
      kernels.addProducts(sumOf(vectors.size(), done), planes, count, ones[0].words, 1, width);
    }
    Watch::checkpoint();
  }
  std::vector<Fr> answers(vectors.size() * queries);
  for (size_t query = 0; query < queries; ++query) {
    Fr total = reduce(sumOf(vectors.size(), query), 1);
    for (size_t index = 0; index < vectors.size(); ++index)
      answers[index * queries + query] = reduce(sumOf(index, query), 1) - total * vectors[index]->offset;
  }
  return answers;
}

void addQueries(std::span<Fr> total, const SeededQueries &seeded, std::span<const Fr> weights,
                const ParallelFor &parallelFor) {
  const DigitKernels &kernels = digitKernels();
  SecretVector<uint64_t> digits(weights.size() * elementDigits);
  for (size_t index = 0; index < weights.size(); ++index)
    spread(weights[index].toInteger(), &digits[index * elementDigits], 1);
  math::inPieces(parallelFor, total.size(), 8 * chunkLength, [&](size_t start, size_t size) {
    Stream stream(seeded.seed, {});
    Group group(size);
    for (size_t first = start; first < start + size; first += chunkLength) {
      size_t width = widthAt(first, total.size());
      SecretVector<Line> sums(productDigits * width / 8);
      for (uint16_t repetition = 0; repetition * seeded.count < weights.size(); ++repetition) {
        stream.restart({seeded.part, repetition, static_cast<uint32_t>(first / chunkLength)});
        for (size_t done = 0; done < seeded.count; done += queriesPerGroup) {
          size_t count = std::min(queriesPerGroup, seeded.count - done);
          group.draw(stream, count, width);
          kernels.addMultiples(sums[0].words, group.query(0, width), count,
                               &digits[(repetition * seeded.count + done) * elementDigits], width);
        }
      }
      for (size_t at = 0; at < std::min(width, total.size() - first); ++at)
        total[first + at] += reduce(sums[0].words + at, width);
    }
  });
}

} // namespace quatrain::ginger
