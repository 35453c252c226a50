#include "backends/plain/jit.h"

#include "model/error.h"
#include "model/vm/arithmetic.h"
#include "passes/native/translate.h"
#include "runtime/vm/narrow.h"

#include <cstring>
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
constexpr uint64_t elementsAtOnce = 1 << 12;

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
  std::span<const std::string_view> inputs;
  const std::function<bool()> &isInterrupted;
  std::vector<std::string> outputs;
};

bool poll(native::Run *run) {
  run->fuel = fullTank;
  return static_cast<ActiveRun *>(run)->isInterrupted();
}

/// Calls `visit` with the index of an input's element and the words from there on, a few at a time.
template <typename Visit> void inPieces(const vm::Port &port, std::string_view bytes, Visit visit) {
  const size_t width = port.type.words(), size = port.count ? bytes.size() / port.count : width * sizeof(uint64_t);
  bool isNarrow = width == 1 && (size == 1 || size == 2 || size == 4);
  if (size * port.count != bytes.size() || !(isNarrow || size == width * sizeof(uint64_t)))
    throw Refused("an input is not of the size that the program takes");
  vm::Words words;
  for (uint64_t first = 0; first < port.count; first += elementsAtOnce) {
    words.resize(std::min(elementsAtOnce, port.count - first) * width);
    vm::widen(bytes.data() + first * size, size, port.type.isSigned, words);
    visit(first, words);
  }
}

void checkInputs(const vm::Program &program, std::span<const std::string_view> inputs) {
  if (inputs.size() != program.inputs.size())
    throw Refused(std::to_string(inputs.size()) + " inputs are given where the program takes " +
                  std::to_string(program.inputs.size()));
  for (size_t index = 0; index < inputs.size(); ++index) {
    vm::Port piece = program.inputs[index];
    // Nobody times a run in the clear, so the check that takes constant time is left for wide or doubtful elements.
    auto isOutside = [least = piece.least[0], span = piece.greatest[0] - piece.least[0]](uint64_t word) {
      return word - least > span;
    };
    inPieces(program.inputs[index], inputs[index], [&](uint64_t, const vm::Words &words) {
      piece.count = words.size() / piece.type.words();
      if (piece.type.words() > 1 || std::ranges::any_of(words, isOutside))
        vm::checkInput(piece, words);
    });
  }
}

/// Lays numbers out as the elements of a buffer.
void pack(vm::IntType type, const vm::Words &words, char *elements) {
  const size_t size = native::elementBytes(type) / type.words();
  auto write = [&](auto low) {
    for (uint64_t word : words) {
      low = decltype(low)(word);
      std::memcpy(elements, &low, sizeof low);
      elements += sizeof low;
    }
  };
  size == 1 ? write(uint8_t()) : size == 2 ? write(uint16_t()) : size == 4 ? write(uint32_t()) : write(uint64_t());
}

void readInput(native::Run *run, uint32_t index, const vm::Buffer *buffer, char *elements) {
  auto &active = *static_cast<ActiveRun *>(run);
  const vm::Port &port = active.program.inputs[index];
  vm::Words moved;
  inPieces(port, active.inputs[index], [&](uint64_t first, const vm::Words &words) {
    if (port.type != buffer->type) {
      size_t count = words.size() / port.type.words();
      moved.resize(count * buffer->type.words());
      for (size_t at = 0; at < count; ++at) {
        vm::Operand element{port.type, &words[at * port.type.words()]};
        vm::evaluate(vm::Opcode::Move, buffer->type, &moved[at * buffer->type.words()], {&element, 1});
      }
    }
    pack(buffer->type, port.type == buffer->type ? words : moved,
         elements + first * native::elementBytes(buffer->type));
  });
}

void writeOutput(native::Run *run, uint32_t index, const char *elements) {
  std::string &output = static_cast<ActiveRun *>(run)->outputs[index];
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

std::optional<std::vector<std::string>> NativeProgram::run(std::span<const std::string_view> inputs,
                                                           const std::function<bool()> &isInterrupted) const {
  const vm::Program &program = compiled->program;
  checkInputs(program, inputs);
  vm::Words memory(compiled->layout.memoryWords);
  for (auto [firstWord, type, words] : compiled->layout.initial)
    pack(type, *words, reinterpret_cast<char *>(memory.data() + firstWord));
  ActiveRun run{{fullTank, poll, readInput, writeOutput}, program, inputs, isInterrupted, {}};
  for (const vm::Port &port : program.outputs)
    run.outputs.emplace_back(port.count * native::elementBytes(port.type), '\0');

  int64_t status = compiled->entry(memory.data(), &run);
  if (status == native::interrupted)
    return std::nullopt;
  if (status != native::finished)
    throw RunFailed(uint32_t(status));
  return std::move(run.outputs);
}

std::string llvmVersion() { return LLVM_VERSION_STRING; }

} // namespace quatrain
