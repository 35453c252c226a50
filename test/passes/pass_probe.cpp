// Runs a pass that misbehaves as its argument says, the way the compiler runs any pass, and prints what comes of it.
#include "backends/backend.h"
#include "dialects/quat/quat.h"
#include "model/error.h"
#include "passes/refusal.h"

#include <mlir/Parser/Parser.h>
#include <mlir/Pass/Pass.h>

using namespace mlir;
using namespace quatrain;

namespace {

struct Misbehave : ThrowingPass<PassWrapper<Misbehave, OperationPass<ModuleOp>>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Misbehave)

  explicit Misbehave(StringRef how) : how(how) {}

  void runOrThrow() override {
    if (how == "limit")
      throw ThrownRefusal{getOperation().getLoc(), "too large", RefusalCause::Limit};
    if (how == "unavailable")
      throw Unavailable("no room");
    if (how == "bad_alloc")
      throw std::bad_alloc();
    cast<func::FuncOp>(getOperation().front()).front().getTerminator()->erase();
  }

  StringRef how;
};

} // namespace

int main(int, char **arguments) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<quat::QuatDialect>();
  ScopedDiagnosticHandler print(&context, [](Diagnostic &diagnostic) {
    constexpr std::array causes = {"unsupported", "limit", "memory"};
    std::optional<RefusalCause> cause = causeOf(diagnostic);
    llvm::outs() << (cause ? causes[int(*cause)] : "fault") << ": " << diagnostic << "\n";
  });
  auto module = parseSourceString<ModuleOp>("func.func @main() { return }", &context);
  CompileRequest request;
  std::atomic<bool> cancelled = false;
  try {
    Compilation(request, cancelled).run(*module, [&](OpPassManager &passes) {
      passes.addPass(std::make_unique<Misbehave>(arguments[1]));
    });
    llvm::outs() << "passed\n";
  } catch (const std::bad_alloc &) {
    llvm::outs() << "out of memory\n";
  } catch (...) {
    llvm::outs() << "stopped\n";
  }
}
