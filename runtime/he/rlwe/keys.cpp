#include "runtime/he/rlwe/keys.h"

#include "runtime/core/taint.h"

namespace quatrain::he {
namespace {

using Kind = RowOp::Kind;
using Wide = Modulus::Wide;

Ciphertext readSample(const Arithmetic &arithmetic, Unpacker &bytes, Sampler &masks, Base base) {
  const Context &context = arithmetic.context;
  Ciphertext sample{base, std::vector<Poly>(2)};
  for (uint32_t row = 0; row < base.size(); ++row)
    sample.parts[0].push_back(
        context.upload(bytes.residues(context.degree, context.modulus(context.prime(base, row)))));
  sample.parts[1] = arithmetic.uniform(masks, base);
  return sample;
}

} // namespace

SecretKey::SecretKey(const Arithmetic &arithmetic, const Seed &seed)
    : arithmetic(arithmetic), context(arithmetic.context),
      whole{context.parameters.freshBase().limbs, context.parameters.special != 0} {
  Sampler sampler(seed);
  secret = arithmetic.ternary(sampler, whole);
  markSecret(std::as_bytes(std::span(secret[0].get(), context.degree)));
}

const uint64_t *SecretKey::rowOf(const Poly &poly, Base base, uint32_t row) const {
  return (row < base.limbs ? poly[row] : poly.back()).get();
}

Poly SecretKey::substituted(uint32_t galois) const {
  Poly result = context.allocate(whole.size());
  std::vector<RowOp> ops;
  for (uint32_t row = 0; row < whole.size(); ++row)
    ops.push_back({Kind::Sum, context.prime(whole, row), result[row].get(), {{secret[row].get()}}, nullptr, 0, galois});
  arithmetic.run(ops);
  return result;
}

void SecretKey::appendSample(std::string &out, Sampler &masks, const Poly &under, Base base,
                             const std::function<lattice::Term(uint32_t row)> &message) const {
  Poly product = arithmetic.uniform(masks, base), sample = arithmetic.errors(base);
  std::vector<RowOp> products, sums;
  for (uint32_t row = 0; row < base.size(); ++row) {
    uint32_t prime = context.prime(base, row);
    uint64_t *mask = product[row].get();
    products.push_back({Kind::Sum, prime, mask, {{.row = mask, .factor = rowOf(under, base, row)}}});
    sums.push_back({Kind::Sum,
                    prime,
                    sample[row].get(),
                    {{sample[row].get()}, {.row = mask, .scalar = context.modulus(prime).value - 1}, message(row)}});
  }
  arithmetic.run(products);
  arithmetic.run(sums);
  for (uint32_t row = 0; row < base.size(); ++row)
    pack(out, context.download(sample[row]), context.modulus(context.prime(base, row)).bits);
}

std::string SecretKey::evaluationKey(const KeySet &keys) const {
  auto seed = madePublic(randomValue<Seed>());
  std::string out(bytesOf(seed));
  out.reserve(evaluationKeyBytes(context.parameters, keys));
  Sampler masks(seed);
  appendSample(out, masks, secret, {whole.limbs}, [](uint32_t) { return lattice::Term(); });

  Slots slots(context.degree);
  for (auto [rotation, limbs] : keys) {
    Poly under = substituted(slots.galois(slots.subtract(0, rotation)));
    for (uint32_t digit = 0; digit < limbs; ++digit) {
      // The digit's own row alone holds the secret, or its square, times the special prime.
      Row source = context.ring->allocate();
      RowOp power{
          Kind::Sum, digit, source.get(), {{secret[digit].get(), nullptr, rotation ? nullptr : secret[digit].get()}}};
      arithmetic.run({&power, 1});
      lattice::Term term{.row = source.get(), .scalar = context.modulus(digit).reduce(context.parameters.special)};
      appendSample(out, masks, under, {limbs, true},
                   [&](uint32_t row) { return row == digit ? term : lattice::Term(); });
    }
  }
  return out;
}

void SecretKey::encrypt(std::string &out, std::span<const uint64_t> slots, uint32_t plain) const {
  encrypt(out, arithmetic.encodeAddend(slots, plain, {whole.limbs}), plain);
}

void SecretKey::encrypt(std::string &out, const Poly &addend, uint32_t plain) const {
  auto seed = madePublic(randomValue<Seed>());
  out += bytesOf(seed);
  Sampler masks(seed);
  appendSample(out, masks, secret, {whole.limbs}, [&](uint32_t row) {
    return lattice::Term{.row = addend[row].get(), .scalar = arithmetic.addendScale(plain, row)};
  });
}

Words SecretKey::decrypt(Unpacker &answer, uint32_t plain) const {
  Row row = context.upload(decryptCoefficients(answer, plain, 1));
  RowOp op{Kind::Forward, context.plainPrime(plain), row.get(), {{row.get()}}, nullptr, context.plainPrime(plain)};
  arithmetic.run({&op, 1});
  return context.toSlots(context.download(row));
}

Words SecretKey::decryptCoefficients(Unpacker &answer, uint32_t plain, uint32_t stride) const {
  const Modulus &q = context.modulus(0), &t = context.modulus(context.plainPrime(plain));
  auto restore = [&](uint32_t count, unsigned bits) {
    Words words = answer.bits(count, bits);
    for (uint64_t &word : words)
      word = uint64_t((Wide{word} * q.value + (Wide{1} << (bits - 1))) >> bits);
    return words;
  };
  Words words = restore(context.degree / stride, t.bits + answerHeadroom[0]);
  Row row = context.upload(restore(context.degree, t.bits + answerHeadroom[1]));
  auto inPlace = [&](Kind kind, const uint64_t *factor = nullptr) {
    RowOp op{kind, 0, row.get(), {{.row = row.get(), .factor = factor}}};
    arithmetic.run({&op, 1});
  };
  inPlace(Kind::Forward);
  inPlace(Kind::Sum, secret[0].get());
  inPlace(Kind::Inverse);
  Words product = context.download(row);
  auto ratio = uint64_t((Wide{t.value} << 64) / q.value);
  for (size_t at = 0; at < words.size(); ++at)
    words[at] = t.reduce((Wide{q.add(words[at], product[(at + 1) * stride - 1])} * ratio + (Wide{1} << 63)) >> 64);
  return words;
}

Poly SecretKey::phase(const Ciphertext &ciphertext) const {
  Base base = ciphertext.base;
  Poly total = context.allocate(base.size());
  for (size_t part = ciphertext.parts.size(); part-- > 0;) {
    std::vector<RowOp> ops;
    for (uint32_t row = 0; row < base.size(); ++row) {
      const uint64_t *higher = part + 1 < ciphertext.parts.size() ? total[row].get() : nullptr;
      ops.push_back({Kind::Sum,
                     context.prime(base, row),
                     total[row].get(),
                     {{ciphertext.parts[part][row].get()}, {.row = higher, .factor = rowOf(secret, base, row)}}});
    }
    arithmetic.run(ops);
  }
  return total;
}

EvaluationKey::EvaluationKey(const Arithmetic &arithmetic, const KeySet &keys, std::string_view bytes) {
  Unpacker samples(bytes);
  Sampler masks(samples.seed());
  publicKey = readSample(arithmetic, samples, masks, arithmetic.context.parameters.freshBase());
  for (auto [rotation, limbs] : keys)
    for (uint32_t digit = 0; digit < limbs; ++digit)
      switching[rotation].push_back(readSample(arithmetic, samples, masks, {limbs, true}));
}

Ciphertext readQuery(const Arithmetic &arithmetic, Unpacker &query) {
  Sampler masks(query.seed());
  return readSample(arithmetic, query, masks, arithmetic.context.parameters.freshBase());
}

} // namespace quatrain::he
