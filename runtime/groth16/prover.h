// Proofs, and the tables that make them faster.
#pragma once

#include "runtime/groth16/rows.h"
#include "runtime/groth16/tables.h"
#include "runtime/groth16/verifier.h"

namespace quatrain::groth16 {

/// Copies a section, and lets go of its pages on the way.
template <typename G> std::vector<Affine<G>> takePoints(const ProvingKey &key, KeySection section) {
  constexpr size_t piece = 1 << 21;
  std::string_view bytes = key.points(section);
  std::vector<Affine<G>> points(bytes.size() / sizeof(Affine<G>));
  for (size_t done = 0; done < bytes.size(); done += piece) {
    bytes.copy(reinterpret_cast<char *>(points.data()) + done, piece, done);
    key.release(bytes.substr(done, piece));
    Watch::checkpoint();
  }
  return points;
}

template <typename C> class Prover {
public:
  using G1 = typename C::G1;
  using G2 = typename C::G2;
  using Fr = typename C::Fr;
  using Scalars = std::span<const typename Fr::Integer>;

  explicit Prover(const ProvingJob &job) : job(job), parallelFor(parallelOn(job.threads)) {}

  /// Nothing if the proof does not verify.
  std::optional<ProvingResult> prove() {
    Verifier<C> verifier(job.key);
    auto header = load<HeaderPoints<C>>(job.key.headerPoints().data());
    Scalars wires = job.witness.integers<Fr>();
    Secret<Fr> r{randomScalar<Fr>()}, s{randomScalar<Fr>()};

    Point<G1> c = sumOfQuotient(wires);
    c += sum<G1>(KeySection::Private, wires.subspan(job.key.dimensions().publics + 1));
    Point<G1> a = sum<G1>(KeySection::A, wires) + header.alpha + Point<G1>(header.delta1) * r.value;
    Point<G2> b = sum<G2>(KeySection::B2, wires) + header.beta2 + Point<G2>(header.delta2) * s.value;
    // B in G1 would have s delta in it, which the term -r s delta of C takes out again.
    c += a * s.value + (sum<G1>(KeySection::B1, wires) + header.beta1) * r.value;

    Affine<G1> proofA = a.toAffine(), proofC = c.toAffine();
    Affine<G2> proofB = b.toAffine();
    auto isValid = [](const auto &point) { return point.isOnCurve() && Verifier<C>::isInGroup(point); };
    if (!isValid(proofA) || !isValid(proofB) || !isValid(proofC) || !verifier.holds(proofA, proofB, proofC, wires))
      return std::nullopt;
    result.proof = {Verifier<C>::toValue(proofA), Verifier<C>::toValue(proofB), Verifier<C>::toValue(proofC)};
    return result;
  }

private:
  Point<G1> sumOfQuotient(Scalars wires) {
    RowValues<Fr> rows = evaluateRows<Fr>(job.key, wires, parallelFor);
    Clock::time_point start = Clock::now();
    SecretVector<Fr> quotient = quotientScalars<Fr>(std::move(rows), parallelFor);
    result.nttSeconds = Seconds(Clock::now() - start).count();
    return sum<G1>(KeySection::H, {&quotient[0].montgomery, quotient.size()});
  }

  template <typename G> Point<G> sum(KeySection section, Scalars scalars) {
    Clock::time_point start = Clock::now();
    Point<G> total;
    std::string_view bytes = job.key.points(section);
    if (job.tables) {
      total = Multiples<G>::sum(viewPoints<G>(job.tables->points(section)), job.tables->shape(section), scalars,
                                parallelFor);
    } else if (reinterpret_cast<uintptr_t>(bytes.data()) % alignof(Affine<G>) == 0) {
      total = sumOfMultiples<G>(viewPoints<G>(bytes), scalars, parallelFor);
      job.key.release(bytes);
    } else {
      // A section's header has 12 bytes, so every other section is misaligned.
      total = sumOfMultiples<G>(takePoints<G>(job.key, section), scalars, parallelFor);
    }
    result.msmSeconds += Seconds(Clock::now() - start).count();
    return total;
  }

  const ProvingJob &job;
  ParallelFor parallelFor;
  ProvingResult result;
};

template <typename G>
void writeTable(TablesWriter &writer, const ProvingKey &key, KeySection section, const ParallelFor &parallelFor) {
  std::vector<Affine<G>> points = takePoints<G>(key, section);
  for (unsigned copy = 0; copy < writer.shape(section).copies; ++copy) {
    if (copy > 0)
      Multiples<G>::advanceCopy(points, writer.shape(section), parallelFor);
    writer.write(bytesOfAll(points));
  }
}

} // namespace quatrain::groth16
