#include "runtime/he/rlwe/evaluator.h"

namespace quatrain::he {

using Kind = RowOp::Kind;
using lattice::Term;

Ciphertext Evaluator::blank(Base base, size_t parts) const {
  Ciphertext result{base, {}};
  while (result.parts.size() < parts)
    result.parts.push_back(context.allocate(base.size()));
  return result;
}

Ciphertext Evaluator::combine(Base base, std::span<const Summand> summands, const Poly *addend) const {
  size_t parts = 2;
  for (const Summand &summand : summands)
    parts = std::max(parts, summand.ciphertext->parts.size());
  Ciphertext result = blank(base, parts);
  const Modulus &t = context.modulus(context.plainPrime(plain));
  std::vector<RowOp> ops;
  for (uint32_t row = 0; row < base.size(); ++row) {
    uint32_t prime = context.prime(base, row);
    RowOp pair{Kind::Sum, prime, result.parts[0][row].get(), {}, result.parts[1][row].get()};
    RowOp third{Kind::Sum, prime, result.parts.back()[row].get(), {}};
    for (auto [ciphertext, factor, scalar] : summands) {
      Term term{ciphertext->parts[0][row].get(), ciphertext->parts[1][row].get(),
                factor ? (*factor)[row].get() : nullptr, context.modulus(prime).fromSigned(t.centre(scalar))};
      pair.terms.push_back(term);
      if (ciphertext->parts.size() == 3)
        third.terms.push_back({ciphertext->parts[2][row].get(), nullptr, term.factor, term.scalar});
    }
    if (addend)
      pair.terms.push_back({.row = (*addend)[row].get(), .scalar = arithmetic.addendScale(plain, prime)});
    ops.push_back(std::move(pair));
    if (parts == 3)
      ops.push_back(std::move(third));
  }
  arithmetic.run(ops);
  return result;
}

Digits Evaluator::decompose(const Ciphertext &ciphertext) const {
  Base extended{ciphertext.base.limbs, true};
  Poly coefficients = context.allocate(extended.limbs);
  Digits digits(extended.limbs);
  std::vector<RowOp> inverses, forwards;
  for (uint32_t digit = 0; digit < extended.limbs; ++digit) {
    inverses.push_back({Kind::Inverse, digit, coefficients[digit].get(), {{ciphertext.parts.back()[digit].get()}}});
    for (uint32_t row = 0; row < extended.size(); ++row)
      if (Row &out = digits[digit].emplace_back(); row != digit) {
        out = context.ring->allocate();
        forwards.push_back(
            {Kind::Forward, context.prime(extended, row), out.get(), {{coefficients[digit].get()}}, nullptr, digit});
      }
  }
  arithmetic.run(inverses);
  arithmetic.run(forwards);
  return digits;
}

Ciphertext Evaluator::switchKey(const Ciphertext &ciphertext, const Digits &digits, uint32_t rotation) const {
  Base base{ciphertext.base.limbs, true};
  Ciphertext result = blank(base, 2);
  const SwitchingKey &samples = key.switching.at(rotation);
  std::vector<RowOp> ops;
  for (uint32_t row = 0; row < base.size(); ++row) {
    RowOp op{Kind::Sum, context.prime(base, row), result.parts[0][row].get(), {}, result.parts[1][row].get()};
    op.galois = Slots(context.degree).galois(rotation);
    size_t keyRow = row < base.limbs ? row : samples.size();
    for (uint32_t digit = 0; digit < base.limbs; ++digit)
      op.terms.push_back({samples[digit].parts[0][keyRow].get(), samples[digit].parts[1][keyRow].get(),
                          (digit == row ? ciphertext.parts.back() : digits[digit])[row].get()});
    if (row < base.limbs)
      op.terms.push_back({ciphertext.parts[0][row].get(), rotation ? nullptr : ciphertext.parts[1][row].get(), nullptr,
                          context.modulus(row).reduce(context.parameters.special)});
    ops.push_back(std::move(op));
  }
  arithmetic.run(ops);
  return result;
}

Ciphertext Evaluator::extend(const Ciphertext &ciphertext) const {
  Base base{ciphertext.base.limbs, true};
  Ciphertext result = blank(base, 2);
  std::vector<RowOp> ops;
  for (uint32_t row = 0; row < base.size(); ++row) {
    ops.push_back({Kind::Sum, context.prime(base, row), result.parts[0][row].get(), {}, result.parts[1][row].get()});
    if (row < base.limbs)
      ops.back().terms = {{ciphertext.parts[0][row].get(), ciphertext.parts[1][row].get(), nullptr,
                           context.modulus(row).reduce(context.parameters.special)}};
  }
  arithmetic.run(ops);
  return result;
}

Ciphertext Evaluator::divide(const Ciphertext &ciphertext) const {
  uint32_t kept = ciphertext.base.size() - 1, dropped = context.prime(ciphertext.base, kept);
  size_t parts = ciphertext.parts.size();
  Ciphertext result = blank({kept}, parts);
  Poly remainders = context.allocate(parts);
  std::vector<RowOp> inverses, forwards, quotients;
  for (size_t part = 0; part < parts; ++part)
    inverses.push_back({Kind::Inverse, dropped, remainders[part].get(), {{ciphertext.parts[part][kept].get()}}});
  for (uint32_t row = 0; row < kept; ++row) {
    uint64_t inverse = context.modulus(row).inverse(context.modulus(dropped).value);
    for (size_t part = 0; part < parts; ++part) {
      uint64_t *out = result.parts[part][row].get();
      forwards.push_back({Kind::Forward, row, out, {{remainders[part].get()}}, nullptr, dropped});
      quotients.push_back({Kind::Sum,
                           row,
                           out,
                           {{.row = ciphertext.parts[part][row].get(), .scalar = inverse},
                            {.row = out, .scalar = context.modulus(row).negate(inverse)}}});
    }
  }
  for (const auto &ops : {&inverses, &forwards, &quotients})
    arithmetic.run(*ops);
  return result;
}

// A number of bits + 1 random bits, less 2^bits, is put together from pieces that fit a row.
Poly Evaluator::flood(Base base, unsigned bits) const {
  constexpr unsigned pieceBits = lattice::maxPrimeBits - 1;
  Poly pieces, noise = context.allocate(base.limbs);
  for (unsigned low = 0; low <= bits; low += pieceBits)
    pieces.push_back(context.upload(Sampler().bits(context.degree, std::min(pieceBits, bits + 1 - low))));
  Row ones = context.upload(Words(context.degree, 1));
  std::vector<RowOp> sums, forwards;
  for (uint32_t row = 0; row < base.limbs; ++row) {
    const Modulus &q = context.modulus(row);
    sums.push_back({Kind::Sum, row, noise[row].get(), {{.row = ones.get(), .scalar = q.negate(q.power(2, bits))}}});
    for (size_t piece = 0; piece < pieces.size(); ++piece)
      sums.back().terms.push_back({.row = pieces[piece].get(), .scalar = q.power(2, piece * pieceBits)});
    forwards.push_back({Kind::Forward, row, noise[row].get(), {{noise[row].get()}}, nullptr, row});
  }
  arithmetic.run(sums);
  arithmetic.run(forwards);
  return noise;
}

Ciphertext Evaluator::conceal(const Ciphertext &ciphertext, std::span<const uint64_t> mask, unsigned floodBits) const {
  return conceal(ciphertext, arithmetic.encodeAddend(mask, plain, ciphertext.base), floodBits);
}

Ciphertext Evaluator::conceal(const Ciphertext &ciphertext, const Poly &masking, unsigned floodBits) const {
  Base base = ciphertext.base;
  Sampler random;
  Poly blinding = arithmetic.ternary(random, base);
  Poly flooding = flood(base, floodBits), errors = arithmetic.errors(base);
  Ciphertext result = blank(base, 2);
  std::vector<RowOp> ops;
  for (uint32_t row = 0; row < base.limbs; ++row)
    ops.push_back({Kind::Sum,
                   row,
                   result.parts[0][row].get(),
                   {{ciphertext.parts[0][row].get(), ciphertext.parts[1][row].get()},
                    {key.publicKey.parts[0][row].get(), key.publicKey.parts[1][row].get(), blinding[row].get()},
                    {flooding[row].get(), errors[row].get()},
                    {.row = masking[row].get(), .scalar = arithmetic.addendScale(plain, row)}},
                   result.parts[1][row].get()});
  arithmetic.run(ops);
  return result;
}

void Evaluator::appendAnswer(std::string &out, Ciphertext ciphertext, uint32_t stride) const {
  using Wide = Modulus::Wide;
  while (ciphertext.base.limbs > 1)
    ciphertext = divide(ciphertext);
  std::vector<RowOp> inverses;
  for (Poly &part : ciphertext.parts)
    inverses.push_back({Kind::Inverse, 0, part[0].get(), {{part[0].get()}}});
  arithmetic.run(inverses);
  for (size_t part = 0; part < 2; ++part) {
    unsigned bits = context.modulus(context.plainPrime(plain)).bits + answerHeadroom[part];
    auto ratio = uint64_t((Wide{1} << (bits + 63)) / context.modulus(0).value);
    Words words = context.download(ciphertext.parts[part][0]);
    size_t step = part == 0 ? stride : 1, count = words.size() / step;
    for (size_t at = 0; at < count; ++at)
      words[at] =
          uint64_t((Wide{words[(at + 1) * step - 1]} * ratio + (Wide{1} << 62)) >> 63) & ((uint64_t{1} << bits) - 1);
    pack(out, std::span(words).first(count), bits);
  }
}

} // namespace quatrain::he
