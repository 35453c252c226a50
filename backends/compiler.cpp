#include "backends/backend.h"
#include "backends/bytecode.h"
#include "dialects/boolean/boolean.h"
#include "passes/quat/passes.h"
#include "runtime/core/error.h"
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

template <typename AddPasses> LogicalResult run(ModuleOp module, const std::atomic<bool> &cancelled, AddPasses add) {
  PassManager passes(module.getContext());
  // The parser has verified what comes in, and the runtime's verifier checks what goes out.
  passes.enableVerifier(false);
  passes.addInstrumentation(std::make_unique<StopWhenCancelled>(cancelled));
  add(passes);
  return passes.run(module);
}

CompileResult emit(ModuleOp lowered, const CompileRequest &request, vm::Program program) {
  if (request.stopAfterLowering) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    lowered.print(stream, OpPrintingFlags().assumeVerified());
    return text;
  }
  program.backend = request.backend;
  program.compilerVersion = request.version;
  program.interface = request.interface;
  emitBytecode(lowered, program);
  try {
    vm::verify(program);
  } catch (const Refused &refused) {
    return Refusals{refusalAt(lowered.getLoc(), Refusal::Kind::Malformed, refused.what())};
  }
  return vm::serialize(program);
}

} // namespace

vm::Site siteOf(Location location) {
  vm::Site site;
  if (auto place = location->findInstanceOf<FileLineColLoc>(); place && !place.getFilename().empty())
    site = {place.getFilename().str(), place.getLine(), place.getColumn(), ""};
  return site;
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
  context.loadDialect<boolean::BooleanDialect>();
  context.printOpOnDiagnostic(false);
  Refusals errors;
  ScopedDiagnosticHandler collect(&context, [&](Diagnostic &diagnostic) {
    errors.push_back(refusalAt(diagnostic.getLocation(), Refusal::Kind::Malformed, diagnostic.str()));
  });

  auto backends = allBackends();
  const auto *found = llvm::find_if(backends, [&](const Backend *known) { return known->name() == request.backend; });
  if (found == backends.end())
    return Refusals{refusalAt(UnknownLoc::get(&context), Refusal::Kind::Unsupported,
                              "there is no back end named `" + request.backend + "`")};
  const Backend &backend = **found;

  auto module = parseSourceString<ModuleOp>(request.mlir, &context);
  if (!module || failed(run(*module, cancelled, [](PassManager &passes) { passes.addPass(createValidate()); })))
    return errors;
  if (Refusals refusals = backend.admit(*module); !refusals.empty())
    return refusals;
  if (failed(run(*module, cancelled, [&](PassManager &passes) { backend.addPasses(passes, request.optimize); })))
    return errors;
  vm::Program program;
  if (Refusals refusals = backend.measure(*module, request.limits, program); !refusals.empty())
    return refusals;
  if (!errors.empty())
    return errors;
  return emit(*module, request, std::move(program));
}

} // namespace quatrain
