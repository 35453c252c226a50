#include "backends/backend.h"
#include "model/error.h"
#include "model/watch.h"
#include "passes/bytecode/bytecode.h"
#include "passes/quat/passes.h"
#include "passes/refusal.h"
#include "runtime/vm/file.h"
#include "runtime/vm/verifier.h"

#include <mlir/Parser/Parser.h>

using namespace mlir;

namespace quatrain {
namespace {

class StopWhenCancelled : public PassInstrumentation {
public:
  explicit StopWhenCancelled(const std::atomic<bool> &cancelled) : cancelled(cancelled) {}

  void runBeforePass(Pass *pass, Operation *) override {
    if (cancelled)
      signalPassFailure(pass);
  }

private:
  const std::atomic<bool> &cancelled;
};

/// A pass has failed and reported why, or the caller has cancelled.
struct Stopped {};

CompileResult compileModule(ModuleOp module, const Backend &backend, const CompileRequest &request,
                            const Compilation &compilation) {
  compilation.run(module, [](OpPassManager &passes) { passes.addPass(createValidate()); });
  if (Refusals refusals = backend.admit(module); !refusals.empty())
    return refusals;
  if (request.stopAfterLowering) {
    compilation.lower(module, backend);
    std::string text;
    llvm::raw_string_ostream stream(text);
    module.print(stream, OpPrintingFlags().assumeVerified());
    return text;
  }
  vm::Program program;
  program.backend = request.backend;
  program.compilerVersion = request.version;
  program.interface = request.interface;
  if (Refusals refusals = backend.generate(module, compilation, program); !refusals.empty())
    return refusals;
  vm::verify(program);
  return vm::serialize(program);
}

} // namespace

void Compilation::run(ModuleOp module, function_ref<void(OpPassManager &)> addPasses) const {
  PassManager passes(module.getContext());
  // The parser has verified what comes in, and the runtime's verifier checks what goes out.
  passes.enableVerifier(false);
  passes.addInstrumentation(std::make_unique<StopWhenCancelled>(cancelled));
  addPasses(passes);
  if (failed(passes.run(module)))
    throw Stopped();
}

void Compilation::lower(ModuleOp module, const Backend &backend) const {
  run(module, [&](OpPassManager &passes) { backend.addPasses(passes, request.optimize); });
}

Refusal refusalAt(Location location, Refusal::Kind kind, std::string message) {
  vm::Site site = siteOf(location);
  return {kind, std::move(message), site.file, site.line, site.column};
}

std::vector<std::string> backendNames() {
  std::vector<std::string> names;
  for (const Backend *backend : allBackends())
    names.push_back(backend->name().str());
  return names;
}

CompileResult compile(const CompileRequest &request, const std::atomic<bool> &cancelled) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<quat::QuatDialect>();
  context.printOpOnDiagnostic(false);
  Refusals errors;
  ScopedDiagnosticHandler collect(&context, [&](Diagnostic &diagnostic) {
    auto kind = isRefusal(diagnostic) ? Refusal::Kind::Unsupported : Refusal::Kind::Malformed;
    errors.push_back(refusalAt(diagnostic.getLocation(), kind, diagnostic.str()));
  });

  auto backends = allBackends();
  const auto *found = llvm::find_if(backends, [&](const Backend *known) { return known->name() == request.backend; });
  if (found == backends.end())
    return Refusals{refusalAt(UnknownLoc::get(&context), Refusal::Kind::Unsupported,
                              "there is no back end named `" + request.backend + "`")};
  const Backend &backend = **found;

  auto module = parseSourceString<ModuleOp>(request.mlir, &context);
  if (!module)
    return errors;
  Watch stopWhenCancelled([&](uint64_t) {
    if (cancelled)
      throw Stopped();
  });
  try {
    return compileModule(*module, backend, request, Compilation(request, cancelled));
  } catch (const Stopped &) {
    return errors;
  } catch (const Error &error) {
    auto kind = dynamic_cast<const Unavailable *>(&error) ? Refusal::Kind::Memory : Refusal::Kind::Malformed;
    return Refusals{refusalAt(module->getLoc(), kind, error.what())};
  }
}

} // namespace quatrain
