#include "runtime/proofs/ginger/prover.h"

#include "runtime/crypto/math/normalize.h"
#include "runtime/device/proof_kernels.h"
#include "runtime/proofs/ginger/statement.h"
#include "runtime/proofs/witness.h"

#include <cstring>

namespace quatrain::ginger {
namespace {

/// For the vectors of one wave, and for the answers of one pass over the queries.
constexpr uint64_t waveBytes = 64 << 20, answerBytes = 256 << 20;

uint64_t bytesOf(const std::array<PackedPart, 2> &packed) { return packed[0].bytes() + packed[1].bytes(); }

/// Sums of the verifier's ciphertexts.
class Committer {
public:
  Committer(const Request &request, const Workers &workers)
      : workers(workers), length(request.encrypted[0].size()),
        device(device::Device::chosenFor({4e-6 * double(length * request.inputs.size()), length * sizeof(Fr)})) {
    for (size_t side = 0; side < 2 && length > 0; ++side)
      bases[side] = device.kernels<device::GroupKernels<G1>>().bases(device::Mapped::of(request.encrypted[side]), {},
                                                                     workers.loop);
  }

  /// Two points for each vector.
  std::vector<Affine> commit(std::span<const std::span<const Fr::Integer>> vectors) const {
    std::vector<Point> sums(2 * vectors.size());
    std::vector<device::Scalars<Fr>> held;
    for (size_t index = 0; index < vectors.size() && length > 0; ++index)
      held.push_back(device.kernels<device::FieldKernels<Fr>>().hold(vectors[index], workers.loop));
    if (device.isCpu())
      workers.each(2 * held.size(), [&](size_t task, const ParallelFor &inner) {
        sums[task] = bases[task % 2]->sum(held[task / 2], inner);
      });
    else
      for (size_t side = 0; side < 2 && !held.empty(); ++side)
        for (size_t index = 0; const Point &sum : bases[side]->sums(held, workers.loop))
          sums[2 * index++ + side] = sum;
    return math::normalizeAll<G1>(sums);
  }

private:
  const Workers &workers;
  const size_t length;
  const device::Device device;
  std::array<std::unique_ptr<device::Bases<G1>>, 2> bases;
};

} // namespace

std::vector<Fr> LocalProver::solve(size_t instance) const {
  const Plan &plan = pcp.plan;
  constraints::Witness witness = constraints::solveWitness(plan.system, plan.program.inputs, request->inputs[instance]);
  std::vector<Fr> wires;
  wires.reserve(plan.publicWires + plan.proofLength());
  wires.resize(plan.system.header.wires);
  std::memcpy(wires.data(), witness.data(), wires.size() * sizeof(Fr));
  fromIntegers(wires);
  return wires;
}

bool LocalProver::extend(std::vector<Fr> &wires, const ParallelFor &parallelFor) const {
  return pcp.extend(wires, parallelFor);
}

size_t LocalProver::waveSize() const {
  uint64_t each = 2 * sizeof(Fr) * (pcp.plan.publicWires + pcp.plan.proofLength()) * workers.count;
  return std::clamp<uint64_t>(waveBytes / each, 1, 64) * workers.count;
}

std::vector<LocalProver::Instance> LocalProver::prepare(size_t first, size_t count) {
  const Plan &plan = pcp.plan;
  std::vector<Instance> wave(count);
  {
    Timing timing(stats, {"witness"});
    workers.loop(count, [&](size_t index) { wave[index].values = solve(first + index); });
  }
  Timing timing(stats, {"prove"});
  {
    Timing transforms(stats, {plan.encoding == Encoding::Linear ? "ntt" : "tensor"});
    workers.each(
        count, [&](size_t index, const ParallelFor &inner) { wave[index].holds = extend(wave[index].values, inner); });
  }
  wave.erase(std::ranges::find(wave, false, &Instance::holds), wave.end());
  workers.loop(wave.size(), [&](size_t index) {
    Instance &instance = wave[index];
    instance.outputs = outputsOf(plan, instance.values);
    std::span<Fr> vector = std::span(instance.values).subspan(plan.publicWires);
    toIntegers(vector);
    instance.packed = {PackedPart(asIntegers(vector.first(plan.lengths[0]))),
                       PackedPart(asIntegers(vector.last(plan.lengths[1])))};
  });
  return wave;
}

Claims LocalProver::commit() {
  kept.clear();
  Claims claims;
  Committer committer(*request, workers);
  uint64_t bytes = 0;
  for (size_t first = 0, total = request->inputs.size(); first < total && first == claims.outputs.size();) {
    size_t count = std::min(waveSize(), total - first);
    std::vector<Instance> wave = prepare(std::exchange(first, first + count), count);
    Timing timing(stats, {"prove", "msm"});
    std::vector<std::span<const Fr::Integer>> vectors;
    for (Instance &instance : wave) {
      vectors.push_back(asIntegers(instance.values).subspan(pcp.plan.publicWires));
      claims.outputs.push_back(std::move(instance.outputs));
      if ((bytes += bytesOf(instance.packed)) <= keptBytes)
        kept.push_back(std::move(instance.packed));
    }
    std::vector<Affine> points = committer.commit(vectors);
    for (size_t index = 0; index < wave.size(); ++index)
      claims.commitments.push_back({points[2 * index], points[2 * index + 1]});
    Watch::report(first);
  }
  return claims;
}

/// A task is one repetition, or t, for some of the instances: so each query is expanded once, unless cores would idle.
std::vector<Fr> LocalProver::answerAll(std::span<const Packed> vectors) const {
  const Plan &plan = pcp.plan;
  Timing timing(stats, {"prove"});
  size_t stride = plan.answerCount() + 1, rounds = plan.repetitions + 1;
  size_t shares = std::min<size_t>(vectors.size(), 2 * workers.count > rounds ? 4 * workers.count / rounds : 1);
  std::vector<Fr> answers(vectors.size() * stride);
  workers.loop(rounds * shares, [&](size_t task) {
    auto repetition = static_cast<uint16_t>(task / shares);
    size_t first = vectors.size() * (task % shares) / shares, end = vectors.size() * (task % shares + 1) / shares;
    bool isT = repetition == plan.repetitions;
    Probes probes = isT ? Probes() : pcp.probes(challenge->seed, repetition);
    size_t place = repetition * plan.answersPerRepetition();
    for (uint16_t part = 0; part < 2; ++part) {
      std::vector<const PackedPart *> parts;
      for (const Packed &vector : vectors.subspan(first, end - first))
        parts.push_back(&vector[part]);
      std::vector<std::span<const Fr>> others;
      for (const Probes::Query &query : probes.queries[part])
        others.emplace_back(query.entries);
      if (isT)
        others.push_back(std::span(challenge->t).subspan(part * plan.lengths[0], plan.lengths[part]));
      size_t tests = isT ? 0 : plan.tests[part];
      std::vector<Fr> products =
          answerQueries({challenge->seed, part, repetition, 2 * tests}, others, parts, plan.lengths[part]);
      // The vector is a linear function, so the answer to a sum of queries is the sum of their answers.
      const Fr *next = products.data();
      for (size_t instance = first; instance < end; ++instance) {
        Fr *out = &answers[instance * stride + place], mask = tests > 0 ? *next : Fr{};
        for (size_t test = 0; test < tests; ++test, next += 2)
          out = std::ranges::copy(std::array{next[0], next[1], next[0] + next[1]}, out).out;
        for (size_t other = 0; other < others.size(); ++other)
          *out++ += *next++ + mask;
      }
      place += isT ? 0 : 3 * tests + others.size();
    }
  });
  return answers;
}

void LocalProver::ask(const Challenge &given, size_t count) {
  challenge = &given;
  asked = count;
  kept.resize(std::min(kept.size(), count));
}

void LocalProver::recompute(size_t first) {
  for (uint64_t bytes = 0; bytes <= keptBytes && first + kept.size() < asked;)
    for (Instance &instance : prepare(first + kept.size(), std::min(waveSize(), asked - first - kept.size())))
      bytes += bytesOf(kept.emplace_back(std::move(instance.packed)));
}

void LocalProver::answer(const TakeAnswers &take) {
  size_t stride = pcp.plan.answerCount() + 1, most = std::max<size_t>(answerBytes / (stride * sizeof(Fr)), 1);
  for (size_t done = 0; done < asked; kept.clear()) {
    if (kept.empty())
      recompute(done);
    for (size_t first = 0; first < kept.size(); first += most) {
      std::vector<Fr> answers = answerAll(std::span(kept).subspan(first, std::min(most, kept.size() - first)));
      for (size_t at = 0; at < answers.size(); at += stride, ++done)
        take(std::span(answers).subspan(at, stride));
      Watch::report(asked + done);
    }
  }
}

} // namespace quatrain::ginger
