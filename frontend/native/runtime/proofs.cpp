#include "frontend/native/runtime/bindings.h"
#include "runtime/proofs/groth16/admission.h"
#include "runtime/proofs/groth16/snarkjs.h"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>

/// By way of hexadecimal, which has no limit on digits in Python.
template <> struct nanobind::detail::type_caster<mpz_class> {
  NB_TYPE_CASTER(mpz_class, const_name("int"))

  bool from_python(handle source, uint8_t, cleanup_list *) noexcept {
    object digits = steal(PyNumber_ToBase(source.ptr(), 16));
    const char *text = digits ? PyUnicode_AsUTF8(digits.ptr()) : nullptr;
    if (!text)
      PyErr_Clear();
    return text && value.set_str(text, 0) == 0;
  }

  static handle from_cpp(const mpz_class &number, rv_policy, cleanup_list *) noexcept {
    return PyLong_FromString(number.get_str(16).c_str(), nullptr, 16);
  }
};

namespace quatrain::python {
namespace {

using namespace nb::literals;
using namespace groth16;

constexpr int indent = 1;

using ProofTuple = std::tuple<G1Value, G2Value, G1Value>;

using python::toPath;

std::optional<std::string> toPath(const std::optional<nb::str> &path) {
  return path ? std::optional(toPath(*path)) : std::nullopt;
}

template <auto Read> auto readFrom(const nb::str &path) {
  return withoutGil([file = toPath(path)] { return Read(file); });
}

template <typename Self, auto Write> void writeTo(const Self &self, const nb::str &path) {
  withoutGil([&, file = toPath(path)] { (self.*Write)(file); });
}

void bindCircuit(nb::module_ &module) {
  using Self = const Circuit &;
  nb::class_<Circuit>(module, "Circuit")
      .def_static(
          "from_program", [](const ProgramHandle &program) { return Circuit(program.executable); }, "program"_a)
      .def_static("from_r1cs", readFrom<Circuit::fromR1cs>, "path"_a)
      .def_prop_ro("curve", [](Self self) { return self.curve().name; })
      .def_prop_ro("prime", [](Self self) { return self.shape().prime; })
      .def_prop_ro("wires", [](Self self) { return self.shape().wires; })
      .def_prop_ro("public_outputs", [](Self self) { return self.shape().publicOutputs; })
      .def_prop_ro("public_inputs", [](Self self) { return self.shape().publicInputs; })
      .def_prop_ro("constraints", [](Self self) { return self.shape().constraints; })
      .def("estimate",
           [](Self self) -> std::map<std::string, uint64_t> {
             Estimate bytes = withoutGil([&] { return estimate(self); });
             return {{"setup_memory", bytes.setupMemory},
                     {"prove_memory", bytes.proveMemory},
                     {"key_bytes", bytes.keyBytes}};
           })
      .def("write_r1cs", writeTo<Circuit, &Circuit::writeR1cs>, "path"_a)
      .def(
          "solve",
          [](Self self, const PortBytes &inputs) {
            auto [witness, outputs] = withoutGil([&, values = toValues(inputs)] { return self.solve(values); });
            return nb::make_tuple(std::move(witness), toBytes(outputs));
          },
          "inputs"_a)
      .def(
          "check", [](Self self, const Witness &witness) { withoutGil([&] { checkWitness(self, witness); }); },
          "witness"_a);

  nb::class_<Witness>(module, "Witness")
      .def_static("from_wtns", readFrom<Witness::fromWtns>, "path"_a)
      .def_prop_ro("curve", [](const Witness &self) { return self.curve.name; })
      .def_prop_ro("wires", &Witness::wires)
      .def("public_values", &Witness::publicValues, "count"_a)
      .def("write_wtns", writeTo<Witness, &Witness::writeWtns>, "path"_a);
}

void bindVerifyingKey(nb::module_ &module) {
  using Self = const VerifyingKey &;
  nb::class_<VerifyingKey>(module, "VerifyingKey")
      .def_static(
          "from_json",
          [](const std::string &text) { return withoutGil([&] { return snarkjs::readVerifyingKey(text); }); }, "text"_a)
      .def_prop_ro("binding",
                   [](Self self) { return self.circuit ? std::optional(bindingText(*self.circuit)) : std::nullopt; })
      .def(
          "require_bound_to",
          [](Self self, const Circuit &circuit) { withoutGil([&] { self.requireBoundTo(circuit); }); }, "circuit"_a)
      .def_prop_ro("curve", [](Self self) { return self.curve.name; })
      .def_prop_ro("alpha", [](Self self) { return self.points.alpha; })
      .def_prop_ro("beta", [](Self self) { return self.points.beta; })
      .def_prop_ro("gamma", [](Self self) { return self.points.gamma; })
      .def_prop_ro("delta", [](Self self) { return self.points.delta; })
      .def_prop_ro("ic", [](Self self) { return self.points.ic; })
      .def("to_json", [](Self self) { return withoutGil([&] { return snarkjs::write(self, indent); }); })
      .def(
          "verify",
          [](Self self, const ProofTuple &proof, const std::vector<mpz_class> &statement) {
            withoutGil([&] { self.verify(std::make_from_tuple<Proof>(proof), statement); });
          },
          "proof"_a, "statement"_a);
}

void bindProofFiles(nb::module_ &module) {
  module.def("proof_from_json", [](const std::string &text) {
    auto [points, curve] = snarkjs::readProof(text);
    return nb::make_tuple(points.a, points.b, points.c, curve ? std::optional<std::string>(curve->name) : std::nullopt);
  });
  module.def(
      "proof_to_json",
      [](const ProofTuple &proof, const std::optional<std::string> &curve) {
        return snarkjs::write(
            snarkjs::ProofFile{std::make_from_tuple<Proof>(proof), curve ? &curveNamed(*curve) : nullptr}, indent);
      },
      "proof"_a, "curve"_a.none());
  module.def("statement_from_json", [](const std::string &text) { return snarkjs::readStatement(text); });
  module.def("statement_to_json", [](const std::vector<mpz_class> &values) { return snarkjs::write(values, indent); });
}

nb::tuple proveWith(const ProvingKey &key, const Witness &witness, const Circuit *circuit, const Tables *tables,
                    unsigned threads, bool isTrusted) {
  ProvingJob job{key, witness, circuit, tables, threads};
  Clock::time_point start = Clock::now();
  withoutGil([&] { admit(job, isTrusted ? Maker::Trusted : Maker::Untrusted); });
  double check = Seconds(Clock::now() - start).count();
  auto [proof, msm, ntt] = withoutGil([&] { return prove(job); });
  return nb::make_tuple(ProofTuple(proof.a, proof.b, proof.c), witness.publicValues(key.dimensions().publics),
                        std::map<std::string, double>{{"check_key", check}, {"msm", msm}, {"ntt", ntt}});
}

void bindProvingKey(nb::module_ &module) {
  using Self = const ProvingKey &;
  nb::class_<ProvingKey>(module, "ProvingKey")
      .def_static("from_path", readFrom<ProvingKey::fromPath>, "path"_a)
      .def_static(
          "from_bytes",
          [](const nb::bytes &data) {
            return ProvingKey(std::make_shared<const InputFile>(std::string(data.c_str(), data.size())));
          },
          "data"_a)
      .def_prop_ro("curve", [](Self self) { return self.curve().name; })
      .def("verifying_key", [](Self self) { return withoutGil([&] { return VerifyingKey(self); }); })
      .def(
          "check",
          [](Self self, const Circuit &circuit, const VerifyingKey *given, const std::optional<nb::str> &ptau,
             unsigned threads) {
            return withoutGil(
                [&, powers = toPath(ptau)] { return checkAndBind(self, circuit, given, powers, threads); });
          },
          "circuit"_a, "verifying_key"_a = nb::none(), "ptau"_a = nb::none(), "threads"_a = 0)
      .def(
          "record_as_own",
          [](Self self, const Circuit &circuit, bool isStored, unsigned threads) {
            withoutGil(
                [&] { recordOwnKey(self, circuit, isStored ? Lifetime::Stored : Lifetime::WhileLoaded, threads); });
          },
          "circuit"_a, "stored"_a, "threads"_a = 0)
      .def(
          "preprocess",
          [](Self self, const nb::str &path, uint64_t memory, unsigned threads) {
            withoutGil(
                [&, file = toPath(path)] { recordOwnTables(self, preprocess(self, file, memory, threads), threads); });
          },
          "path"_a, "memory"_a, "threads"_a = 0)
      .def("prove", proveWith, "witness"_a, "circuit"_a = nb::none(), "tables"_a = nb::none(), "threads"_a = 0,
           "trusted"_a = false);

  nb::class_<Tables>(module, "Tables")
      .def(
          "__init__", [](Tables *self, const nb::str &path, Self key) { new (self) Tables(toPath(path), key); },
          "path"_a, "key"_a);
}

} // namespace

void bindProofs(nb::module_ &module) {
  bindCircuit(module);
  bindVerifyingKey(module);
  bindProofFiles(module);
  bindProvingKey(module);
  module.def(
      "groth16_setup",
      [](const Circuit &circuit, const nb::str &path, const std::optional<nb::str> &ptau, unsigned threads,
         bool isShared) {
        withoutGil([&, file = toPath(path), powers = toPath(ptau)] {
          setup(circuit, file, powers, threads, isShared ? KeyUse::Shared : KeyUse::OneRun);
        });
      },
      "circuit"_a, "path"_a, "ptau"_a = nb::none(), "threads"_a = 0, "shared"_a = true);
}

} // namespace quatrain::python
