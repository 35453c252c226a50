#include "runtime/proofs/ginger/verifier.h"

#include "runtime/core/taint.h"
#include "runtime/crypto/math/msm.h"
#include "runtime/proofs/ginger/queries.h"
#include "runtime/proofs/ginger/secret_multiples.h"
#include "runtime/proofs/ginger/statement.h"

namespace quatrain::ginger {
namespace {

/// Where a part's answers start, among those of all repetitions.
size_t firstAnswer(const Plan &plan, size_t repetition, size_t part) {
  return repetition * plan.answersPerRepetition() + part * (size_t{3} * plan.tests[0] + plan.probes[0]);
}

[[noreturn]] void reject(const std::string &reason) { throw BadProof("the proof is rejected: " + reason); }

} // namespace

/// Knowing the key x, the verifier makes both points of (k G, r G + k x G) from one table.
std::array<std::vector<Affine>, 2> Verifier::encrypt() {
  size_t length = plan.proofLength();
  r.resize(length);
  SecretVector<Fr> scalars(length);
  for (std::span<Fr> secrets : {std::span(&key.value, 1), std::span(r), std::span(scalars)})
    drawSecrets(secrets);
  std::array<std::vector<Affine>, 2> encrypted{std::vector<Affine>(length), std::vector<Affine>(length)};
  if (length == 0)
    return encrypted;
  // This stays on the CPU whatever the device: a GPU's kernel indexes its table by the scalars.
  auto multiplyInto = [&](std::span<Affine> points) {
    multiplyGenerator(points, scalars, workers.loop);
    markPublic(std::as_bytes(points));
  };
  multiplyInto(encrypted[0]);
  math::scaleAll(scalars.data(), scalars.data(), key.value, length);
  for (size_t at = 0; at < length; ++at)
    scalars[at] += r[at];
  multiplyInto(encrypted[1]);
  return encrypted;
}

void Verifier::addProbes(const Seed &seed, size_t repetition, std::mutex &adding) {
  probes[repetition] = pcp.probes(seed, repetition);
  for (size_t part = 0; part < 2; ++part) {
    const Fr *alpha = alphas.data() + firstAnswer(plan, repetition, part) + size_t{3} * plan.tests[part];
    for (Probes::Query &query : probes[repetition].queries[part]) {
      std::vector<Fr> entries = std::move(query.entries);
      math::scaleAll(entries.data(), entries.data(), *alpha++, entries.size());
      std::lock_guard lock(adding);
      for (Fr *total = &r[part * plan.lengths[0]]; Fr &entry : entries)
        *total++ += entry;
      wipe(entries.data(), entries.size() * sizeof(Fr));
    }
  }
}

/// Only a and b are expanded: the weight of a + b goes to both, and that of each probe to its mask.
void Verifier::addSeeded(const Seed &seed, size_t part) {
  SecretVector<Fr> weights;
  for (size_t repetition = 0; repetition < plan.repetitions; ++repetition) {
    const Fr *alpha = alphas.data() + firstAnswer(plan, repetition, part);
    size_t mask = weights.size();
    for (size_t test = 0; test < plan.tests[part]; ++test, alpha += 3)
      weights.insert(weights.end(), {alpha[0] + alpha[2], alpha[1] + alpha[2]});
    for (size_t probe = 0; probe < plan.probes[part]; ++probe)
      weights[mask] += *alpha++;
  }
  addQueries(std::span(r).subspan(part * plan.lengths[0], plan.lengths[part]),
             {seed, static_cast<uint16_t>(part), 0, size_t{2} * plan.tests[part]}, weights, workers.loop);
}

Challenge Verifier::challenge() {
  auto seed = madePublic(randomValue<Seed>());
  alphas.resize(plan.answerCount());
  drawSecrets(alphas);
  probes.resize(plan.repetitions);
  std::mutex adding;
  workers.loop(plan.repetitions, [&](size_t repetition) { addProbes(seed, repetition, adding); });
  for (size_t part = 0; part < 2; ++part)
    addSeeded(seed, part);
  SecretVector<Fr> t = std::move(r);
  markPublic(std::as_bytes(std::span(t)));
  return {seed, {t.begin(), t.end()}};
}

const char *Verifier::faultOf(std::span<const PublicWire> statement, const Fr *answers) const {
  const char *found = nullptr;
  for (const Probes &repetition : probes) {
    std::vector<Fr> values = repetition.publicParts(statement);
    for (size_t part = 0; part < 2; ++part) {
      const Fr *mask = answers;
      for (size_t test = 0; test < plan.tests[part]; ++test, answers += 3)
        if (answers[0] + answers[1] != answers[2])
          return "the prover's function is not linear";
      for (const Probes::Query &query : repetition.queries[part])
        values[query.value] += *answers++ - *mask;
    }
    if (!pcp.holds(values))
      found = "the outputs and the witness do not meet the constraints";
  }
  return found;
}

void Verifier::check(const vm::PortValues &inputs, const vm::PortValues &outputs, std::span<const Fr> answers) {
  if (!fault.empty())
    return;
  bool isReduced = std::ranges::all_of(answers, &Fr::isReduced);
  openings.push_back(answers.back() - innerProduct(alphas, answers));
  auto statement = statementOf(plan, inputs, outputs);
  const char *found = !isReduced   ? "an answer is not an element of the field"
                      : !statement ? "an output is outside its type"
                                   : faultOf(*statement, answers.data());
  if (found)
    fault = "in instance " + std::to_string(openings.size()) + ", " + found;
}

/// One decryption serves for all: a random sum of the commitments must hold the same sum of the openings.
void Verifier::finish(std::span<const std::array<Affine, 2>> commitments) {
  if (!fault.empty())
    reject(fault);
  // The prover has said all that it will, so the time that the rest takes cannot help it.
  markPublic(std::as_bytes(std::span(&key.value, 1)));
  markPublic(std::as_bytes(std::span(openings)));
  std::vector<Fr::Integer> weights(openings.size());
  std::array<std::vector<Affine>, 2> points;
  Fr opened{};
  for (size_t instance = 0; instance < openings.size(); ++instance) {
    fillRandom(std::as_writable_bytes(std::span(weights[instance]).first(2)));
    markPublic(std::as_bytes(std::span(weights[instance])));
    opened += Fr::fromInteger(weights[instance]) * openings[instance];
    for (size_t side = 0; side < 2; ++side)
      // The curve has no points outside the group.
      if (!points[side].emplace_back(commitments[instance][side]).isOnCurve())
        reject("a commitment is not a point of the curve");
  }
  auto sum = [&](size_t side) { return math::sumOfMultiples<G1>(points[side], weights, workers.loop); };
  if (!(sum(1) - sum(0) * key.value - Point(Affine::generator()) * opened).isInfinity())
    reject("the prover's answers do not match its commitment");
}

Outcome verifyBatch(const Pcp &pcp, Batch inputs, Prover &prover, const Workers &workers, Stats &stats) {
  if (inputs.size() > largestBatch)
    throw Refused("a batch has at most " + std::to_string(largestBatch) + " instances");
  for (const vm::PortValues &instance : inputs)
    vm::checkInputs(pcp.plan.program, vm::everyone, instance);
  Verifier verifier(pcp, workers);
  Request request{std::move(inputs), timed(stats, "setup", [&] { return verifier.encrypt(); })};
  prover.begin(request);
  // A prover elsewhere commits meanwhile.
  Challenge challenge = timed(stats, "setup", [&] { return verifier.challenge(); });
  Claims claims = prover.commit();
  size_t next = 0;
  prover.ask(challenge, claims.outputs.size());
  prover.answer([&](std::span<const Fr> answers) {
    timed(stats, "verify", [&] { verifier.check(request.inputs[next], claims.outputs[next], answers); });
    ++next;
  });
  if (next != claims.outputs.size())
    reject("an instance has no answers");
  Timing timing(stats, {"verify"});
  verifier.finish(claims.commitments);
  return conclude(pcp.plan, request.inputs, std::move(claims.outputs));
}

} // namespace quatrain::ginger
