// Proofs, and the tables that make them faster.
#pragma once

#include "runtime/net/cluster/cluster.h"
#include "runtime/proofs/groth16/rows.h"
#include "runtime/proofs/groth16/tables.h"
#include "runtime/proofs/groth16/verifier.h"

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

/// A section's table, or its points from `first` to `end`. They stay on the device for as long as the key, or the
/// tables, live.
template <typename G>
const device::Bases<G> &basesOn(device::Device device, const ProvingKey &key, const Tables *tables, KeySection section,
                                size_t first, size_t end, const ParallelFor &parallelFor) {
  const auto &kernels = device.kernels<device::GroupKernels<G>>();
  if (tables)
    return tables->residents().find({device.isCpu(), uint64_t(section)}, [&] {
      return kernels.bases({tables->points(section)}, tables->shape(section), parallelFor);
    });
  return key.residents().find({device.isCpu(), uint64_t(section), first, end}, [&] {
    auto bytes = key.points(section).substr(first * sizeof(Affine<G>), (end - first) * sizeof(Affine<G>));
    return kernels.bases(key.mapped(bytes), {}, parallelFor);
  });
}

template <typename C> class Prover {
public:
  using G1 = typename C::G1;
  using G2 = typename C::G2;
  using Fr = typename C::Fr;
  using Scalars = device::Scalars<Fr>;

  explicit Prover(const ProvingJob &job)
      : job(job), parallelFor(parallelOn(job.threads)), device(deviceFor(job.key.curve(), job.key.dimensions())),
        field(device.kernels<device::FieldKernels<Fr>>()) {}

  /// Nothing if the proof does not verify.
  std::optional<ProvingResult> prove() {
    Verifier<C> verifier(job.key);
    auto header = load<HeaderPoints<C>>(job.key.headerPoints().data());
    auto witness = job.witness.integers<Fr>();
    Scalars wires = field.hold(witness, parallelFor);
    size_t firstPrivate = job.key.dimensions().publics + 1;
    Secret<Fr> r{randomScalar<Fr>()}, s{randomScalar<Fr>()};

    Point<G1> c = sumOfQuotient(wires);
    c += sum<G1>(KeySection::Private, wires.slice(firstPrivate, wires.size - firstPrivate));
    Point<G1> a = sum<G1>(KeySection::A, wires) + header.alpha + Point<G1>(header.delta1) * r.value;
    Point<G2> b = sum<G2>(KeySection::B2, wires) + header.beta2 + Point<G2>(header.delta2) * s.value;
    // B in G1 would have s delta in it, which the term -r s delta of C takes out again.
    c += a * s.value + (sum<G1>(KeySection::B1, wires) + header.beta1) * r.value;

    Affine<G1> proofA = a.toAffine(), proofC = c.toAffine();
    Affine<G2> proofB = b.toAffine();
    auto isValid = [](const auto &point) { return point.isOnCurve() && Verifier<C>::isInGroup(point); };
    if (!isValid(proofA) || !isValid(proofB) || !isValid(proofC) || !verifier.holds(proofA, proofB, proofC, witness))
      return std::nullopt;
    result.proof = {Verifier<C>::toValue(proofA), Verifier<C>::toValue(proofB), Verifier<C>::toValue(proofC)};
    return result;
  }

private:
  Point<G1> sumOfQuotient(const Scalars &wires) {
    auto rows = matricesOn<Fr>(device, job.key, parallelFor).evaluate(wires, parallelFor);
    Clock::time_point start = Clock::now();
    Scalars quotient = field.quotient(std::move(rows), parallelFor);
    result.nttSeconds = Seconds(Clock::now() - start).count();
    return sum<G1>(KeySection::H, quotient);
  }

  /// Each rank of `mpirun` has the same scalars, and sums its share of them.
  template <typename G> Point<G> sum(KeySection section, const Scalars &scalars) {
    Clock::time_point start = Clock::now();
    cluster::Cluster ranks(cluster::commandChannel);
    auto [first, end] = ranks.share(scalars.size);
    Scalars share = scalars.slice(first, end - first);
    SecretVector<typename Fr::Integer> padded;
    if (job.tables && share.size < scalars.size) {
      // A table cannot be cut, but a scalar of 0 costs next to nothing.
      padded.resize(scalars.size);
      std::ranges::copy(field.fetch(share, parallelFor).onHost(), padded.data() + first);
      share = field.hold(padded, parallelFor);
    }
    Point<G> own = basesOn<G>(device, job.key, job.tables, section, first, end, parallelFor).sum(share, parallelFor);
    Point<G> total;
    for (const std::string &part : ranks.allGather(bytesOf(own))) {
      cluster::requireInStep(part.size() == sizeof(own));
      total += load<Point<G>>(part.data());
    }
    result.msmSeconds += Seconds(Clock::now() - start).count();
    return total;
  }

  const ProvingJob &job;
  ParallelFor parallelFor;
  device::Device device;
  const device::FieldKernels<Fr> &field;
  ProvingResult result;
};

/// Gives `take` each copy of a section's table in turn.
template <typename G>
void forEachCopy(const ProvingKey &key, KeySection section, math::TableShape shape, const ParallelFor &parallelFor,
                 const std::function<void(std::string_view)> &take) {
  const auto &kernels = deviceFor(key.curve(), key.dimensions()).kernels<device::GroupKernels<G>>();
  std::vector<Affine<G>> points = takePoints<G>(key, section);
  if (!areOnCurve<G>(bytesOfAll(points)))
    zkeyFormat.refuse("a point of section " + std::to_string(uint32_t(section)) + " is not on the curve");
  for (unsigned copy = 0; copy < shape.copies; ++copy) {
    if (copy > 0)
      kernels.advanceCopy(points, shape, parallelFor);
    take(bytesOfAll(points));
  }
}

} // namespace quatrain::groth16
