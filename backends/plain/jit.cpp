#include "backends/plain/jit.h"

#include "model/error.h"
#include "model/vm/arithmetic.h"
#include "passes/native/translate.h"

#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>

using namespace llvm;

namespace quatrain {
namespace {

/// LLVM's optimiser is slower than linear in a function's size. Past this many instructions it costs more than it
/// saves.
constexpr unsigned largestOptimized = 60'000;
/// Loop trips between two looks for an interrupt.
constexpr int64_t fullTank = 1 << 14;

template <typename T> T orThrow(Expected<T> value) {
  if (!value)
    throw Unavailable("LLVM cannot compile for this machine: " + toString(value.takeError()));
  return std::move(*value);
}

void optimize(Module &module, TargetMachine &target) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder(&target);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  builder.buildPerModuleDefaultPipeline(OptimizationLevel::O2).run(module, modules);
}

struct ActiveRun : native::Run {
  const vm::Program &program;
  const vm::PortValues &inputs;
  const std::function<bool()> &isInterrupted;
  std::vector<vm::Words> outputs;
};

bool poll(native::Run *run) {
  run->fuel = fullTank;
  return static_cast<ActiveRun *>(run)->isInterrupted();
}

void readInput(native::Run *run, uint32_t index, const vm::Buffer *buffer, uint64_t *elements) {
  auto &active = *static_cast<ActiveRun *>(run);
  const vm::Port &port = active.program.inputs[index];
  const uint64_t *given = active.inputs[index]->data();
  if (port.type == buffer->type) {
    std::copy_n(given, port.count * port.type.words(), elements);
    return;
  }
  for (uint64_t i = 0; i < port.count; ++i) {
    vm::Operand element{port.type, given + i * port.type.words()};
    vm::evaluate(vm::Opcode::Move, buffer->type, elements + i * buffer->type.words(), {&element, 1});
  }
}

void writeOutput(native::Run *run, uint32_t index, const uint64_t *elements) {
  vm::Words &output = static_cast<ActiveRun *>(run)->outputs[index];
  std::copy_n(elements, output.size(), output.begin());
}

} // namespace

struct NativeProgram::Compiled {
  vm::Program program;
  native::Translation layout;
  std::unique_ptr<orc::LLJIT> jit;
  native::Entry entry = nullptr;
};

NativeProgram::NativeProgram(vm::Program program) : compiled(std::make_unique<Compiled>()) {
  if (!program.locals.empty())
    throw Refused("a program for `" + program.backend + "` cannot run as native code");
  compiled->program = std::move(program);
  [[maybe_unused]] static const bool initialized = InitializeNativeTarget() || InitializeNativeTargetAsmPrinter();

  auto context = std::make_unique<LLVMContext>();
  auto module = std::make_unique<Module>("plain", *context);
  auto host = orThrow(orc::JITTargetMachineBuilder::detectHost());
  module->setDataLayout(orThrow(host.getDefaultDataLayoutForTarget()));
  module->setTargetTriple(host.getTargetTriple());
  compiled->layout = native::translate(compiled->program, *module);
  if (module->getInstructionCount() <= largestOptimized)
    optimize(*module, *orThrow(host.createTargetMachine()));
  else
    host.setCodeGenOptLevel(CodeGenOptLevel::None);

  compiled->jit = orThrow(orc::LLJITBuilder().setJITTargetMachineBuilder(std::move(host)).create());
  cantFail(compiled->jit->addIRModule({std::move(module), std::move(context)}));
  compiled->entry = orThrow(compiled->jit->lookup(native::entryName)).toPtr<native::Entry>();
}

NativeProgram::~NativeProgram() = default;

std::optional<std::vector<vm::Words>> NativeProgram::run(const vm::PortValues &inputs,
                                                         const std::function<bool()> &isInterrupted) const {
  const vm::Program &program = compiled->program;
  vm::checkInputs(program, vm::everyone, inputs);
  vm::Words memory(compiled->layout.memoryWords);
  for (auto [offset, words] : compiled->layout.initial)
    std::copy(words->begin(), words->end(), memory.data() + offset);
  ActiveRun run{{fullTank, poll, readInput, writeOutput}, program, inputs, isInterrupted, {}};
  for (const vm::Port &port : program.outputs)
    run.outputs.emplace_back(port.count * port.type.words());

  int64_t status = compiled->entry(memory.data(), &run);
  if (status == native::interrupted)
    return std::nullopt;
  if (status != native::finished)
    throw RunFailed(uint32_t(status));
  return std::move(run.outputs);
}

std::string llvmVersion() { return LLVM_VERSION_STRING; }

} // namespace quatrain
