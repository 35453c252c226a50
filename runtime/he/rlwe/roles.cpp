#include "runtime/he/rlwe/roles.h"

#include "model/he/costs.h"
#include "model/memory.h"
#include "model/watch.h"

#include <deque>

namespace quatrain::he {

using Kind = Step::Kind;

std::vector<Values> Plan::start(Side side, const vm::FedBits *fed) const {
  std::vector<Values> values;
  for (uint64_t plain : schedule.parameters.plain)
    values.emplace_back(schedule.recipe, order, side, values.size(), Modulus(plain), fed);
  return values;
}

Words Plan::slotsOf(Packing packing, const Values &values) const {
  Words slots(schedule.parameters.degree);
  schedule.forEachSlot(packing, [&](uint32_t slot, uint32_t value) { slots[slot] = values.numbers[value]; });
  return slots;
}

Client::Client(const Plan &plan, const Seed &secret, ParallelFor parallel)
    : plan(plan), context(plan.schedule.parameters, Context::Place::Client), arithmetic(context, std::move(parallel)),
      key(arithmetic, secret) {}

std::string Client::encrypt(const Layer &layer, std::span<const Values> values) const {
  std::string query;
  query.reserve(values.size() * layer.inputs.size() * queryBytes(context.parameters));
  for (uint32_t plain = 0; plain < values.size(); ++plain)
    for (Packing input : layer.inputs)
      key.encrypt(query, plan.slotsOf(input, values[plain]), plain);
  return query;
}

void Client::decrypt(const Layer &layer, std::string_view bytes, std::span<Values> values) const {
  Unpacker answers(bytes);
  for (uint32_t plain = 0; plain < values.size(); ++plain)
    for (const Answer &answer : layer.answers) {
      Words slots = key.decrypt(answers, plain), &numbers = values[plain].numbers;
      plan.schedule.forEachSlot(answer.results, [&](uint32_t slot, uint32_t value) {
        numbers[value] = values[plain].modulus.add(numbers[value], slots[slot]);
      });
    }
}

const Context &Plan::serverContext() const {
  std::lock_guard lock(contextMutex);
  if (!context) {
    uint64_t memory = serverMemory(schedule);
    requireMemory(memory);
    context =
        std::make_unique<Context>(schedule.parameters, Context::Place::Server, countsOf(schedule).seconds, memory);
  }
  return *context;
}

Model::Model(const Plan &plan, const vm::FedBits &fed, const ParallelFor &parallel)
    : plan(plan), values(plan.start(Side::Server, &fed)) {
  const Schedule &schedule = plan.schedule;
  auto note = [&](uint32_t packing, Base base, bool isAddend) {
    bool isEarly = packing != none;
    if (isEarly)
      schedule.forEachSlot(schedule.packings[packing],
                           [&](uint32_t, uint32_t value) { isEarly &= plan.order.stageOfValue[value] == 0; });
    for (uint32_t plain = 0; isEarly && plain < values.size(); ++plain)
      encoded[{plain, packing, base, isAddend}];
  };
  for (const Layer &layer : schedule.layers) {
    std::vector<CiphertextShape> shapes = shapesOf(schedule.parameters, layer);
    for (size_t index = 0; index < shapes.size(); ++index)
      if (const Step &step = layer.steps[index]; step.kind == Kind::Combine) {
        note(step.argument, shapes[index].base, true);
        for (const Operand &operand : step.operands)
          note(operand.packing, shapes[index].base, false);
      }
  }
  std::vector<std::pair<const Use, Poly> *> work;
  for (auto &entry : encoded)
    work.push_back(&entry);
  const Arithmetic alone(plan.serverContext(), parallelOn(1));
  parallel(work.size(), [&](size_t index) {
    auto &[use, poly] = *work[index];
    poly = encode(alone, use, values[use.plain]);
  });
}

const Poly *Model::find(const Use &use) const {
  auto found = encoded.find(use);
  return found == encoded.end() ? nullptr : &found->second;
}

Poly Model::encode(const Arithmetic &arithmetic, const Use &use, const Values &current) const {
  Words slots = plan.slotsOf(plan.schedule.packings[use.packing], current);
  return use.isAddend ? arithmetic.encodeAddend(slots, use.plain, use.base)
                      : arithmetic.encodeFactor(slots, use.plain, use.base);
}

Ciphertext Server::combine(const Step &step, uint32_t plain, std::span<const Ciphertext> earlier,
                           const Values &values) const {
  Base base = step.operands.empty() ? key.publicKey.base : earlier[step.operands[0].step].base;
  std::deque<Poly> late;
  auto plaintext = [&](uint32_t packing, bool isAddend) -> const Poly * {
    if (packing == none)
      return nullptr;
    Model::Use use{plain, packing, base, isAddend};
    const Poly *early = model.find(use);
    return early ? early : &late.emplace_back(model.encode(arithmetic, use, values));
  };
  std::vector<Summand> summands;
  for (const Operand &operand : step.operands)
    summands.push_back({&earlier[operand.step], plaintext(operand.packing, false),
                        operand.scalar == none ? 1 : values.numbers[operand.scalar]});
  return Evaluator(arithmetic, key, plain).combine(base, summands, plaintext(step.argument, true));
}

void Server::evaluate(const Layer &layer, uint32_t plain, Unpacker &query, const Values &values,
                      const std::function<void(uint32_t, const Ciphertext &)> &observe) const {
  const Evaluator evaluator(arithmetic, key, plain);
  std::vector<Ciphertext> made(layer.steps.size());
  std::vector<Digits> digits(made.size());
  std::vector<uint32_t> last(made.size()), lastSwitch(made.size());
  for (uint32_t index = 0; index < made.size(); ++index) {
    last[index] = index;
    for (const Operand &operand : layer.steps[index].operands) {
      last[operand.step] = index;
      if (layer.steps[index].kind == Kind::SwitchKey)
        lastSwitch[operand.step] = index;
    }
  }
  for (uint32_t index = 0; index < made.size(); ++index) {
    const Step &step = layer.steps[index];
    uint32_t first = step.operands.empty() ? index : step.operands[0].step;
    switch (step.kind) {
    case Kind::Input: made[index] = readQuery(arithmetic, query); break;
    case Kind::Combine: made[index] = combine(step, plain, made, values); break;
    case Kind::Multiply: made[index] = evaluator.multiply(made[first], made[step.operands[1].step]); break;
    case Kind::SwitchKey:
      if (digits[first].empty())
        digits[first] = evaluator.decompose(made[first]);
      made[index] = evaluator.switchKey(made[first], digits[first], step.argument);
      if (lastSwitch[first] == index)
        digits[first].clear();
      break;
    case Kind::Extend: made[index] = evaluator.extend(made[first]); break;
    case Kind::Divide: made[index] = evaluator.divide(made[first]); break;
    }
    observe(index, made[index]);
    for (const Operand &operand : step.operands)
      if (last[operand.step] == index)
        made[operand.step] = {};
    if (last[index] == index)
      made[index] = {};
  }
}

std::string Server::answer(const Layer &layer, std::string_view bytes, std::span<Values> values,
                           Results results) const {
  const Schedule &schedule = model.plan.schedule;
  std::multimap<uint32_t, size_t> answersOfStep;
  for (size_t index = 0; index < layer.answers.size(); ++index)
    answersOfStep.emplace(layer.answers[index].step, index);
  Unpacker query(bytes);
  std::string out;
  for (uint32_t plain = 0; plain < values.size(); ++plain) {
    const Evaluator evaluator(arithmetic, key, plain);
    Values &own = values[plain];
    std::vector<std::string> finished(layer.answers.size());
    evaluate(layer, plain, query, own, [&](uint32_t step, const Ciphertext &ciphertext) {
      for (auto [entry, end] = answersOfStep.equal_range(step); entry != end; ++entry) {
        const Answer &answer = layer.answers[entry->second];
        Words mask = Sampler().uniform(schedule.parameters.degree, own.modulus);
        schedule.forEachSlot(answer.results, [&](uint32_t slot, uint32_t value) {
          if (results == Results::Revealed)
            mask[slot] = 0;
          own.numbers[value] = own.modulus.subtract(own.numbers[value], mask[slot]);
        });
        evaluator.appendAnswer(finished[entry->second], evaluator.conceal(ciphertext, mask, answer.floodBits));
      }
      if (results == Results::Revealed)
        Watch::report(plain * layer.steps.size() + step + 1);
    });
    for (const std::string &part : finished)
      out += part;
  }
  return out;
}

} // namespace quatrain::he
