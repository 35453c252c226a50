// quatrain._compiler, which _compiler.pyi describes.
#include "backends/compiler.h"
#include "backends/plain/jit.h"
#include "model/error.h"
#include "runtime/vm/file.h"

#include <llvm/Support/ErrorHandling.h>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <future>
#include <pthread.h>
#include <sys/resource.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace nb = nanobind;
using namespace quatrain;

namespace {

using namespace std::chrono_literals;
using LimitValues = std::map<std::string, nb::int_>;

constexpr auto signalInterval = 50ms;

/// MLIR and LLVM recurse once for each `else if` of a chain. Only the pages that they touch are ever committed, but a
/// cap on the process counts them all.
size_t compilerStackBytes() {
  rlim_t bytes = 1U << 30;
  for (auto resource : {RLIMIT_AS, RLIMIT_DATA})
    if (rlimit cap; getrlimit(resource, &cap) == 0)
      bytes = std::min(bytes, cap.rlim_cur / 16);
  return bytes;
}

/// `llvm::thread` would abort where this throws.
template <typename Task> pthread_t startDeep(Task &task) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, compilerStackBytes());
  pthread_t thread{};
  auto start = [](void *given) -> void * {
    (*static_cast<Task *>(given))();
    return nullptr;
  };
  int failure = pthread_create(&thread, &attributes, start, &task);
  pthread_attr_destroy(&attributes);
  if (failure)
    throw std::bad_alloc();
  return thread;
}

/// Python runs signal handlers only when asked. If one raises, its exception is left pending.
bool hasRaised() {
  nb::gil_scoped_acquire acquire;
  return PyErr_CheckSignals() != 0;
}

/// Runs `work(cancelled)` on a deep stack, without the GIL. Ctrl-C sets `cancelled` and waits for the work to notice.
template <typename Work> auto runDeep(Work work) {
  std::atomic<bool> cancelled = false;
  std::packaged_task task([&] { return work(cancelled); });
  auto result = task.get_future();
  {
    nb::gil_scoped_release release;
    pthread_t worker = startDeep(task);
    while (!cancelled && result.wait_for(signalInterval) == std::future_status::timeout)
      cancelled = hasRaised();
    pthread_join(worker, nullptr);
#ifdef __GLIBC__
    // A trace frees gigabytes in small pieces, which the allocator would keep from the prover.
    malloc_trim(0);
#endif
  }
  if (cancelled)
    throw nb::python_error();
  return result.get();
}

nb::object compileTo(CompileRequest request, const LimitValues &limits) {
  for (auto [name, limit] :
       {std::pair("gates", &request.limits.gates), std::pair("constraints", &request.limits.constraints)})
    if (auto given = limits.find(name); given != limits.end() && !nb::try_cast(given->second, *limit))
      *limit = UINT64_MAX;
  CompileResult result = runDeep([&](const std::atomic<bool> &cancelled) { return compile(request, cancelled); });
  if (auto *refusals = std::get_if<Refusals>(&result))
    return nb::cast(std::move(*refusals));
  const auto &output = std::get<std::string>(result);
  return request.stopAfterLowering ? nb::cast(output) : nb::bytes(output.data(), output.size());
}

using Column = nb::ndarray<nb::ro, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

nb::object runNative(const NativeProgram &program, const std::vector<std::variant<nb::bytes, Column>> &given) {
  std::vector<std::string_view> inputs;
  inputs.reserve(given.size());
  for (const auto &port : given) {
    if (const Column *column = std::get_if<Column>(&port))
      inputs.emplace_back(static_cast<const char *>(column->data()), column->nbytes());
    else
      inputs.emplace_back(std::get<nb::bytes>(port).c_str(), std::get<nb::bytes>(port).size());
  }
  auto nextLook = std::chrono::steady_clock::now() + signalInterval;
  auto isInterrupted = [&] {
    auto now = std::chrono::steady_clock::now();
    return now >= nextLook && (nextLook = now + signalInterval, hasRaised());
  };
  std::optional<std::vector<std::string>> outputs;
  try {
    nb::gil_scoped_release release;
    outputs = program.run(inputs, isInterrupted);
  } catch (const RunFailed &failure) {
    return nb::int_(*failure.site);
  }
  if (!outputs)
    throw nb::python_error();
  nb::list ports;
  for (const std::string &elements : *outputs)
    ports.append(nb::bytes(elements.data(), elements.size()));
  return ports;
}

const char *kindName(const Refusal &refusal) {
  switch (refusal.kind) {
  case Refusal::Kind::Unsupported: return "unsupported";
  case Refusal::Kind::Limit: return "limit";
  case Refusal::Kind::Memory: return "memory";
  default: return "malformed";
  }
}

} // namespace

NB_MODULE(_compiler, module) {
  using namespace nb::literals;

  // LLVM cannot be unwound, and aborts as this does. The command tells the cause by `errno`.
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) {
    std::fputs("LLVM is out of memory\n", stderr);
    errno = ENOMEM;
    std::abort();
  });

  nb::class_<Refusal>(module, "Refusal")
      .def_prop_ro("kind", kindName)
      .def_ro("message", &Refusal::message)
      .def_ro("file", &Refusal::file)
      .def_ro("line", &Refusal::line)
      .def_ro("column", &Refusal::column);

  module.def("backends", backendNames);
  module.def("llvm_version", llvmVersion);
  module.def(
      "compile",
      [](std::string mlir, std::string backend, std::string interface, std::string version, bool optimize,
         const LimitValues &limits) {
        return compileTo({std::move(mlir), std::move(backend), std::move(interface), std::move(version), optimize, {}},
                         limits);
      },
      "mlir"_a, "backend"_a, "interface"_a, "version"_a, "optimize"_a, "limits"_a);
  module.def(
      "lower",
      [](std::string mlir, std::string backend, bool optimize, const LimitValues &limits) {
        return compileTo({std::move(mlir), std::move(backend), "", "", optimize, {}, true}, limits);
      },
      "mlir"_a, "backend"_a, "optimize"_a, "limits"_a);

  nb::class_<NativeProgram>(module, "NativeProgram")
      .def(nb::new_([](const nb::bytes &file) {
             std::string_view bytes(file.c_str(), file.size());
             return runDeep([&](const auto &) { return std::make_unique<NativeProgram>(vm::load(bytes)); }).release();
           }),
           "file"_a)
      .def("run", runNative, "inputs"_a);
}
