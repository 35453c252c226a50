#include "backends/backend.h"
#include "model/error.h"
#include "model/watch.h"
#include "passes/bytecode/bytecode.h"
#include "passes/primitives/passes.h"
#include "passes/quat/passes.h"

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

/// A pass or a back end has failed and reported why, or the caller has cancelled.
struct Stopped {};

/// The parser verifies what comes in, and the runtime what goes out, so only tests pay for a check after every pass.
bool verifiesPasses() {
  const char *value = std::getenv("QUATRAIN_VERIFY_PASSES");
  return value && StringRef(value) == "1";
}

/// An error with no cause is a fault of the module, or of the compiler.
Refusal refusalAt(Location location, std::optional<RefusalCause> cause, std::string message) {
  constexpr std::array kinds = {Refusal::Kind::Unsupported, Refusal::Kind::Limit, Refusal::Kind::Memory};
  vm::Site site = siteOf(location);
  return {cause ? kinds[size_t(*cause)] : Refusal::Kind::Malformed, std::move(message), site.file, site.line,
          site.column};
}

std::string compileModule(ModuleOp module, const Backend &backend, const CompileRequest &request,
                          const Compilation &compilation) {
  setLimit(module, "constraints", request.limits.constraints);
  compilation.run(module, [&](OpPassManager &passes) {
    passes.addPass(createValidate());
    passes.addPass(createExpandPrimitives({backend.claimedPrimitives()}));
  });
  if (failed(backend.admit(module)))
    throw Stopped();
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
  backend.generate(module, compilation, program);
  vm::verify(program);
  return vm::serialize(program);
}

} // namespace

void Compilation::run(ModuleOp module, function_ref<void(OpPassManager &)> addPasses) const {
  PassManager passes(module.getContext());
  passes.enableVerifier(verifiesPasses());
  passes.addInstrumentation(std::make_unique<StopWhenCancelled>(cancelled));
  addPasses(passes);
  if (succeeded(passes.run(module)))
    return;
  rethrowFromPass();
  throw Stopped();
}

void Compilation::lower(ModuleOp module, const Backend &backend) const {
  run(module, [&](OpPassManager &passes) { backend.addPasses(passes, request.optimize); });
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
    errors.push_back(refusalAt(diagnostic.getLocation(), causeOf(diagnostic), diagnostic.str()));
  });

  auto backends = allBackends();
  const auto *found = llvm::find_if(backends, [&](const Backend *known) { return known->name() == request.backend; });
  if (found == backends.end())
    return Refusals{refusalAt(UnknownLoc::get(&context), RefusalCause::Unsupported,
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
  } catch (const ThrownRefusal &refusal) {
    return Refusals{refusalAt(refusal.location, refusal.cause, refusal.message)};
  } catch (const Error &error) {
    auto cause = dynamic_cast<const Unavailable *>(&error) ? std::optional(RefusalCause::Memory) : std::nullopt;
    return Refusals{refusalAt(module->getLoc(), cause, error.what())};
  }
}

} // namespace quatrain
