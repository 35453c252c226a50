// Z3 has given one circuit for each affine class. The rest of a class differs by XORs, and is reached from there.
#include "passes/boolean/least_ands.h"

#include <functional>
#include <vector>

namespace quatrain::boolean {
namespace {

constexpr SmallCircuit representatives[] = {
#include "passes/boolean/least_and_forms.inc"
};

TruthTable tableOf(const SmallCircuit &circuit) {
  return circuit.apply<TruthTable>({0xffff, inputTables[0], inputTables[1], inputTables[2], inputTables[3]},
                                   std::bit_xor<TruthTable>(), std::bit_and<TruthTable>());
}

/// With `change` made to every sum.
template <typename Change> SmallCircuit changed(SmallCircuit circuit, Change change) {
  for (uint8_t &terms : circuit.operands)
    terms = change(terms);
  circuit.output = change(circuit.output);
  return circuit;
}

std::vector<SmallCircuit> deriveAll() {
  std::vector<SmallCircuit> circuits(1 << 16), queue;
  std::vector<bool> isFound(circuits.size());
  auto add = [&](const SmallCircuit &circuit) {
    if (TruthTable table = tableOf(circuit); !isFound[table]) {
      isFound[table] = true;
      queue.push_back(circuits[table] = circuit);
    }
  };
  for (const SmallCircuit &circuit : representatives)
    add(circuit);
  // The five moves of scripts/least_and_forms.py. Breadth first, so that few are made.
  for (size_t next = 0; next < queue.size(); ++next) {
    SmallCircuit circuit = queue[next];
    add(changed(circuit, [](uint8_t terms) { return (terms & 0xe1) | (terms << 1 & 0x1c) | (terms >> 3 & 0x02); }));
    add(changed(circuit, [](uint8_t terms) { return terms ^ (terms >> 1 & 0x01); }));
    add(changed(circuit, [](uint8_t terms) { return terms ^ (terms << 1 & 0x04); }));
    for (uint8_t term : {0x01, 0x02})
      add({circuit.andCount, circuit.operands, uint8_t(circuit.output ^ term)});
  }
  return circuits;
}

} // namespace

const SmallCircuit &leastAndCircuit(TruthTable function) {
  static const std::vector<SmallCircuit> circuits = deriveAll();
  return circuits[function];
}

} // namespace quatrain::boolean
