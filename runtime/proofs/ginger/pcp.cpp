#include "runtime/proofs/ginger/pcp.h"

#include "model/memory.h"
#include "runtime/crypto/math/ntt.h"
#include "runtime/device/proof_kernels.h"
#include "runtime/proofs/ginger/lazy_sum.h"

namespace quatrain::ginger {
namespace {

/// The paper's: z, and blocks of z ⊗ z.
class Quadratic final : public Pcp {
public:
  explicit Quadratic(Plan plan) : Pcp(std::move(plan)) {}

  bool extend(std::vector<Fr> &wires, const ParallelFor &) const override {
    wires.resize(wires.size() + plan.lengths[1]);
    auto gather = [&](const std::vector<uint32_t> &side) {
      std::vector<Fr> values(side.size());
      std::ranges::transform(side, values.begin(), [&](uint32_t wire) { return wires[wire]; });
      return values;
    };
    Fr *next = wires.data() + plan.system.header.wires;
    for (const Block &block : plan.blocks)
      next = multiplyOut(next, gather(block.left), gather(block.right), false);
    for (size_t row = 0; row < rows.size(); ++row)
      if (!rows.evaluate(row, Rows::C, wires).isZero())
        return false;
    return true;
  }

  /// One random sum over each side of each block, the sum that should be their products', and the two parts of a
  /// random sum of the constraints.
  Probes draw(Stream &stream) const override {
    Probes probes;
    std::vector<Fr> tensor(plan.lengths[1]);
    Fr *next = tensor.data();
    for (const Block &block : plan.blocks) {
      std::vector<Fr> left = stream.elements(block.left.size()), right = stream.elements(block.right.size());
      addSide(probes, block.left, left);
      addSide(probes, block.right, right);
      next = multiplyOut(next, left, right, true);
    }
    probes.ask(1, std::move(tensor));
    probes.close();

    std::vector<Fr> gamma = rows.weigh(Rows::C, stream.elements(rows.size()));
    probes.addOverWires(std::span(gamma).first(plan.system.header.wires), plan.publicWires);
    gamma.erase(gamma.begin(), gamma.begin() + plan.system.header.wires);
    probes.ask(1, std::move(gamma));
    probes.close();
    return probes;
  }

  bool holds(std::span<const Fr> values) const override {
    Fr products{};
    for (const Block &block : plan.blocks) {
      products += values[0] * values[block.right.empty() ? 0 : 1];
      values = values.subspan(2);
    }
    return products == values[0] && (values[1] + values[2]).isZero();
  }

private:
  /// Writes a block's entries, and gives their end. In a square's query, an entry off the diagonal counts twice.
  static Fr *multiplyOut(Fr *out, std::span<const Fr> left, std::span<const Fr> right, bool isQuery) {
    for (size_t row = 0; row < left.size(); ++row) {
      std::span<const Fr> others = right.empty() ? left.first(row) : right;
      math::scaleAll(out, others.data(), right.empty() && isQuery ? left[row].doubled() : left[row], others.size());
      out += others.size();
      if (right.empty())
        *out++ = left[row].squared();
    }
    return out;
  }

  void addSide(Probes &probes, const std::vector<uint32_t> &side, std::span<const Fr> weights) const {
    std::vector<Fr> entries(plan.isPrivate(side) ? plan.lengths[0] : 0);
    for (size_t at = 0; at < side.size(); ++at) {
      if (side[at] >= plan.publicWires) {
        entries[side[at] - plan.publicWires] += weights[at];
      } else {
        probes.wires.push_back(side[at]);
        probes.weights.push_back(weights[at]);
      }
    }
    probes.ask(0, std::move(entries));
    probes.close();
  }
};

/// Zaatar's: z, and H = (A B - C) / D. It holds D H by its values at the odd powers of the root of twice the domain's
/// order. At the even ones that is 0, whatever the prover does.
class Linear final : public Pcp {
public:
  explicit Linear(Plan given)
      : Pcp(std::move(given)), domain(plan.lengths[1]),
        inverseRoot(math::rootOfUnity<Fr>(std::countr_zero(domain) + 1).inverse()),
        inverseSize(Fr::fromSmall(2 * domain).inverse()) {}

  bool extend(std::vector<Fr> &wires, const ParallelFor &parallelFor) const override {
    std::vector<Fr> a(domain), b(domain);
    bool isMet = true;
    for (size_t row = 0; row < rows.size(); ++row) {
      a[row] = rows.evaluate(row, Rows::A, wires);
      b[row] = rows.evaluate(row, Rows::B, wires);
      isMet &= a[row] * b[row] == rows.evaluate(row, Rows::C, wires);
    }
    using Values = device::Array<Fr>;
    auto quotient =
        device::FieldKernels<Fr>::onCpu().quotient({Values::borrowing(a), Values::borrowing(b)}, parallelFor);
    wires.reserve(wires.size() + domain);
    for (const Fr::Integer &entry : quotient.onHost())
      wires.push_back({entry});
    fromIntegers(std::span(wires).last(domain));
    return isMet;
  }

  /// A, B, C and D H at a random point.
  Probes draw(Stream &stream) const override {
    Fr tau = stream.elements(1)[0], power = math::power(tau, math::Limbs<1>{domain});
    // Over m roots, Lagrange's polynomial for the root w is (tau^m - 1) / (m (tau / w - 1)).
    std::vector<Fr> basis(2 * domain), scratch(2 * domain), odd(domain);
    math::fillPowers<Fr>(basis, tau, inverseRoot, parallelOn(1));
    for (Fr &value : basis)
      value -= Fr::one();
    math::invertAll(basis.data(), scratch.data(), basis.size());
    for (size_t row = 0; row < domain; ++row) {
      scratch[row] = basis[2 * row];
      odd[row] = basis[2 * row + 1];
    }
    math::scaleAll(scratch.data(), scratch.data(), (power - Fr::one()) * inverseSize.doubled(), rows.size());
    math::scaleAll(odd.data(), odd.data(), (power.squared() - Fr::one()) * inverseSize, domain);

    Probes probes;
    for (Rows::Side side : {Rows::A, Rows::B, Rows::C})
      probes.addOverWires(rows.weigh(side, scratch), plan.publicWires);
    probes.ask(1, std::move(odd));
    probes.close();
    return probes;
  }

  bool holds(std::span<const Fr> values) const override { return values[0] * values[1] - values[2] == values[3]; }

private:
  const size_t domain;
  const Fr inverseRoot, inverseSize;
};

} // namespace

void Probes::ask(size_t part, std::vector<Fr> entries) {
  if (!entries.empty())
    queries[part].push_back({ends.size(), std::move(entries)});
}

void Probes::addOverWires(std::span<const Fr> all, uint32_t publicWires) {
  for (uint32_t wire = 0; wire < publicWires; ++wire)
    if (!all[wire].isZero()) {
      wires.push_back(wire);
      weights.push_back(all[wire]);
    }
  ask(0, {all.begin() + publicWires, all.end()});
  close();
}

std::vector<Fr> Probes::publicParts(std::span<const PublicWire> statement) const {
  constexpr Fr wordRadix = Fr::fromInteger({0, 1});
  std::vector<Fr> values;
  values.reserve(ends.size());
  for (size_t term = 0; size_t end : ends) {
    std::array<std::array<LazySum, 2>, Fr::words> sums;
    unsigned words = 0;
    for (; term < end; ++term) {
      const PublicWire &wire = statement[wires[term]];
      for (unsigned word = 0; word < wire.words; ++word)
        sums[word][wire.isNegative].add(wire.magnitude[word], weights[term].montgomery);
      words = std::max<unsigned>(words, wire.words);
    }
    Fr total{};
    while (words-- > 0)
      total = total * wordRadix + sums[words][0].reduced() - sums[words][1].reduced();
    values.push_back(total * LazySum::scale);
  }
  return values;
}

uint64_t memoryFor(const Plan &plan) {
  // Ciphertexts, t, a vector in two forms and a sum's scratch; the probes; and decoded terms.
  return 400 * plan.proofLength() + sizeof(Fr) * (plan.probes[0] * plan.lengths[0] + 4 * plan.lengths[1]) +
         uint64_t{72} * plan.repetitions * plan.publicWires + 6 * plan.system.rows.size();
}

std::unique_ptr<const Pcp> Pcp::of(const vm::Program &program) {
  Plan plan(program);
  requireMemory(memoryFor(plan));
  if (plan.encoding == Encoding::Linear)
    return std::make_unique<Linear>(std::move(plan));
  return std::make_unique<Quadratic>(std::move(plan));
}

Pcp::Pcp(Plan given)
    : plan(std::move(given)),
      rows(plan.system, plan.system.header.wires + (plan.encoding == Encoding::Quadratic ? plan.lengths[1] : 0)) {}

Probes Pcp::probes(const Seed &seed, size_t repetition) const {
  Stream stream(seed, {Stream::forProbes, static_cast<uint16_t>(repetition)});
  return draw(stream);
}

} // namespace quatrain::ginger
