#include "runtime/mpc/bristol/writer.h"

#include "model/error.h"
#include "runtime/crypto/garbling/circuit.h"
#include "runtime/vm/machine.h"
#include "runtime/vm/tally.h"

namespace quatrain::bristol {
namespace {

/// About 800 MB of text.
constexpr uint64_t mostGates = 1 << 25;

/// A wire, its complement, or a constant.
struct alignas(16) Literal {
  /// The wire's number plus 1, or 0 for the constant 0.
  uint32_t wire = 0;
  bool isFlipped = false;
};

uint64_t bitsOf(const std::vector<Scalar> &value) {
  uint64_t bits = 0;
  for (const Scalar &scalar : value)
    bits += scalar.bits;
  return bits;
}

/// The input wire behind each bit that is fed. Run r of the local function gets bit r of each wire's number.
std::vector<Literal> traceFeeding(const vm::Program &program, const Values &inputs, uint32_t wireCount) {
  vm::Machine machine(program, program.locals[0]);
  std::vector<Literal> sources;
  for (int run = 0; run == 0 || wireCount >> run != 0; ++run) {
    std::vector<std::vector<uint8_t>> bits;
    for (const vm::Port &port : program.inputs)
      bits.emplace_back(port.count * port.type.bits);
    uint32_t wire = 0;
    for (const std::vector<Scalar> &value : inputs)
      for (const Scalar &scalar : value)
        for (uint32_t bit = 0; bit < scalar.bits; ++bit)
          bits.at(scalar.port).at(scalar.element * scalar.bits + bit) = ++wire >> run & 1;

    vm::PortValues values, outputs(program.outputs.size());
    for (const vm::Port &port : program.inputs) {
      vm::Words words(port.count * port.type.words());
      vm::packBits(bits[values.size()], port.type, words);
      values.emplace_back(std::move(words));
    }
    vm::FedBits fed;
    machine.run({values, outputs, &fed});
    sources.resize(fed.size());
    for (size_t index = 0; index < sources.size(); ++index)
      sources[index].wire |= uint32_t{fed[index]} << run;
  }
  return sources;
}

class Unroller final : public vm::Domain {
public:
  Unroller(const vm::Program &program, std::vector<Literal> fed, uint32_t inputWires)
      : outputs(program.outputs.size()), wireCount(inputWires), program(program), fed(std::move(fed)),
        slots(garbling::mostSlots(program.kernels)) {
    slots[vm::oneSlot].isFlipped = slots[vm::knownOneSlot].isFlipped = true;
  }

  /// Gives the next wires these values. The format wants the outputs last.
  void finishWith(const std::vector<Literal> &results) {
    if (results.empty())
      return;
    // Every reader knows XOR and INV, so EQ is only for a circuit with no wire to make a 0 from.
    Literal zero = wireCount > 0 ? gate("XOR", {1}, {1}) : gate("EQ", {1});
    for (Literal result : results) {
      Literal source{result.wire > 0 ? result.wire : zero.wire};
      result.isFlipped ? gate("INV", source) : gate("XOR", source, zero);
    }
  }

  std::vector<std::vector<Literal>> outputs;
  Literal verdictWire{0, true};
  std::string text;
  uint32_t wireCount;

private:
  Literal gate(const char *name, Literal left, Literal right = {}) {
    text += right.wire > 0 ? "2 1 " : "1 1 ";
    for (uint32_t wire : {left.wire, right.wire, ++wireCount})
      if (wire > 0)
        (text += std::to_string(wire - 1)) += ' ';
    (text += name) += '\n';
    return {wireCount};
  }

  Literal makeXor(Literal a, Literal b) {
    uint32_t wire = a.wire == 0 || b.wire == 0 || a.wire == b.wire ? a.wire ^ b.wire : gate("XOR", a, b).wire;
    return {wire, a.isFlipped != b.isFlipped};
  }

  Literal makeAnd(Literal a, Literal b) {
    if (b.wire == 0)
      std::swap(a, b);
    if (a.wire == 0)
      return a.isFlipped ? b : Literal{};
    for (Literal *operand : {&a, &b})
      if (operand->isFlipped)
        *operand = gate("INV", *operand);
    return gate("AND", a, b);
  }

  void receive(uint32_t, vm::Value result) override {
    for (Literal &cell : std::span(static_cast<Literal *>(result.data), result.bits))
      cell = fed.at(received++);
  }

  void apply(uint32_t index, std::span<const vm::Value> operands, std::span<const vm::Value> results) override {
    const vm::Kernel &kernel = program.kernels[index];
    Literal *slot = &slots[vm::firstInputSlot - 1];
    for (vm::Value operand : operands)
      for (uint32_t bit = 0; bit < operand.bits; ++bit)
        *++slot = operand.storage == vm::Storage::Wired
                      ? static_cast<const Literal *>(operand.data)[bit]
                      : Literal{0, vm::bitAt(static_cast<const uint64_t *>(operand.data), bit)};
    const vm::Gate *next = kernel.gates.data();
    for (auto [kind, count] : kernel.runs)
      for (const vm::Gate *end = next + count; next != end; ++next)
        slots[next->out] = kind == vm::GateKind::Xor ? makeXor(slots[next->left], slots[next->right])
                                                     : makeAnd(slots[next->left], slots[next->right]);
    const uint32_t *source = kernel.outputs.data();
    for (vm::Value result : results)
      for (Literal &cell : std::span(static_cast<Literal *>(result.data), result.bits))
        cell = slots[*source++];
  }

  void output(uint32_t port, const void *cells) override {
    const auto *first = static_cast<const Literal *>(cells);
    outputs[port].assign(first, first + program.outputs[port].count * program.outputs[port].type.bits);
  }
  void verdict(const void *cell) override { verdictWire = *static_cast<const Literal *>(cell); }

  const vm::Program &program;
  std::vector<Literal> fed;
  size_t received = 0;
  std::vector<Literal> slots;
};

void requireFits(const vm::Program &program, uint64_t portBits) {
  auto gates = static_cast<double>(portBits);
  for (auto [function, instruction, times] : vm::tally(program))
    if (instruction->opcode == vm::Opcode::Apply)
      gates += static_cast<double>(times) * static_cast<double>(program.kernels[instruction->index].gates.size());
  if (gates > mostGates)
    throw Refused("the circuit has more than " + std::to_string(mostGates) +
                  " gates, too many for Bristol Fashion, which has no loops");
}

std::string widthsLine(const std::vector<uint64_t> &widths) {
  std::string line = std::to_string(widths.size());
  for (uint64_t width : widths)
    line += " " + std::to_string(width);
  return line + "\n";
}

} // namespace

std::string write(const vm::Program &program, const Values &inputs, const Values &outputs, bool withVerdict) {
  std::vector<uint64_t> inputWidths, outputWidths;
  uint64_t inputWires = 0, outputWires = 0;
  for (const std::vector<Scalar> &value : inputs)
    inputWires += inputWidths.emplace_back(bitsOf(value));
  for (const std::vector<Scalar> &value : outputs)
    outputWires += outputWidths.emplace_back(bitsOf(value));
  requireFits(program, inputWires + outputWires);

  Unroller circuit(program, traceFeeding(program, inputs, inputWires), inputWires);
  vm::PortValues none(program.inputs.size()), unused(program.outputs.size());
  vm::Machine(program, program.main, sizeof(Literal)).run({none, unused, nullptr, &circuit});

  std::vector<Literal> results;
  for (const std::vector<Scalar> &value : outputs)
    for (auto [port, element, bits] : value)
      for (uint32_t bit = 0; bit < bits; ++bit) {
        // A port is only as wide as its values are, and goes on with its sign.
        vm::IntType type = program.outputs.at(port).type;
        Literal wire = circuit.outputs[port].at(element * type.bits + std::min(bit, type.bits - 1));
        results.push_back(bit < type.bits || type.isSigned ? wire : Literal{});
      }
  if (withVerdict) {
    results.push_back(circuit.verdictWire);
    outputWidths.push_back(1);
  }
  circuit.finishWith(results);
  return std::to_string(circuit.wireCount - inputWires) + " " + std::to_string(circuit.wireCount) + "\n" +
         widthsLine(inputWidths) + widthsLine(outputWidths) + "\n" + circuit.text;
}

} // namespace quatrain::bristol
