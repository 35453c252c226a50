#include "runtime/c/session.h"
#include "runtime/proofs/ginger/protocol.h"

using namespace quatrain;
using namespace quatrain::c;

struct quatrain_batch {
  std::shared_ptr<const Described> described;
  ginger::Outcome outcome;
};

namespace {

bool isGinger(const Described &described) { return &described.executable->protocol == &ginger::protocol(); }

ginger::Batch batchOf(const Described &described, const quatrain_inputs *const *inputs, size_t count) {
  if (!isGinger(described))
    throw Refused("only `ginger` runs a batch as a whole");
  if (count == 0)
    throw Misuse("the batch is empty");
  ginger::Batch batch;
  for (const quatrain_inputs *instance : std::span(required(inputs, "inputs"), count))
    batch.push_back(Complete(madeFor(described, instance), vm::everyone).values());
  return batch;
}

} // namespace

quatrain_status quatrain_run_batch(const quatrain_program *program, const quatrain_inputs *const *inputs, size_t count,
                                   quatrain_batch **batch) {
  return making(batch, [&] {
    const auto &described = required(program, "program")->described;
    ginger::Batch instances = batchOf(*described, inputs, count);
    return new quatrain_batch{described, ginger::BothSides(described->executable).runBatch(std::move(instances))};
  });
}

quatrain_status quatrain_session_run_batch(quatrain_session *session, const quatrain_inputs *const *inputs,
                                           size_t count, quatrain_batch **batch) {
  return making(batch, [&] {
    const Described &described = *required(session, "session")->described;
    bool takesPeers = count == 0 && isGinger(described) && static_cast<uint32_t>(session->party) == ginger::proverParty;
    auto instances = takesPeers ? std::nullopt : std::optional(batchOf(described, inputs, count));
    return new quatrain_batch{session->described, ginger::playBatch(*session->session, std::move(instances))};
  });
}

size_t quatrain_batch_size(const quatrain_batch *batch) {
  return batch ? batch->outcome.outputs.size() + batch->outcome.failure.has_value() : 0;
}

quatrain_status quatrain_batch_outputs(const quatrain_batch *batch, size_t index, quatrain_outputs **outputs) {
  return making(outputs, [&] {
    const auto &[verified, failure] = required(batch, "batch")->outcome;
    if (index < verified.size())
      return new quatrain_outputs{batch->described, verified[index]};
    if (failure)
      throw RunFailed(failure);
    throw Misuse("the batch has only " + std::to_string(verified.size()) + " runs");
  });
}

void quatrain_batch_free(quatrain_batch *batch) { delete batch; }
