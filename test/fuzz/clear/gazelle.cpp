// Gazelle's circuit on plain bits and its schedule on plain slots, joined by random additive shares.
#include "runtime/mpc/gazelle/plan.h"
#include "test/fuzz/clear/circuits.h"
#include "test/fuzz/clear/lowered.h"
#include "test/fuzz/clear/slots.h"

#include <deque>
#include <random>

namespace quatrain::clear {
namespace {

class Halves final : public PlainWires {
public:
  Halves(const gazelle::Plan &plan, const vm::PortValues &inputs, std::mt19937_64 &random)
      : PlainWires(plan.program), plan(plan), t(plan.modulus), random(random) {
    auto start = [&](he::Side side, int32_t party) {
      vm::FedBits held = vm::runLocal(*plan.holders, party, vm::visibleInputs(plan.program, party, inputs));
      return plan.homomorphic->start(side, &held)[0];
    };
    values = {start(he::Side::Client, plan.client), start(he::Side::Server, plan.server)};
  }

private:
  /// Half are at the ends of the residues and of their centred form, where uniform ones would seldom be.
  uint64_t randomShare() {
    uint64_t middle = random() % 2 ? t.value / 2 : 0;
    return random() % 2 ? random() % t.value : (middle + t.value + random() % 9 - 4) % t.value;
  }

  void release(vm::Value number, bool isSigned) override {
    uint64_t residue = isSigned && bitsOf(number).back() ? t.value - 1 : 0;
    for (size_t bit = number.bits; bit-- > 0;)
      residue = t.add(t.add(residue, residue), bitsOf(number)[bit]);
    expect(released < plan.released.size(), "the circuit releases too many numbers");
    uint32_t value = plan.released[released++];
    values[1].numbers[value] = randomShare();
    values[0].numbers[value] = t.subtract(residue, values[1].numbers[value]);
  }

  /// The low bits of the representative nearest to 0, and then its sign.
  void takeShare(uint32_t party, vm::Value result) override {
    auto &own = shares[int32_t(party) == plan.server];
    if (own.empty())
      playRound();
    auto [share, bits] = own.front();
    own.pop_front();
    expect(result.bits == bits + 1, "a share has another width in the circuit");
    for (uint32_t bit = 0; bit <= bits; ++bit)
      bitsOf(result)[bit] = t.centre(share) >> (bit < bits ? bit : 63) & 1;
  }

  void playRound() {
    expect(rounds < plan.rounds.size(), "the circuit takes too many shares");
    const gazelle::Round &round = plan.rounds[rounds++];
    for (; stage < round.stage; ++stage) {
      for (const he::Layer &layer : plan.homomorphic->schedule.layers)
        if (layer.stage == stage)
          evaluateLayer(*plan.homomorphic, layer, values[0], values[1], [&] { return randomShare(); });
      for (he::Values &side : values)
        side.advance(stage + 1);
    }
    for (auto [value, bits] : round.taken) {
      uint64_t mask = randomShare();
      shares[0].emplace_back(t.subtract(t.add(values[0].numbers[value], values[1].numbers[value]), mask), bits);
      shares[1].emplace_back(mask, bits);
    }
  }

  const gazelle::Plan &plan;
  const he::Modulus &t;
  std::mt19937_64 &random;
  /// The client's, and the server's.
  std::vector<he::Values> values;
  std::array<std::deque<std::pair<uint64_t, uint32_t>>, 2> shares;
  size_t released = 0, rounds = 0;
  uint32_t stage = 0;
};

} // namespace

Evaluation ofGazelle(const vm::Program &program) {
  auto plan = std::make_shared<const gazelle::Plan>(program);
  if (!plan->homomorphic)
    return ofCircuit(program);
  // The same program and inputs get the same shares, so that a fault can be shown again.
  return [plan, random = std::mt19937_64(program.payload.size())](const vm::PortValues &inputs) mutable {
    return Outcome{Halves(*plan, inputs, random).run(inputs)};
  };
}

} // namespace quatrain::clear
