#include "test/fuzz/clear/slots.h"

#include "model/payloads/bfv.h"
#include "runtime/vm/machine.h"
#include "test/fuzz/clear/lowered.h"

namespace quatrain::clear {
namespace {

using Kind = he::Step::Kind;

/// Most schedules of small programs leave most slots 0, so only the others are kept, in order.
using Slots = std::vector<std::pair<uint32_t, uint64_t>>;

Slots packed(const he::Schedule &schedule, he::Packing packing, const he::Values &values) {
  Slots slots;
  schedule.forEachSlot(packing,
                       [&](uint32_t slot, uint32_t value) { slots.emplace_back(slot, values.numbers[value]); });
  return slots;
}

Slots product(const Slots &left, const Slots &right, const he::Modulus &t) {
  Slots slots;
  auto other = right.begin();
  for (auto [slot, value] : left) {
    while (other != right.end() && other->first < slot)
      ++other;
    if (other != right.end() && other->first == slot)
      slots.emplace_back(slot, t.multiply(value, other->second));
  }
  return slots;
}

Slots rotated(Slots slots, he::Slots ring, uint32_t rotation) {
  auto secondRow = std::ranges::partition_point(slots, [&](auto entry) { return entry.first < ring.columns; });
  for (auto &[slot, value] : slots)
    slot = ring.subtract(slot, rotation);
  // Each row has wrapped at most once, and the two may have changed places.
  for (auto [first, last] :
       {std::pair(slots.begin(), secondRow), {secondRow, slots.end()}, {slots.begin(), slots.end()}})
    std::rotate(first, std::is_sorted_until(first, last), last);
  return slots;
}

void addScaled(Slots &sum, const Slots &term, uint64_t scalar, const he::Modulus &t) {
  Slots merged;
  auto old = sum.begin();
  for (auto [slot, value] : term) {
    while (old != sum.end() && old->first < slot)
      merged.push_back(*old++);
    uint64_t before = old != sum.end() && old->first == slot ? old++->second : 0;
    if (uint64_t after = t.add(before, t.multiply(value, scalar)))
      merged.emplace_back(slot, after);
  }
  merged.insert(merged.end(), old, sum.end());
  sum = std::move(merged);
}

Slots combined(const he::Schedule &schedule, const he::Step &step, std::span<const Slots> made,
               const he::Values &server) {
  auto plaintext = [&](uint32_t packing) { return packed(schedule, schedule.packings[packing], server); };
  Slots sum = step.argument == he::none ? Slots() : plaintext(step.argument);
  for (auto [source, packing, scalar] : step.operands)
    addScaled(sum, packing == he::none ? made[source] : product(made[source], plaintext(packing), server.modulus),
              scalar == he::none ? 1 : server.numbers[scalar], server.modulus);
  return sum;
}

/// The number from `least` on that has the residues of value `index`.
mpz_class numberOf(std::span<const he::Values> residues, uint32_t index, const mpz_class &least) {
  mpz_class number = least, step = 1;
  for (const he::Values &values : residues) {
    auto reduced = [&](const mpz_class &whole) { return mpz_fdiv_ui(whole.get_mpz_t(), values.modulus.value); };
    const he::Modulus &t = values.modulus;
    number += step * t.multiply(t.subtract(values.numbers[index], reduced(number)), t.inverse(reduced(step)));
    step *= t.value;
  }
  return number;
}

Outcome resultsOf(const vm::Program &program, const bfv::Payload &payload, std::span<const he::Values> client) {
  uint32_t next = payload.firstResult;
  mpz_class verdict = payload.hasVerdict ? numberOf(client, next++, 0) : 1;
  expect(verdict <= 1, "the verdict is not a bit");
  vm::PortValues outputs = vm::blankOutputs(program, vm::everyone);
  for (size_t port = 0; port < outputs.size(); ++port)
    for (size_t words = program.outputs[port].type.words(), at = 0; at < outputs[port]->size(); at += words) {
      mpz_class number = numberOf(client, next++, verdict == 0 ? 0 : payload.ranges[port].first);
      expect(verdict == 1 || number == 0, "a failed run does not mask its outputs");
      expect(verdict == 0 || number <= payload.ranges[port].second, "an output is outside its range");
      mpz_fdiv_r_2exp(number.get_mpz_t(), number.get_mpz_t(), 64 * words);
      mpz_export(&(*outputs[port])[at], nullptr, -1, 8, 0, 0, number.get_mpz_t());
    }
  return verdict == 1 ? Outcome{outputs} : Outcome{};
}

} // namespace

void evaluateLayer(const he::Plan &plan, const he::Layer &layer, he::Values &client, he::Values &server,
                   const std::function<uint64_t()> &mask) {
  const he::Schedule &schedule = plan.schedule;
  const he::Modulus &t = server.modulus;
  std::vector<Slots> made;
  for (const he::Step &step : layer.steps) {
    auto operand = [&](size_t index) -> const Slots & { return made[step.operands[index].step]; };
    Slots slots;
    switch (step.kind) {
    case Kind::Input: slots = packed(schedule, layer.inputs[step.argument], client); break;
    case Kind::Combine: slots = combined(schedule, step, made, server); break;
    case Kind::Multiply: slots = product(operand(0), operand(1), t); break;
    case Kind::SwitchKey: slots = rotated(operand(0), he::Slots(schedule.parameters.degree), step.argument); break;
    case Kind::Extend:
    case Kind::Divide: slots = operand(0); break;
    }
    made.push_back(std::move(slots));
  }
  for (const he::Answer &answer : layer.answers) {
    he::Words slots(schedule.parameters.degree);
    for (auto [slot, value] : made[answer.step])
      slots[slot] = value;
    schedule.forEachSlot(answer.results, [&](uint32_t slot, uint32_t value) {
      uint64_t added = mask();
      client.numbers[value] = t.add(client.numbers[value], t.add(slots[slot], added));
      server.numbers[value] = t.subtract(server.numbers[value], added);
    });
  }
}

Evaluation ofBfv(const vm::Program &program) {
  bfv::Payload payload = bfv::decodePayload(program.payload);
  auto plan = std::make_shared<const he::Plan>(payload.schedule);
  return [&program, payload, plan](const vm::PortValues &inputs) {
    auto start = [&](he::Side side, uint32_t party) {
      vm::FedBits fed = vm::runLocal(program, party, vm::visibleInputs(program, int32_t(party), inputs));
      return plan->start(side, &fed);
    };
    auto client = start(he::Side::Client, payload.client), server = start(he::Side::Server, 1 - payload.client);
    for (size_t plain = 0; plain < client.size(); ++plain)
      evaluateLayer(*plan, plan->schedule.layers[0], client[plain], server[plain], [] { return uint64_t{0}; });
    return resultsOf(program, payload, client);
  };
}

} // namespace quatrain::clear
