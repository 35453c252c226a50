#include "frontend/native/runtime/bindings.h"
#include "runtime/obfuscation/ggh15/ggh15.h"

namespace quatrain::python {
namespace {

using namespace nb::literals;

/// A path need not be UTF-8, so it comes as bytes.
std::filesystem::path pathOf(const nb::bytes &name) { return std::string(name.c_str(), name.size()); }

} // namespace

void bindObfuscation(nb::module_ &module) {
  module.def(
      "obfuscation_needs",
      [](const ProgramHandle &program, unsigned threads) { return ggh15::needs(*program.executable, threads); },
      "program"_a, "threads"_a);
  module.def(
      "initialize",
      [](const ProgramHandle &program, const nb::bytes &keys, bool force, unsigned threads, nb::handle progress) {
        withoutGil([&, path = pathOf(keys)] { ggh15::initialize(*program.executable, path, force, threads); },
                   progress);
      },
      "program"_a, "keys"_a, "force"_a, "threads"_a, "progress"_a.none());
  module.def(
      "obfuscate",
      [](const ProgramHandle &program, const nb::bytes &keys, const PortBytes &inputs, const nb::bytes &locked,
         unsigned threads, nb::handle progress) {
        withoutGil([&, from = pathOf(keys), values = toValues(inputs),
                    to = pathOf(locked)] { ggh15::obfuscate(*program.executable, from, values, to, threads); },
                   progress);
      },
      "program"_a, "keys"_a, "inputs"_a, "locked"_a, "threads"_a, "progress"_a.none());
  module.def(
      "evaluate_obfuscated",
      [](const ProgramHandle &program, const nb::bytes &locked, const PortBytes &inputs, unsigned threads,
         nb::handle progress) {
        return toBytes(withoutGil(
            [&, path = pathOf(locked), values = toValues(inputs)] {
              return ggh15::evaluate(*program.executable, path, values, threads);
            },
            progress));
      },
      "program"_a, "locked"_a, "inputs"_a, "threads"_a, "progress"_a.none());
}

} // namespace quatrain::python
