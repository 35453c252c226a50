#include "frontend/native/runtime/bindings.h"
#include "runtime/core/draft.h"

#include <nanobind/stl/filesystem.h>

namespace quatrain::python {
namespace {

/// Raises a failure as Python's own functions on files do.
template <typename Work> void raisingOsError(Work work) {
  try {
    nb::gil_scoped_release released;
    work();
  } catch (const std::system_error &error) {
    errno = error.code().value();
    PyErr_SetFromErrno(PyExc_OSError);
    throw nb::python_error();
  }
}

} // namespace

void bindDrafts(nb::module_ &module) {
  struct DraftHandle : std::optional<Draft> {};
  using Self = DraftHandle &;
  nb::class_<DraftHandle>(module, "Draft")
      .def("__init__", [](DraftHandle *self, const std::filesystem::path &target,
                          unsigned mode) { raisingOsError([&] { (new (self) DraftHandle)->emplace(target, mode); }); })
      .def_prop_ro("path", [](Self self) { return self.value().path(); })
      .def("sync", [](Self self) { raisingOsError([&] { self.value().sync(); }); })
      .def("link", [](Self self, bool replaces) { raisingOsError([&] { self.value().link(replaces); }); })
      .def("withdraw", [](Self self) { self.value().withdraw(); })
      .def("replace", [](Self self) { raisingOsError([&] { self.value().replace(); }); })
      .def("close", [](Self self) { self.reset(); });
}

} // namespace quatrain::python
