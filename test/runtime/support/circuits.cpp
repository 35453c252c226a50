#include "test/runtime/support/circuits.h"

#include "test/runtime/support/programs.h"

#include <filesystem>
#include <fstream>
#include <numeric>

namespace quatrain::test {

using namespace groth16;

vm::Program Chain::program() const {
  // Variable 1 is the input, and each step adds one.
  std::vector<uint32_t> variables(steps + 2), wires(steps + 2);
  std::iota(variables.begin(), variables.end(), 0);
  std::reverse(variables.begin() + 1, variables.end());
  for (uint32_t wire = 0; wire < variables.size(); ++wire)
    wires[variables[wire]] = wire;
  constraints::SystemWriter writer;
  writer.addStep(constraints::StepKind::Input, {0, 0, 0}, {});
  for (uint32_t x = 1; x <= steps; ++x) {
    writer.addStep(constraints::StepKind::Product, {}, {{{x, factor}}, {{x, 1}}, {{0, addend}}});
    writer.addConstraint({{{wires[x], factor}}, {{wires[x], 1}}, {{0, -addend}, {wires[x + 1], 1}}});
  }
  vm::Program result = plainProgram({vm::Function()});
  result.backend = "groth16";
  result.inputs = {inputPort(vm::everyone, u32, 1)};
  result.payload = writer.finish({curve.scalarPrime, steps + 2, publics, 0, steps}, variables);
  return result;
}

Circuit Chain::circuit() const { return Circuit(build(program())); }

Witness Chain::witness(uint32_t x) const { return circuit().solve({Words{x}}).first; }

std::vector<mpz_class> Chain::statement(uint32_t x) const {
  std::vector<mpz_class> values{x};
  for (uint32_t step = 0; step < steps; ++step) {
    mpz_class next = factor * values.back() * values.back() + addend;
    mpz_mod(next.get_mpz_t(), next.get_mpz_t(), curve.scalarPrime.get_mpz_t());
    values.push_back(next);
  }
  return {values.rbegin(), values.rbegin() + publics};
}

WithFiles::WithFiles() : folder(testing::TempDir() + "quatrain-XXXXXX") {
  if (!mkdtemp(folder.data()))
    throw std::runtime_error("cannot make a temporary folder");
}

WithFiles::~WithFiles() { std::filesystem::remove_all(folder); }

std::string WithFiles::read(const std::string &name) const {
  return std::string(InputFile(path(name), "test").bytes());
}

std::string WithFiles::write(const std::string &name, std::string_view bytes) const {
  std::ofstream(path(name), std::ios::binary) << bytes;
  return path(name);
}

ProvingKey WithFiles::setUpKey(const Chain &chain, const std::string &name) const {
  setup(chain.circuit(), path(name));
  return ProvingKey::fromPath(path(name));
}

ProvingKey keyFromBytes(std::string bytes) { return ProvingKey(std::make_shared<const InputFile>(std::move(bytes))); }

size_t sectionOffset(Format format, std::string_view file, uint32_t type) {
  return Sections(format, file).body(type).data() - file.data();
}

std::string patched(std::string file, size_t offset, std::string_view bytes) {
  return file.replace(offset, bytes.size(), bytes);
}

testing::AssertionResult fails(int status, std::string_view part, const std::function<void()> &action) {
  try {
    action();
  } catch (const Error &error) {
    if (error.status == status && std::string_view(error.what()).find(part) != std::string_view::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "status " << error.status << ": " << error.what();
  }
  return testing::AssertionFailure() << "it did not fail";
}

} // namespace quatrain::test
