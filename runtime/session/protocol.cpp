#include "runtime/session/protocol.h"

#include "model/encoding.h"
#include "runtime/vm/blocks.h"

namespace quatrain {

void checkPrimitives(const Protocol &protocol, const vm::Program &program) {
  for (const vm::Function &function : program.functions)
    vm::forEachInstruction(function.body, [&](const vm::Instruction &instruction) {
      if (instruction.opcode == vm::Opcode::Primitive && !protocol.takesPrimitive(function, instruction))
        refuseMalformed("it has a primitive that its protocol does not take");
    });
}

std::map<uint32_t, uint64_t> costsBySite(const vm::Program &program) {
  if (program.payloadCosts.size() > program.sites.size())
    refuseMalformed("it has costs for places that it does not name");
  std::map<uint32_t, uint64_t> costs;
  for (uint32_t site = 0; site < program.payloadCosts.size(); ++site)
    if (program.payloadCosts[site] != 0)
      costs[site] = program.payloadCosts[site];
  return costs;
}

} // namespace quatrain
