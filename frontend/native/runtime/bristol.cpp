#include "frontend/native/runtime/bindings.h"
#include "runtime/mpc/bristol/writer.h"

#include <nanobind/stl/tuple.h>

namespace quatrain::python {
namespace {

using Listed = std::vector<std::vector<std::tuple<uint32_t, uint64_t, uint32_t>>>;

bristol::Values valuesOf(const Listed &listed) {
  bristol::Values values(listed.size());
  for (size_t index = 0; index < listed.size(); ++index)
    for (auto [port, element, bits] : listed[index])
      values[index].push_back({port, element, bits});
  return values;
}

} // namespace

void bindBristol(nb::module_ &module) {
  module.def(
      "bristol_text",
      [](const ProgramHandle &program, const Listed &inputs, const Listed &outputs, bool withVerdict) {
        return withoutGil([&] {
          return bristol::write(program.executable->program, valuesOf(inputs), valuesOf(outputs), withVerdict);
        });
      },
      nb::arg("program"), nb::arg("inputs"), nb::arg("outputs"), nb::arg("with_verdict"));
}

} // namespace quatrain::python
