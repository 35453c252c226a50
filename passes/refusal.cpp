#include "passes/refusal.h"

#include "model/error.h"

using namespace mlir;

namespace quatrain {
namespace {

thread_local std::exception_ptr kept;

std::string limitAttribute(StringRef name) { return "quat.limit." + name.str(); }

} // namespace

InFlightDiagnostic emitRefusal(Location location, RefusalCause cause) {
  InFlightDiagnostic diagnostic = emitError(location);
  diagnostic.getUnderlyingDiagnostic()->getMetadata().emplace_back(int64_t(cause));
  return diagnostic;
}

std::optional<RefusalCause> causeOf(Diagnostic &diagnostic) {
  if (diagnostic.getMetadata().empty())
    return std::nullopt;
  return RefusalCause(diagnostic.getMetadata().front().getAsInteger());
}

uint64_t limitOf(ModuleOp module, StringRef name) {
  auto most = module->getAttrOfType<IntegerAttr>(limitAttribute(name));
  return most ? most.getValue().getLimitedValue() : UINT64_MAX;
}

void setLimit(ModuleOp module, StringRef name, uint64_t most) {
  module->setAttr(limitAttribute(name), IntegerAttr::get(Builder(module).getIntegerType(64, false), APInt(64, most)));
}

LogicalResult catchInPass(Location location, function_ref<void()> work) {
  try {
    work();
    return success();
  } catch (const ThrownRefusal &refusal) {
    return emitRefusal(refusal.location, refusal.cause) << refusal.message;
  } catch (const Unavailable &error) {
    return emitRefusal(location, RefusalCause::Memory) << std::string(error.what());
  } catch (const Error &error) {
    return emitError(location) << std::string(error.what());
  } catch (const std::exception &error) {
    kept = std::current_exception();
    return emitError(location) << std::string(error.what());
  } catch (...) {
    kept = std::current_exception();
    return failure();
  }
}

void rethrowFromPass() {
  if (kept)
    std::rethrow_exception(std::exchange(kept, nullptr));
}

} // namespace quatrain
