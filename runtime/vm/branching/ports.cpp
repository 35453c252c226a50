#include "runtime/vm/branching/ports.h"

#include "model/vm/arithmetic.h"
#include "runtime/vm/bits.h"

namespace quatrain::branching {

SecretVector<uint8_t> fedBits(const LayeredProgram &layered, const vm::Program &program, const vm::PortValues &inputs) {
  SecretVector<uint8_t> bits;
  for (const Step &step : layered.steps) {
    const Rule &rule = layered.rules[step.firstRule];
    const vm::Port &port = program.inputs[rule.x];
    const vm::Operand operands[] = {{port.type, &inputs[rule.x].value()[rule.y / bitsPerElement * port.type.words()]},
                                    {port.type, port.least.data()}};
    SecretVector<uint64_t> offset(port.type.words());
    vm::evaluate(vm::Opcode::Sub, {port.type.bits, false}, offset.data(), operands);
    bits.push_back(vm::bitAt(offset.data(), rule.y % bitsPerElement));
  }
  return bits;
}

vm::PortValues outputsOf(const vm::Program &program, uint32_t result) {
  vm::PortValues outputs = vm::blankOutputs(program, vm::everyone);
  for (size_t port = 0; port < outputs.size(); ++port)
    for (vm::IntType type = program.outputs[port].type; uint64_t &word : *outputs[port]) {
      word = vm::TopWord(type).wrap(result);
      result >>= type.bits;
    }
  return outputs;
}

} // namespace quatrain::branching
