#include "runtime/he/cmux/walk.h"

#include "model/memory.h"
#include "model/watch.h"

namespace quatrain::cmux {
namespace {

using branching::Layer;
using branching::Part;
using branching::Successor;

/// So many bits are expanded, or states chosen, before it pays to wake other threads.
constexpr size_t bitsAtOnce = 64, statesAtOnce = 4;

/// Gives each step and its bit, from the last.
void forEachBit(const Arithmetic &arithmetic, std::string_view bits, const ParallelFor &parallel,
                const std::function<void(size_t step, const Rows &bit)> &take) {
  const size_t size = arithmetic.bitBytes(), length = bits.size() / size;
  std::vector<Rows> expanded(bitsAtOnce);
  for (size_t end = length; end > 0;) {
    size_t first = end - std::min(end, bitsAtOnce);
    parallel(end - first, [&](size_t at) { expanded[at] = arithmetic.expand(bits.substr((first + at) * size, size)); });
    for (; end > first; --end)
      take(end - 1, expanded[end - 1 - first]);
    Watch::report(length - end);
  }
}

template <typename Choose> void forEachState(size_t count, const ParallelFor &parallel, Choose choose) {
  parallel((count + statesAtOnce - 1) / statesAtOnce, [&](size_t task) {
    for (size_t state = task * statesAtOnce; state < std::min(count, (task + 1) * statesAtOnce); ++state)
      choose(state);
  });
}

/// Whether a successor is the last of those of its state.
bool endsState(std::span<const Successor> successors, size_t at) {
  return at + 1 == successors.size() || successors[at + 1].state != successors[at].state;
}

/// Reads the ciphertext of every successor, and keeps the one that has the secret code.
void select(Rlwe &__restrict chosen, std::span<const Successor> successors, uint32_t code,
            const Rlwe *__restrict after) {
  chosen = {};
  uint32_t mask = 0;
  for (size_t at = 0; at < successors.size(); ++at) {
    mask |= uint32_t(vm::maskIfEqual(successors[at].code, code));
    if (!endsState(successors, at))
      continue;
    const Rlwe &other = after[successors[at].state];
    for (size_t place = 0; place < degree; ++place) {
      chosen.a[place] |= other.a[place] & mask;
      chosen.b[place] |= other.b[place] & mask;
    }
    mask = 0;
  }
}

/// After the last step there are no ciphertexts, and the codes are the results.
void chooseAll(const Arithmetic &arithmetic, SecretVector<Rlwe> &before, const Layer &layer,
               std::span<const std::array<uint32_t, 2>> codes, const Rows &bit, const SecretVector<Rlwe> &after,
               const ParallelFor &parallel) {
  before.resize(layer.states.size());
  forEachState(before.size(), parallel, [&](size_t at) {
    const Layer::State &state = layer.states[at];
    std::array<Rlwe, 2> picked;
    auto successor = [&](unsigned value) -> const Rlwe & {
      if (after.empty())
        picked[value] = arithmetic.plain(codes[at][value]);
      else if (std::optional<uint32_t> fixed = layer.fixed(state.moves[value]))
        return after[*fixed];
      else
        select(picked[value], layer.of(state.moves[value]), codes[at][value], after.data());
      return picked[value];
    };
    if (layer.reads(state))
      arithmetic.choose(before[at], bit, successor(0), successor(1));
    else
      before[at] = successor(0);
  });
}

} // namespace

Rlwe walk(const Arithmetic &arithmetic, const branching::Diagram &diagram, std::string_view bits,
          const ParallelFor &parallel) {
  // Inside a symbol, and among the results, there may be more states than the width.
  size_t most = 0;
  for (size_t step = 0; step <= diagram.moves.size(); ++step)
    most = std::max(most, diagram.statesBefore(step));
  requireMemory(2 * most * sizeof(Rlwe));
  std::vector<Rlwe> after, before;
  after.reserve(most);
  before.reserve(most);
  for (uint32_t result : diagram.results)
    after.push_back(arithmetic.plain(result));
  forEachBit(arithmetic, bits, parallel, [&](size_t step, const Rows &bit) {
    before.resize(diagram.moves[step].size());
    forEachState(before.size(), parallel, [&](size_t state) {
      if (auto [ifZero, ifOne] = diagram.moves[step][state]; ifZero == ifOne)
        before[state] = after[ifZero];
      else
        arithmetic.choose(before[state], bit, after[ifZero], after[ifOne]);
    });
    std::swap(before, after);
  });
  return after[0];
}

SecretVector<Rlwe> walk(const Arithmetic &arithmetic, const branching::Plan &plan, branching::Transitions &transitions,
                        std::string_view bits, const ParallelFor &parallel) {
  size_t most = 1;
  for (const Part &part : plan.parts)
    for (const Layer &layer : part.layers)
      most = std::max(most, layer.states.size());
  requireMemory((plan.parts.size() + 1) * most * sizeof(Rlwe));
  std::vector<SecretVector<Rlwe>> after(plan.parts.size());
  SecretVector<Rlwe> before, starts;
  forEachBit(arithmetic, bits, parallel, [&](size_t step, const Rows &bit) {
    for (size_t index = 0; index < plan.parts.size(); ++index) {
      const Part &part = plan.parts[index];
      before.reserve(most);
      chooseAll(arithmetic, before, part.layers[step], transitions.codes(part, step), bit, after[index], parallel);
      std::swap(before, after[index]);
    }
  });
  for (size_t index = 0; index < plan.parts.size(); ++index)
    starts.push_back(bits.empty() ? arithmetic.plain(transitions.resultCode(plan.parts[index])) : after[index][0]);
  return starts;
}

Work::Work(const branching::Plan &plan) {
  for (const Part &part : plan.parts) {
    for (size_t step = 0; uint32_t bits : plan.layered.symbolBits)
      if (bits > 0)
        width = std::max<uint64_t>(width, part.layers[std::exchange(step, step + bits)].states.size());
    for (const Layer &layer : part.layers) {
      // For each place, how many states' successors end before it.
      std::vector<uint32_t> ends{0};
      for (size_t at = 0; at < layer.successors.size(); ++at)
        ends.push_back(ends.back() + endsState(layer.successors, at));
      for (const Layer::State &state : layer.states) {
        products += layer.reads(state);
        for (branching::Move move : state.moves)
          if (move.count > 0 && !layer.fixed(move))
            selections += ends[move.first + move.count - 1] - ends[move.first] + 1;
      }
    }
  }
}

} // namespace quatrain::cmux
