#include "frontend/native/runtime/bindings.h"
#include "runtime/he/outsourced/files.h"

#include <nanobind/stl/array.h>

namespace quatrain::python {
namespace {

using namespace nb::literals;
using namespace outsourced;

std::string_view viewOf(const nb::bytes &bytes) { return {bytes.c_str(), bytes.size()}; }

template <typename Work> nb::bytes fileFrom(Work work, nb::handle progress = nb::none()) {
  std::string file = withoutGil(work, progress);
  return nb::bytes(file.data(), file.size());
}

} // namespace

void bindOutsourced(nb::module_ &module) {
  module.def(
      "client_of", [](const ProgramHandle &program) { return schemeOf(*program.executable).clientParty(); },
      "program"_a);

  nb::class_<SecretKey>(module, "SecretKey")
      .def(
          "__init__",
          [](SecretKey *self, const ProgramHandle &program, std::optional<nb::bytes> file, unsigned threads) {
            std::string_view bytes = file ? viewOf(*file) : "";
            withoutGil([&] {
              file ? new (self) SecretKey(program.executable, bytes, threads)
                   : new (self) SecretKey(program.executable, threads);
            });
          },
          "program"_a, "file"_a.none(), "threads"_a)
      .def("file",
           [](const SecretKey &self) {
             std::string file = self.file();
             nb::bytes copy(file.data(), file.size());
             wipe(file.data(), file.size());
             return copy;
           })
      .def("evaluation_key_file",
           [](const SecretKey &self) { return fileFrom([&] { return self.evaluationKeyFile(); }); })
      .def(
          "encrypt",
          [](const SecretKey &self, const PortBytes &inputs) {
            return fileFrom([&, values = toValues(inputs)] { return self.encrypt(values); });
          },
          "inputs"_a)
      .def(
          "name_of",
          [](const SecretKey &self, const nb::bytes &query) {
            return withoutGil([&, file = viewOf(query)] { return self.nameOf(file); });
          },
          "query"_a)
      .def(
          "decrypt",
          [](const SecretKey &self, const nb::bytes &answer, const Digest &query) {
            return toBytes(withoutGil([&, file = viewOf(answer)] { return self.decrypt(file, query); }));
          },
          "answer"_a, "query"_a);

  nb::class_<EncodedInputs>(module, "EncodedInputs")
      .def(
          "__init__",
          [](EncodedInputs *self, const ProgramHandle &program, const PortBytes &inputs, unsigned threads) {
            withoutGil(
                [&, values = toValues(inputs)] { new (self) EncodedInputs(program.executable, values, threads); });
          },
          "program"_a, "inputs"_a, "threads"_a);

  nb::class_<EvaluationKey>(module, "EvaluationKey")
      .def(
          "__init__",
          [](EvaluationKey *self, const ProgramHandle &program, const nb::bytes &file, unsigned threads) {
            withoutGil([&, bytes = viewOf(file)] { new (self) EvaluationKey(program.executable, bytes, threads); });
          },
          "program"_a, "file"_a, "threads"_a)
      .def(
          "evaluate",
          [](const EvaluationKey &self, const EncodedInputs &inputs, const nb::bytes &query, unsigned threads,
             nb::handle progress) {
            return fileFrom([&, file = viewOf(query)] { return self.evaluate(inputs, file, threads); }, progress);
          },
          "inputs"_a, "query"_a, "threads"_a, "progress"_a = nb::none());
}

} // namespace quatrain::python
