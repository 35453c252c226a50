// A key from the powers of tau of a public ceremony, with a first contribution of our own.
#pragma once

#include "runtime/crypto/math/normalize.h"
#include "runtime/proofs/groth16/key_writer.h"
#include "runtime/proofs/groth16/powers.h"
#include "runtime/proofs/groth16/transcript.h"

#include <numeric>

namespace quatrain::groth16 {

template <typename C> class CeremonySetup {
public:
  using G1 = typename C::G1;
  using G2 = typename C::G2;
  using Fr = typename C::Fr;

  CeremonySetup(const Circuit &circuit, const std::string &ptauPath, unsigned threads)
      : circuit(circuit), size(circuit.dimensions()), parallelFor(parallelOn(threads)),
        powers(ptauPath, circuit, parallelFor) {}

  /// The hash covers the key as it is before any contribution, when gamma and delta are 1, in the order below.
  void write(const std::string &path) {
    using enum PowersSection;
    Secret<Fr> delta{randomScalar<Fr>()}, overDelta{delta.value.inverse()};
    KeyWriter<C> writer(circuit, path, header(delta.value));
    sortTermsByWire();
    auto hashAndKeep = [&](auto points) {
      transcript.addCount(points.size());
      transcript.addAll(points);
      return points;
    };
    auto put = [&](KeySection section, const auto &points) {
      writer.begin(section);
      writer.write(bytesOfAll(points));
    };
    auto basis = powers.template lagrangeBasis<G1>(LagrangeG1, size.domain);
    {
      auto alphaBasis = powers.template lagrangeBasis<G1>(AlphaLagrangeG1, size.domain);
      auto betaBasis = powers.template lagrangeBasis<G1>(BetaLagrangeG1, size.domain);
      Bases<G1> combined{betaBasis.data(), alphaBasis.data(), basis.data()};
      put(KeySection::Ic, hashAndKeep(sumColumns<G1>(combined, 0, size.publics + 1)));
      hashQuotientPowers();
      put(KeySection::Private,
          scaled(hashAndKeep(sumColumns<G1>(combined, size.publics + 1, size.wires)), overDelta.value));
    }
    put(KeySection::H, scaled(oddLagrangeBasis(), overDelta.value));
    put(KeySection::A, hashAndKeep(sumColumns<G1>({basis.data(), nullptr, nullptr}, 0, size.wires)));
    put(KeySection::B1, hashAndKeep(sumColumns<G1>({nullptr, basis.data(), nullptr}, 0, size.wires)));
    auto basisInG2 = powers.template lagrangeBasis<G2>(LagrangeG2, size.domain);
    put(KeySection::B2, hashAndKeep(sumColumns<G2>({nullptr, basisInG2.data(), nullptr}, 0, size.wires)));
    writer.begin(KeySection::Contributions);
    writer.write(transcript.finish(delta.value));
    writer.beginBasis(circuit, powers.template point<G2>(TauG2, 1), powers.template point<G2>(TauG2, size.domain - 1));
    writer.write(bytesOfAll(basis));
    writer.finish();
  }

private:
  struct Term {
    Matrix matrix;
    uint32_t row;
    typename Fr::Integer coefficient;
  };
  /// For each matrix, a point for each row, or null to leave the matrix out.
  template <typename G> using Bases = std::array<const Affine<G> *, 3>;

  HeaderPoints<C> header(const Fr &delta) {
    using enum PowersSection;
    HeaderPoints<C> points{powers.template point<G1>(AlphaTauG1, 0),
                           powers.template point<G1>(BetaTauG1, 0),
                           powers.template point<G2>(BetaG2, 0),
                           Affine<G2>::generator(),
                           Affine<G1>::generator(),
                           Affine<G2>::generator()};
    auto &[alpha, beta1, beta2, gamma, delta1, delta2] = points;
    [&](const auto &...each) { (transcript.add(each), ...); }(alpha, beta1, beta2, gamma, delta1, delta2);
    delta1 = (Point<G1>(delta1) * delta).toAffine();
    delta2 = (Point<G2>(delta2) * delta).toAffine();
    return points;
  }

  void sortTermsByWire() {
    starts.assign(size.wires + 1, 0);
    circuit.forEachTerm([&](Matrix, uint32_t, uint32_t wire, const auto &) { ++starts[wire]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    terms.resize(starts.back());
    forEachTerm<Fr>(circuit, [&](Matrix matrix, uint32_t row, uint32_t wire, const Fr &coefficient) {
      terms[--starts[wire]] = {matrix, row, coefficient.toInteger()};
    });
  }

  /// For each wire from `first` up to `end`, the sum of its coefficients times their rows' points.
  template <typename G> std::vector<Affine<G>> sumColumns(Bases<G> bases, size_t first, size_t end) const {
    std::vector<Affine<G>> result(end - first);
    inPieces(parallelFor, result.size(), 256, [&, serially = parallelOn(1)](size_t start, size_t count) {
      std::vector<Point<G>> sums;
      std::vector<Affine<G>> points;
      std::vector<typename Fr::Integer> scalars;
      for (size_t wire = first + start; sums.size() < count; ++wire) {
        points.clear();
        scalars.clear();
        for (const Term &term : std::span(terms).subspan(starts[wire], starts[wire + 1] - starts[wire]))
          if (const Affine<G> *basis = bases[size_t(term.matrix)]) {
            points.push_back(basis[term.row]);
            scalars.push_back(term.coefficient);
          }
        sums.push_back(sumOfMultiples<G>(points, scalars, serially));
      }
      std::ranges::copy(math::normalizeAll<G>(sums), &result[start]);
    });
    return result;
  }

  std::vector<Affine<G1>> oddLagrangeBasis() const {
    auto points = powers.template lagrangeBasis<G1>(PowersSection::LagrangeG1, 2 * uint64_t{size.domain});
    for (size_t i = 0; i < size.domain; ++i)
      points[i] = points[2 * i + 1];
    points.resize(size.domain);
    return points;
  }

  /// Hashes tau^i (tau^n - 1) for each i below n - 1. snarkjs hashes whole chunks of 2^14, so above that size it takes
  /// one more, even where the file has no such power and other bytes stand in for it.
  void hashQuotientPowers() {
    uint64_t n = size.domain;
    auto low = powers.template points<G1>(PowersSection::TauG1, 0, n),
         high = powers.template points<G1>(PowersSection::TauG1, n, n - 1);
    inPieces(parallelFor, high.size(), math::batchSize<G1>, [&](size_t first, size_t count) {
      math::AdditionBatch<G1> batch(count);
      for (size_t i = first; i < first + count; ++i)
        batch.add(high[i], low[i], true);
      batch.flush();
    });
    transcript.addCount(n - 1);
    transcript.addAll(high);
    if (n > 1 << 14)
      transcript.add(Transcript<C>::unreducedSum(powers.uncheckedPower(2 * n - 1), -low.back()));
  }

  std::vector<Affine<G1>> scaled(std::vector<Affine<G1>> points, const Fr &factor) const {
    Secret<typename Fr::Integer> bits{factor.toInteger()};
    inPieces(parallelFor, points.size(), math::batchSize<G1>, [&](size_t first, size_t count) {
      SecretVector<Affine<G1>> sums(count);
      math::AdditionBatch<G1> batch(count);
      auto addEach = [&](const Affine<G1> *addends) {
        for (size_t i = 0; i < count; ++i)
          batch.add(sums[i], addends[i]);
        batch.flush();
      };
      for (unsigned bit = Fr::bits; bit-- > 0;) {
        addEach(sums.data());
        if (math::bitsAt(bits.value, bit, 1))
          addEach(&points[first]);
      }
      std::ranges::copy(sums, &points[first]);
    });
    return points;
  }

  const Circuit &circuit;
  Dimensions size;
  ParallelFor parallelFor;
  Powers<C> powers;
  Transcript<C> transcript;
  /// The terms of wire `i` start at `starts[i]`.
  std::vector<Term> terms;
  std::vector<uint64_t> starts;
};

} // namespace quatrain::groth16
