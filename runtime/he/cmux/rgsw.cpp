#include "runtime/he/cmux/rgsw.h"

#include "runtime/core/taint.h"

namespace quatrain::cmux {
namespace {

using Kind = lattice::RowOp::Kind;

/// For a number of less than the prime in size.
int32_t lifted(int32_t number, int32_t prime) { return number + (prime & number >> 31); }

} // namespace

void oneByOne(size_t count, const std::function<void(size_t)> &task) {
  for (size_t index = 0; index < count; ++index)
    task(index);
}

Arithmetic::Arithmetic(Gadget gadget)
    : gadget(gadget), modulus(gadget.modulus), ring(lattice::makeCpuRing(degree, {&modulus.value, 1})) {}

void Arithmetic::run(Kind kind, uint64_t *out, std::vector<lattice::Term> terms, uint64_t *twin) const {
  lattice::RowOp op{kind, 0, out, std::move(terms), twin};
  ring->run({&op, 1}, oneByOne);
}

void Arithmetic::transform(std::span<uint64_t> rows) const {
  for (size_t first = 0; first < rows.size(); first += degree)
    run(Kind::Forward, &rows[first], {{&rows[first]}});
}

he::Words Arithmetic::product(const he::Words &left, const he::Words &right) const {
  he::Words out(degree);
  run(Kind::Sum, out.data(), {{left.data(), nullptr, right.data()}});
  run(Kind::Inverse, out.data(), {{out.data()}});
  return out;
}

he::Words Arithmetic::secret(const he::Seed &seed) const {
  he::Words words = he::Sampler(seed).ternary(degree, modulus);
  transform(words);
  markSecret(std::as_bytes(std::span(words)));
  return words;
}

std::string Arithmetic::encryptRows(const he::Words &secret,
                                    std::span<const std::pair<uint64_t, uint64_t>> messages) const {
  auto seed = madePublic(randomValue<he::Seed>());
  size_t count = messages.size() * degree;
  he::Words a = he::Sampler(seed).uniform(count, modulus), errors = he::Sampler().errors(count, modulus), b(count);
  for (size_t row = 0, first = 0; row < messages.size(); ++row, first += degree) {
    errors[first] = modulus.add(errors[first], messages[row].second);
    transform({&errors[first], degree});
    run(Kind::Sum, &b[first],
        {{&a[first], nullptr, secret.data()},
         {&errors[first]},
         {secret.data(), nullptr, nullptr, messages[row].first}});
  }
  std::string bytes(bytesOf(seed));
  he::pack(bytes, b, modulus.bits);
  return bytes;
}

std::string Arithmetic::publicKey(const he::Words &secret) const { return encryptRows(secret, {{{0, 0}}}); }

std::string Arithmetic::encryptBit(const he::Words &secret, uint8_t bit) const {
  SecretVector<std::pair<uint64_t, uint64_t>> messages(2UL * gadget.digits);
  for (unsigned digit = 0; digit < gadget.digits; ++digit) {
    uint64_t weight = uint64_t{bit} << (gadget.droppedBits() + digit * gadget.digitBits);
    messages[digit].first = modulus.negate(weight);
    messages[gadget.digits + digit].second = weight;
  }
  return encryptRows(secret, messages);
}

std::array<uint64_t, messageBits> Arithmetic::phases(const he::Words &secret, std::string_view answer) const {
  he::Words words = he::Unpacker(answer).residues(degree + messageBits, modulus);
  transform({words.data(), degree});
  he::Words mask = product(words, secret);
  std::array<uint64_t, messageBits> phases;
  for (unsigned at = 0; at < messageBits; ++at)
    phases[at] = modulus.subtract(words[degree + at], mask[at]);
  return phases;
}

uint32_t Arithmetic::decrypt(const he::Words &secret, std::string_view answer) const {
  uint32_t message = 0, at = 0;
  for (uint64_t phase : phases(secret, answer))
    message |= uint32_t(phase - modulus.value / 4 < modulus.value / 2) << at++;
  return message;
}

Rows Arithmetic::expand(std::string_view bytes) const {
  size_t count = (bytes.size() == publicKeyBytes() ? 1UL : 2UL * gadget.digits) * degree;
  he::Unpacker in(bytes);
  return {he::Sampler(in.seed()).uniform(count, modulus), in.residues(count, modulus)};
}

Rlwe Arithmetic::plain(uint32_t message) const {
  Rlwe ciphertext{};
  for (unsigned at = 0; at < messageBits; ++at)
    ciphertext.b[at] = -(message >> at & 1) & gadget.modulus / 2;
  return ciphertext;
}

void Arithmetic::decompose(uint64_t *digits, const Polynomial &ifZero, const Polynomial &ifOne) const {
  const unsigned dropped = gadget.droppedBits(), bits = gadget.digitBits;
  const int32_t half = 1 << (bits - 1), prime = int32_t(gadget.modulus);
  std::array<int32_t, degree> rest;
  for (size_t at = 0; at < degree; ++at) {
    int32_t difference = lifted(int32_t(ifOne[at] - ifZero[at]), prime);
    rest[at] = (difference - (prime & (prime / 2 - difference) >> 31) + (1 << (dropped - 1))) >> dropped;
  }
  for (unsigned digit = 1; digit < gadget.digits; ++digit, digits += degree)
    for (size_t at = 0; at < degree; ++at) {
      int32_t above = (rest[at] + half) >> bits;
      digits[at] = uint32_t(lifted(rest[at] - above * 2 * half, prime));
      rest[at] = above;
    }
  for (size_t at = 0; at < degree; ++at)
    digits[at] = uint32_t(lifted(rest[at], prime));
}

void Arithmetic::choose(Rlwe &chosen, const Rows &bit, const Rlwe &ifZero, const Rlwe &ifOne) const {
  alignas(64) uint64_t digits[2 * mostDigits * degree], a[degree], b[degree];
  const size_t half = size_t{gadget.digits} * degree;
  const auto prime = int32_t(gadget.modulus);
  decompose(digits, ifZero.a, ifOne.a);
  decompose(digits + half, ifZero.b, ifOne.b);
  transform({digits, 2 * half});
  std::vector<lattice::Term> terms(2UL * gadget.digits);
  for (size_t first = 0; first < 2 * half; first += degree)
    terms[first / degree] = {&bit.a[first], &bit.b[first], digits + first};
  run(Kind::Sum, a, std::move(terms), b);
  run(Kind::Inverse, a, {{a}});
  run(Kind::Inverse, b, {{b}});
  for (size_t at = 0; at < degree; ++at) {
    chosen.a[at] = lifted(int32_t(ifZero.a[at] + uint32_t(a[at])) - prime, prime);
    chosen.b[at] = lifted(int32_t(ifZero.b[at] + uint32_t(b[at])) - prime, prime);
  }
}

std::string Arithmetic::answer(const Rlwe &message, const Rows &publicKey) const {
  he::Sampler sampler;
  he::Words blind = sampler.ternary(degree, modulus), words = sampler.errors(degree + messageBits, modulus);
  transform(blind);
  he::Words a = product(publicKey.a, blind), b = product(publicKey.b, blind);
  for (size_t at = 0; at < words.size(); ++at)
    words[at] =
        modulus.reduce(words[at] + (at < degree ? a[at] + message.a[at] : b[at - degree] + message.b[at - degree]));
  std::string bytes;
  he::pack(bytes, words, modulus.bits);
  return bytes;
}

} // namespace quatrain::cmux
