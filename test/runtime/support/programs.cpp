#include "test/runtime/support/programs.h"

#include "model/vm/arithmetic.h"
#include "runtime/vm/file.h"

#include <algorithm>

namespace quatrain::test {
namespace {

using vm::GateKind;

template <typename T> uint32_t append(std::vector<T> &items, T item) {
  items.push_back(std::move(item));
  return items.size() - 1;
}

vm::Kernel kernelWithInputs(uint32_t count) { return {vm::firstInputSlot + count, count, {}, {}, {}}; }

vm::Function feedAll(uint32_t port, uint64_t count) {
  vm::Function function;
  uint32_t numbers = addBuffer(function, u32, {count});
  uint32_t index = addRegister(function, u32), number = addRegister(function, u32);
  function.body = {{Opcode::Input, {}, {}, {numbers}, port},
                   loop(index, {addConstant(function, static_cast<int64_t>(count))},
                        {{Opcode::Load, {number}, {index}, {numbers}}, {Opcode::Feed, {}, {number}}})};
  return function;
}

/// From 32 known bits, the same as wires.
vm::Kernel wiringKernel() {
  vm::Kernel kernel = kernelWithInputs(32);
  for (uint32_t bit = 0; bit < 32; ++bit)
    kernel.outputs.push_back(addGate(kernel, GateKind::Mask, vm::firstInputSlot + bit, vm::oneSlot));
  return kernel;
}

vm::Kernel isEvenKernel() {
  vm::Kernel kernel = kernelWithInputs(32);
  kernel.outputs = {addGate(kernel, GateKind::Xor, vm::firstInputSlot, vm::oneSlot)};
  return kernel;
}

vm::Function sumsMain(uint64_t count) {
  vm::Function main;
  auto wires = [&](IntType type) { return addRegister(main, type, Storage::Wired); };
  uint32_t a = wires(u32), b = wires(u32), total = wires(u32), isEven = wires(u1);
  uint32_t index = addRegister(main, u32), start = addRegister(main, u32), starts = addBuffer(main, u32, {});
  uint32_t totals = addBuffer(main, u32, {}, Storage::Wired), sums = addBuffer(main, u32, {count}, Storage::Wired),
           running = addBuffer(main, u32, {count}, Storage::Wired);
  main.body = {{Opcode::Input, {}, {}, {starts}, 2},
               {Opcode::Load, {start}, {}, {starts}},
               {Opcode::Apply, {total}, {start}, {}, 1},
               loop(index, {addConstant(main, static_cast<int64_t>(count))},
                    {{Opcode::Receive, {a}, {}, {}, 0},
                     {Opcode::Receive, {b}, {}, {}, 1},
                     {.opcode = Opcode::Apply, .results = {a}, .operands = {a, b}, .costs = {{0, 31}}},
                     {.opcode = Opcode::Apply, .results = {total}, .operands = {total, a}, .costs = {{1, 31}}},
                     {Opcode::Store, {}, {a, index}, {sums}},
                     {Opcode::Store, {}, {total, index}, {running}}}),
               {Opcode::Store, {}, {total}, {totals}},
               {Opcode::Apply, {isEven}, {total}, {}, 2},
               {Opcode::Verdict, {}, {isEven}},
               {Opcode::Output, {}, {}, {totals}, 0},
               {Opcode::Output, {}, {}, {sums}, 1},
               {Opcode::Output, {}, {}, {running}, 2}};
  return main;
}

} // namespace

uint32_t addRegister(vm::Function &function, IntType type, Storage storage) {
  return append(function.registers, {type, storage, {}});
}

uint32_t addConstant(vm::Function &function, int64_t value) {
  return append(function.registers, {i64, Storage::Clear, {static_cast<uint64_t>(value)}});
}

uint32_t addBuffer(vm::Function &function, IntType type, std::vector<uint64_t> dims, Storage storage) {
  return append(function.buffers, {type, storage, std::move(dims), false, {}});
}

uint32_t addTable(vm::Function &function, IntType type, std::vector<uint64_t> dims, Words contents) {
  return append(function.buffers, {type, Storage::Clear, std::move(dims), false, std::move(contents)});
}

Instruction loop(uint32_t counter, std::vector<uint32_t> operands, std::vector<Instruction> body) {
  return {.opcode = Opcode::Loop, .results = {counter}, .operands = std::move(operands), .body = std::move(body)};
}

Instruction branch(uint32_t condition, std::vector<Instruction> body, std::vector<Instruction> otherwise) {
  return {.opcode = Opcode::If, .operands = {condition}, .body = std::move(body), .otherwise = std::move(otherwise)};
}

vm::Port inputPort(int32_t party, IntType type, uint64_t count) {
  vm::TopWord top(type);
  vm::Port port{party, type, count, Words(type.words()), Words(type.words(), UINT64_MAX)};
  port.least.back() = top.wrap(top.sign);
  port.greatest.back() = top.mask ^ top.sign;
  return port;
}

vm::Program plainProgram(std::vector<vm::Function> functions, std::vector<vm::Port> outputs) {
  vm::Program program;
  program.backend = "plain";
  program.main = functions.size() - 1;
  program.functions = std::move(functions);
  program.outputs = std::move(outputs);
  return program;
}

uint32_t addGate(vm::Kernel &kernel, GateKind kind, uint32_t left, uint32_t right) {
  kernel.gates.push_back({left, right, kernel.slotCount});
  kernel.runs.push_back({kind, 1});
  return kernel.slotCount++;
}

vm::Kernel adderKernel(uint32_t bits) {
  vm::Kernel kernel = kernelWithInputs(2 * bits);
  auto exclusiveOr = [&](uint32_t a, uint32_t b) { return addGate(kernel, GateKind::Xor, a, b); };
  for (uint32_t bit = 0, carry = vm::zeroSlot; bit < bits; ++bit) {
    uint32_t a = vm::firstInputSlot + bit, b = a + bits, left = exclusiveOr(a, carry);
    kernel.outputs.push_back(exclusiveOr(left, b));
    if (bit + 1 < bits)
      carry = exclusiveOr(carry, addGate(kernel, GateKind::And, left, exclusiveOr(b, carry)));
  }
  return kernel;
}

vm::Kernel randomKernel(std::mt19937_64 &random, uint32_t wires, uint32_t known, uint32_t runs, uint32_t outputs) {
  vm::Kernel kernel = kernelWithInputs(wires + known);
  std::vector<uint32_t> wireSlots{vm::zeroSlot, vm::oneSlot}, knownSlots{vm::zeroSlot, vm::knownOneSlot};
  for (uint32_t input = 0; input < wires + known; ++input)
    (input < wires ? wireSlots : knownSlots).push_back(vm::firstInputSlot + input);
  auto pick = [&](const std::vector<uint32_t> &slots) { return slots[random() % slots.size()]; };
  for (uint32_t run = 0; run < runs; ++run) {
    auto kind = static_cast<GateKind>(random() % 3);
    bool givesKnown = kind != GateKind::And && random() % 4 == 0;
    std::vector<uint32_t> &results = givesKnown ? knownSlots : wireSlots;
    uint32_t count = 1 + random() % (random() % 8 == 0 ? 200 : 5);
    for (uint32_t gate = 0; gate < count; ++gate)
      kernel.gates.push_back(
          {pick(kind == GateKind::Mask ? knownSlots : results), pick(results), kernel.slotCount + gate});
    kernel.runs.push_back({kind, count});
    for (uint32_t gate = 0; gate < count; ++gate)
      results.push_back(kernel.slotCount++);
  }
  for (uint32_t output = 0; output < outputs; ++output)
    kernel.outputs.push_back(pick(wireSlots));
  return kernel;
}

std::vector<bool> evaluateInTheClear(const vm::Kernel &kernel, const std::vector<bool> &inputs) {
  std::vector<bool> slots{false, true, true}, outputs;
  slots.insert(slots.end(), inputs.begin(), inputs.end());
  slots.resize(kernel.slotCount);
  auto gate = kernel.gates.begin();
  for (vm::GateRun run : kernel.runs)
    for (auto end = gate + run.count; gate != end; ++gate)
      slots[gate->out] =
          run.kind == GateKind::Xor ? slots[gate->left] != slots[gate->right] : slots[gate->left] && slots[gate->right];
  for (uint32_t slot : kernel.outputs)
    outputs.push_back(slots[slot]);
  return outputs;
}

vm::Program sumsProgram(uint64_t count) {
  vm::Program program;
  program.backend = "yao";
  program.compilerVersion = "1.0";
  program.interface = "{\"N\": " + std::to_string(count) + "}";
  program.parties = {"alice", "bob"};
  program.inputs = {inputPort(0, u32, count), inputPort(1, u32, count), inputPort(vm::everyone, u32, 1)};
  program.outputs = {{vm::everyone, u32, 1}, {0, u32, count}, {1, u32, count}};
  program.functions = {feedAll(0, count), feedAll(1, count), sumsMain(count)};
  program.kernels = {adderKernel(32), wiringKernel(), isEvenKernel()};
  program.main = 2;
  program.locals = {0, 1};
  program.estimatedGates = 62 * count;
  program.sites = {{"sums.quat", 3, 5, ""}, {"sums.quat", 4, 5, ""}};
  return program;
}

vm::PortValues sumsInputs(uint64_t count, uint64_t seed, bool fails) {
  std::mt19937 random(seed);
  vm::PortValues inputs{Words(count), Words(count), Words{0}};
  std::ranges::generate(*inputs[0], std::ref(random));
  std::ranges::generate(*inputs[1], std::ref(random));
  inputs[2] = Words{1000 + ((*sumsOutputs(inputs)[0])[0] + fails) % 2};
  return inputs;
}

vm::PortValues sumsOutputs(const vm::PortValues &inputs) {
  Words sums, running;
  uint32_t total = (*inputs[2])[0];
  for (size_t index = 0; index < inputs[0]->size(); ++index) {
    sums.push_back(static_cast<uint32_t>((*inputs[0])[index] + (*inputs[1])[index]));
    running.push_back(total += sums.back());
  }
  return {Words{total}, sums, running};
}

vm::PortValues seenBy(int32_t party, const std::vector<vm::Port> &ports, vm::PortValues values) {
  for (size_t port = 0; port < ports.size(); ++port)
    if (ports[port].party == 1 - party)
      values[port].reset();
  return values;
}

std::shared_ptr<const Executable> build(const vm::Program &program) {
  return std::make_shared<const Executable>(vm::serialize(program));
}

vm::PortValues runOnce(const vm::Program &program, const vm::PortValues &inputs) {
  std::shared_ptr<const Executable> executable = build(program);
  return executable->protocol.runLocally(executable)->run(inputs);
}

} // namespace quatrain::test
