#include "runtime/proofs/ginger/remote.h"

#include "model/memory.h"
#include "runtime/session/session.h"

namespace quatrain::ginger {
namespace {

/// What the prover says of the inputs. From `firstPort` on it is the port that differs.
enum Agreement : uint64_t { agreed, otherCount, firstPort };

[[noreturn]] void throwDisagreement(uint64_t agreement) {
  if (agreement == otherCount)
    throw Refused("the peer's batch has another number of instances");
  Mismatch mismatch("public inputs", "the peer has other public inputs");
  mismatch.ports = {static_cast<uint32_t>(agreement - firstPort)};
  throw mismatch;
}

void sendBatch(Channel &channel, const Batch &batch) {
  channel.sendNumber(batch.size());
  for (const vm::PortValues &instance : batch)
    for (const auto &words : instance)
      channel.sendAll(*words);
}

Batch receiveBatch(Channel &channel, const std::vector<vm::Port> &ports, uint64_t most, uint64_t bytesEach) {
  uint64_t count = channel.receiveNumber(most);
  requireMemory(count * std::min(bytesEach, UINT64_MAX / largestBatch));
  Batch batch;
  while (batch.size() < count) {
    vm::PortValues &instance = batch.emplace_back();
    for (const vm::Port &port : ports)
      channel.receiveAll(*instance.emplace_back(vm::Words(port.count * port.type.words())));
  }
  return batch;
}

void requireOfPeer(bool holds, const char *fault) {
  if (!holds)
    throw BadPeer(std::string("the peer broke the protocol: ") + fault);
}

} // namespace

uint64_t Channel::receiveNumber(uint64_t greatest) {
  std::array<uint64_t, 1> number;
  receiveAll(number);
  requireOfPeer(number[0] <= greatest, "a number is out of range");
  return number[0];
}

void RemoteProver::begin(const Request &request) {
  channel.sendNumber(batchMarker);
  sendBatch(channel, request.inputs);
  for (const std::vector<Affine> &points : request.encrypted)
    channel.sendAll(points);
  channel.flush();
  instances = request.inputs.size();
  next = Next::Commit;
}

Claims RemoteProver::commit() {
  if (uint64_t agreement = channel.receiveNumber(firstPort + plan.program.inputs.size() - 1); agreement != agreed)
    throwDisagreement(agreement);
  Claims claims{receiveBatch(channel, plan.program.outputs, instances, 0), {}};
  claims.commitments.resize(claims.outputs.size());
  channel.receiveAll(claims.commitments);
  next = Next::Ask;
  return claims;
}

void RemoteProver::ask(const Challenge &challenge, size_t count) {
  channel.sendNumber(instances = count);
  if (count > 0) {
    channel.sendAll(challenge.seed);
    channel.sendAll(challenge.t);
  }
  channel.flush();
  next = Next::Answer;
}

void RemoteProver::answer(const TakeAnswers &take) {
  std::vector<Fr> answers(plan.answerCount() + 1);
  while (instances > 0) {
    channel.receiveAll(answers);
    --instances;
    take(answers);
  }
  next = Next::Begin;
}

void RemoteProver::abandon() {
  if (next == Next::Commit)
    commit();
  if (next == Next::Ask)
    ask({}, 0);
  if (next == Next::Answer)
    answer([](std::span<const Fr>) {});
}

Request receiveRequest(const Plan &plan, Channel &channel) {
  // An instance's lists and its commitment take some hundreds of bytes, however small its ports are.
  Request request{receiveBatch(channel, plan.program.inputs, largestBatch, vm::portBytes(plan.program) + 512), {}};
  try {
    for (const vm::PortValues &instance : request.inputs)
      vm::checkInputs(plan.program, vm::everyone, instance);
  } catch (const Refused &) {
    requireOfPeer(false, "an input is outside its type");
  }
  for (std::vector<Affine> &points : request.encrypted) {
    points.resize(plan.proofLength());
    channel.receiveAll(points);
    requireOfPeer(std::ranges::all_of(points, &Affine::isOnCurve), "a ciphertext is not on the curve");
  }
  return request;
}

void requireInputs(Channel &channel, const Request &request, const Batch &expected) {
  if (request.inputs == expected)
    return;
  uint64_t agreement = otherCount;
  if (request.inputs.size() == expected.size()) {
    auto [theirs, ours] = std::ranges::mismatch(request.inputs, expected);
    agreement = firstPort + (std::ranges::mismatch(*theirs, *ours).in1 - theirs->begin());
  }
  channel.sendNumber(agreement);
  channel.flush();
  throwDisagreement(agreement);
}

Batch serveRequest(const Plan &plan, Channel &channel, const Request &request, Prover &prover) {
  prover.begin(request);
  Claims claims = prover.commit();
  channel.sendNumber(agreed);
  sendBatch(channel, claims.outputs);
  channel.sendAll(claims.commitments);
  channel.flush();

  Challenge challenge{};
  uint64_t count = channel.receiveNumber(claims.outputs.size());
  if (count > 0) {
    channel.receiveAll(challenge.seed);
    challenge.t.resize(plan.proofLength());
    channel.receiveAll(challenge.t);
  }
  prover.ask(challenge, count);
  prover.answer([&](std::span<const Fr> answers) { channel.sendAll(answers); });
  channel.flush();
  return std::move(claims.outputs);
}

} // namespace quatrain::ginger
