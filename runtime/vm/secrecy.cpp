#include "runtime/vm/secrecy.h"

#include "model/encoding.h"
#include "runtime/vm/blocks.h"
#include "runtime/vm/flat_code.h"
#include "runtime/vm/tally.h"

#include <algorithm>

namespace quatrain::vm {
namespace {

/// A graph of registers and buffers, in which an edge leads from a value to one that is computed from it.
class Flows {
public:
  Flows(const Program &program, uint32_t entry) : firstNodes(program.functions.size()), program(program) {
    std::vector<bool> reached = reachableFunctions(program, entry);
    for (function = 0; function <= entry; ++function) {
      if (!reached[function])
        continue;
      const Function &added = program.functions[function];
      firstNodes[function] = lastEdges.size();
      lastEdges.resize(lastEdges.size() + added.registers.size() + added.buffers.size(), noEdge);
      forEachInstruction(added.body, [&](const Instruction &instruction) { addInstruction(instruction); });
    }
  }

  std::vector<bool> secrets() {
    std::vector<bool> found(lastEdges.size());
    while (!pending.empty()) {
      size_t node = pending.back();
      pending.pop_back();
      if (found[node])
        continue;
      found[node] = true;
      for (size_t edge = lastEdges[node]; edge != noEdge; edge = edges[edge].previous)
        pending.push_back(edges[edge].target);
    }
    if (std::ranges::any_of(mustBePublic, [&](size_t node) { return found[node]; }))
      refuseMalformed("a private input decides how long a party's local work takes");
    return found;
  }

  std::vector<size_t> firstNodes;

private:
  static constexpr size_t noEdge = SIZE_MAX;
  struct Edge {
    size_t target, previous;
  };

  size_t reg(uint32_t owner, uint32_t index) const { return firstNodes[owner] + index; }
  size_t buffer(uint32_t owner, uint32_t index) const {
    return firstNodes[owner] + program.functions[owner].registers.size() + index;
  }
  void connect(size_t from, size_t to) { edges.push_back({to, std::exchange(lastEdges[from], edges.size())}); }

  void addInstruction(const Instruction &instruction) {
    const Opcode opcode = instruction.opcode;
    if (opcode == Opcode::Call)
      return addCall(instruction);
    if (opcode == Opcode::Input && program.inputs[instruction.index].party != everyone)
      pending.push_back(buffer(function, instruction.buffers[0]));
    if (opcode == Opcode::Load)
      connect(buffer(function, instruction.buffers[0]), reg(function, instruction.results[0]));
    for (uint32_t operand : instruction.operands) {
      size_t source = reg(function, operand);
      if (opcode == Opcode::If || opcode == Opcode::Loop || opcode == Opcode::Invert)
        mustBePublic.push_back(source);
      if (opcode == Opcode::Store)
        connect(source, buffer(function, instruction.buffers[0]));
      for (uint32_t result : instruction.results)
        connect(source, reg(function, result));
    }
  }

  void addCall(const Instruction &call) {
    const Function &callee = program.functions[call.index];
    for (size_t index = 0; index < call.operands.size(); ++index)
      connect(reg(function, call.operands[index]), reg(call.index, callee.parameters[index]));
    for (size_t index = 0; index < call.results.size(); ++index)
      connect(reg(call.index, callee.results[index]), reg(function, call.results[index]));
    auto argument = call.buffers.begin();
    for (uint32_t index = 0; index < callee.buffers.size(); ++index) {
      if (!callee.buffers[index].isParameter)
        continue;
      size_t given = buffer(function, *argument++), parameter = buffer(call.index, index);
      connect(given, parameter);
      connect(parameter, given);
    }
  }

  const Program &program;
  uint32_t function = 0;
  std::vector<size_t> lastEdges, pending, mustBePublic;
  std::vector<Edge> edges;
};

std::span<const uint32_t> indicesOf(const Instruction &access) {
  return std::span(access.operands).subspan(access.opcode == Opcode::Store);
}

} // namespace

Secrecy::Secrecy(const Program &program, uint32_t entry) : functions(program.functions.data()) {
  if (std::ranges::find(program.locals, entry) == program.locals.end())
    return;
  Flows flows(program, entry);
  secrets = flows.secrets();
  firstNodes = std::move(flows.firstNodes);
}

bool Secrecy::isScan(const Function &function, const Instruction &instruction) const {
  return (instruction.opcode == Opcode::Load || instruction.opcode == Opcode::Store) &&
         std::ranges::any_of(indicesOf(instruction), [&](uint32_t index) { return isSecret(function, index); });
}

uint64_t Secrecy::reachOf(const Function &function, const Instruction &access, size_t axis) const {
  uint32_t index = indicesOf(access)[axis];
  if (!isSecret(function, index))
    return 1;
  IntType type = function.registers[index].type;
  return std::min(function.buffers[access.buffers[0]].dims[axis],
                  uint64_t{1} << std::min(type.bits - type.isSigned, 63U));
}

uint64_t scannedWords(const Program &program) {
  uint64_t total = 0;
  for (uint32_t local : program.locals) {
    const Secrecy secrecy(program, local);
    auto isScan = [&](const Function &function, const Instruction &instruction) {
      return secrecy.isScan(function, instruction);
    };
    for (auto [function, access, times] : tally(program, local, isScan)) {
      const Buffer &buffer = function->buffers[access->buffers[0]];
      uint64_t words = times * buffer.type.words();
      for (size_t axis = 0; axis < buffer.dims.size(); ++axis)
        words *= secrecy.reachOf(*function, *access, axis);
      total += words;
    }
  }
  return total;
}

} // namespace quatrain::vm
