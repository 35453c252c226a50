#include "runtime/proofs/ginger/model.h"

#include "runtime/crypto/math/buckets.h"
#include "runtime/proofs/ginger/prover.h"
#include "runtime/proofs/ginger/secret_multiples.h"
#include "runtime/proofs/ginger/statement.h"

#include <ctime>
#include <future>

namespace quatrain::ginger {
namespace {

/// The entries that a kernel is timed on.
constexpr size_t mostPoints = 1 << 14, mostEntries = 1 << 12;

double cpuSeconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return double(now.tv_sec) + 1e-9 * double(now.tv_nsec);
}

/// The mean of as many runs as fill a time that grows with what is at stake: the work is done `uses` times in all.
double timeOf(const std::function<void()> &work, double uses = 1) {
  double start = cpuSeconds(), runs = 0, spent = 0;
  do {
    work();
    spent = cpuSeconds() - start;
    Watch::checkpoint();
  } while (++runs < uses && spent < 0.06);
  return spent / runs;
}

/// At the receiving end of a link, whose data comes from another core. Sending costs about the same.
double secondsPerByte() {
  auto [near, far] = link::Socket::pair();
  constexpr Seconds patience(60);
  link::Link sender(link::Security::none().secure(std::move(near), link::Side::Connecting, patience), patience);
  constexpr size_t size = 8 << 20;
  std::vector<std::byte> sent(size), received(link::maxPayload);
  auto sending = std::async(std::launch::async, [&] {
    sender.send(sent);
    sender.flush();
  });
  // It goes first if this thread is interrupted, which ends the sender too.
  link::Link receiver(link::Security::none().secure(std::move(far), link::Side::Listening, patience), patience);
  double start = cpuSeconds();
  for (size_t done = 0; done < size; done += received.size())
    receiver.receive(received);
  double spent = cpuSeconds() - start;
  sending.get();
  return spent / size;
}

/// Of a sum of points with these scalars, at its best width of window. The endomorphism halves long scalars.
double additionsOf(std::span<const Fr::Integer> scalars) {
  std::array<double, 128> lengths{};
  for (const Fr::Integer &scalar : scalars) {
    unsigned bits = std::min(math::bitLength(scalar), math::bitLength((-Fr{scalar}).montgomery));
    lengths[std::min(bits, 127U)] += bits < lengths.size() ? 1 : 2;
  }
  double least = INFINITY;
  for (unsigned window = 2; window <= math::widestWindow; ++window) {
    double digits = 0;
    unsigned windows = 1;
    for (unsigned bits = 1; bits < lengths.size(); ++bits)
      if (lengths[bits] > 0)
        digits += lengths[bits] * (windows = math::windowsFor(bits, window));
    least = std::min(least, math::additionsFor(digits, window, windows));
  }
  return least + double(scalars.size());
}

class Model {
public:
  Model(const vm::Program &program, const vm::PortValues &sample)
      : inputs(sample), loading(timeOf([&] { pcp = Pcp::of(program); })), plan(pcp->plan),
        length(double(plan.proofLength())), rounds(plan.repetitions) {
    probing = rounds * timeOf([&] { probes = pcp->probes({}, 0); }, rounds);
    Traffic traffic(plan);
    double perByte = secondsPerByte();
    for (const char *side : {"verifier", "prover"}) {
      seconds[side + std::string("_batch")] = loading + probing + perByte * double(traffic.shared);
      seconds[side + std::string("_instance")] = perByte * double(traffic.perInstance);
    }
    addEncryption();
  }

  /// After the prover, whose outputs it takes.
  void addVerifier() {
    addChallenge();
    std::vector<Fr> answers = stream.elements(plan.answerCount());
    std::vector<PublicWire> statement;
    auto read = [&] {
      vm::checkInputs(plan.program, vm::everyone, inputs);
      statement = statementOf(plan, inputs, outputs).value_or(std::vector<PublicWire>(plan.publicWires));
      sink = innerProduct(answers, answers);
      // The linearity tests, and the check that answers are reduced.
      for (size_t at = 0; at < answers.size(); ++at)
        sink += at % 3 == 0 || !answers[at].isReduced() ? answers[at] : Fr{};
    };
    auto open = [&] {
      std::vector<Fr::Integer> weights(std::min<size_t>(points.size(), 256));
      for (Fr::Integer &weight : weights)
        stream.fill(std::as_writable_bytes(std::span(weight).first(2)));
      math::sumOfMultiples<G1>(std::span(points).first(weights.size()), weights, alone);
    };
    double &each = seconds["verifier_instance"];
    each += timeOf(read, 256) + 2 * timeOf(open) / 256;
    // Each repetition has weights of its own, which may not all stay in the cache.
    probes.queries = {};
    std::vector<Probes> all(plan.repetitions, probes);
    auto test = [&] {
      for (const Probes &repetition : all)
        sink.montgomery[0] = pcp->holds(repetition.publicParts(statement));
    };
    each += timeOf(test, 256);
  }

  void addProver() {
    Workers one(1);
    Stats unused;
    Request request{{inputs}, {}};
    LocalProver prover(*pcp, one, unused);
    prover.begin(request);
    std::vector<Fr> wires;
    std::array<std::span<const Fr::Integer>, 2> parts;
    auto prepare = [&] {
      wires = prover.solve(0);
      pcp->extend(wires, alone);
      outputs = outputsOf(plan, wires);
      toIntegers(std::span(wires).subspan(plan.publicWires));
      parts = {asIntegers(wires).subspan(plan.publicWires, plan.lengths[0]), asIntegers(wires).last(plan.lengths[1])};
      for (auto part : parts)
        PackedPart packed(part);
    };
    seconds["prover_instance"] += timeOf(prepare, 256);
    addCommitment(asIntegers(wires).subspan(plan.publicWires));
    for (size_t part = 0; part < 2; ++part)
      if (!parts[part].empty())
        addAnswers(part, parts[part]);
  }

  std::map<std::string, double> seconds;

private:
  void addEncryption() {
    // The first call in a process builds the table.
    double building = timeOf([&] { multiplyGenerator({}, {}, alone); });
    points.resize(std::clamp<size_t>(plan.proofLength(), 256, mostPoints));
    std::vector<Fr> scalars(points.size());
    auto multiply = [&] {
      drawSecrets(scalars);
      multiplyGenerator(points, scalars, alone);
    };
    seconds["encrypt"] = 2 * timeOf(multiply, 2) / double(points.size());
    seconds["verifier_batch"] += building + length * seconds["encrypt"];
  }

  void addChallenge() {
    double elements = 0, expanding = 0, masking = 0;
    for (uint16_t part = 0; part < 2; ++part) {
      std::vector<Fr> total(std::min(plan.lengths[part], mostEntries / 8));
      size_t count = size_t{2} * plan.tests[part];
      std::vector<Fr> weights = stream.elements(count * plan.repetitions), entries = stream.elements(total.size());
      double scale = double(plan.lengths[part]) / double(std::max<size_t>(total.size(), 1));
      expanding += scale * timeOf([&] { addQueries(total, {{}, part, 0, count}, weights, alone); }, scale);
      masking += scale * rounds * plan.probes[part] * timeOf([&] { sink = innerProduct(total, entries); }, 64);
      elements += double(weights.size() * plan.lengths[part]);
    }
    seconds["query"] = expanding / std::max(elements, 1.0);
    seconds["verifier_batch"] += expanding + masking;
  }

  /// Evenly spaced entries stand for the vector.
  static std::vector<Fr::Integer> sampleOf(std::span<const Fr::Integer> entries, size_t most) {
    std::vector<Fr::Integer> sample(std::min(entries.size(), most));
    for (size_t at = 0; at < sample.size(); ++at)
      sample[at] = entries[at * entries.size() / sample.size()];
    return sample;
  }

  void addCommitment(std::span<const Fr::Integer> vector) {
    std::vector<Fr::Integer> sample = sampleOf(vector, points.size());
    auto bases = std::span<const Affine>(points).first(sample.size());
    double sums = 2 * timeOf([&] { math::sumOfMultiples<G1>(bases, sample, alone); }, 64);
    sums *= additionsOf(vector) / additionsOf(sample);
    seconds["commit"] = sums / std::max(length, 1.0);
    seconds["prover_instance"] += sums;
    auto inspect = [&] { sink.montgomery[0] = std::ranges::all_of(points, &Affine::isOnCurve); };
    seconds["prover_batch"] += 2 * length * timeOf(inspect) / double(points.size());
  }

  void addAnswers(uint16_t part, std::span<const Fr::Integer> entries) {
    constexpr size_t several = 8;
    PackedPart packed(entries);
    size_t size = std::min(entries.size(), mostEntries);
    std::vector<const PackedPart *> vectors(several, &packed);
    std::vector<std::span<const Fr>> others;
    for (const Probes::Query &query : probes.queries[part])
      others.emplace_back(query.entries);
    SeededQueries seeded{{}, part, 0, size_t{2} * plan.tests[part]};
    double scale = rounds * double(entries.size()) / double(size);
    auto timeWith = [&](size_t count) {
      return scale * timeOf([&] { answerQueries(seeded, others, std::span(vectors).first(count), size); }, scale);
    };
    double shared = timeWith(0), each = std::max(timeWith(several) - shared, 0.0) / several;
    seconds["answer"] = each / (rounds * double(entries.size() * (seeded.count + others.size())));
    seconds["prover_batch"] += shared;
    seconds["prover_instance"] += each;
  }

  const ParallelFor alone = parallelOn(1);
  const vm::PortValues &inputs;
  std::unique_ptr<const Pcp> pcp;
  const double loading;
  const Plan &plan;
  const double length, rounds;
  double probing = 0;
  Probes probes;
  vm::PortValues outputs;
  std::vector<Affine> points;
  Stream stream{{}, {}};
  /// Takes results, so that no work is optimised away.
  Fr sink{};
};

} // namespace

std::map<std::string, double> predict(const vm::Program &program, const vm::PortValues &sample) {
  vm::checkInputs(program, vm::everyone, sample);
  Model model(program, sample);
  model.addProver();
  model.addVerifier();
  return model.seconds;
}

} // namespace quatrain::ginger
