#include "runtime/vm/ports.h"

#include "runtime/core/error.h"
#include "runtime/vm/arithmetic.h"

namespace quatrain::vm {

void checkInput(const Port &port, std::span<const uint64_t> words) {
  const uint32_t width = port.type.words();
  if (words.size() != port.count * width)
    throw Refused("an input has " + std::to_string(words.size()) + " words where the program takes " +
                  std::to_string(port.count * width));
  for (uint64_t index = 0; index < port.count; ++index) {
    Operand element{port.type, &words[index * width]};
    if (!isCanonical(port.type, element.words) || isLess(element, {port.type, port.least.data()}) ||
        isLess({port.type, port.greatest.data()}, element))
      throw Refused("element " + std::to_string(index) + " of an input is outside its type");
  }
}

void checkInputs(const Program &program, int32_t party, const PortValues &inputs) {
  if (inputs.size() != program.inputs.size())
    throw Refused(std::to_string(inputs.size()) + " inputs are given where the program takes " +
                  std::to_string(program.inputs.size()));
  for (size_t index = 0; index < inputs.size(); ++index) {
    const Port &port = program.inputs[index];
    if (inputs[index].has_value() != isVisible(port, party))
      throw Refused("input " + std::to_string(index) + (inputs[index] ? " belongs to another party" : " is missing"));
    if (inputs[index])
      checkInput(port, *inputs[index]);
  }
}

} // namespace quatrain::vm
