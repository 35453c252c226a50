#include "runtime/proofs/groth16/circuit.h"

#include "runtime/proofs/witness.h"

namespace quatrain::groth16 {
namespace {

enum : uint32_t { headerSection = 1, rowsSection, labelsSection, customGatesSection, customGateUsesSection };

/// At least 2, as snarkjs's is.
uint64_t domainFor(const constraints::SystemHeader &shape) {
  return std::bit_ceil(
      std::max<uint64_t>(uint64_t{shape.constraints} + shape.publicOutputs + shape.publicInputs + 1, 2));
}

} // namespace

Circuit::Circuit(std::shared_ptr<const Executable> program) : executable(std::move(program)) {
  if (executable->program.backend != "groth16")
    throw Refused("the program is compiled for `" + executable->program.backend + "`, not for `groth16`");
  sizes = system.emplace(executable->program.payload).header;
  chosenCurve = &curveWithScalarPrime(sizes.prime, "the program");
  curve().checkSize(sizes.wires, domainFor(sizes));
}

Circuit Circuit::fromR1cs(const std::string &path) {
  Circuit circuit;
  circuit.r1cs = std::make_shared<const InputFile>(path, r1csFormat.kind());
  Sections sections(r1csFormat, circuit.r1cs->bytes());
  // Each is a list, which starts with its length. An empty one is all zeros.
  for (uint32_t section : {customGatesSection, customGateUsesSection})
    if (sections.has(section) && sections.body(section).find_first_not_of('\0') != std::string_view::npos)
      throw Refused("the `.r1cs` file has custom gates, which Groth16 cannot prove");
  Cursor header = sections.cursor(headerSection);
  constraints::SystemHeader &shape = circuit.sizes;
  shape = {header.prime(), header.read<uint32_t>(), header.read<uint32_t>(), header.read<uint32_t>()};
  // The counts of private inputs and of labels, which a proof does not need.
  header.take(sizeof(uint32_t) + sizeof(uint64_t));
  shape.constraints = header.read<uint32_t>();
  header.expectEnd();
  circuit.chosenCurve = &curveWithScalarPrime(shape.prime, "the `.r1cs` file");
  circuit.r1csRows = sections.body(rowsSection);
  if (uint64_t{shape.publicOutputs} + shape.publicInputs >= shape.wires)
    r1csFormat.refuse("it has more public values than wires");
  if (shape.constraints > circuit.r1csRows.size() / (3 * sizeof(uint32_t)))
    r1csFormat.refuse("it has fewer constraints than its header says");
  if (sections.has(labelsSection))
    sections.body(labelsSection, shape.wires * sizeof(uint64_t));
  circuit.curve().checkSize(shape.wires, domainFor(shape));
  return circuit;
}

Dimensions Circuit::dimensions() const {
  return {sizes.wires, sizes.publicOutputs + sizes.publicInputs, static_cast<uint32_t>(domainFor(sizes))};
}

std::array<uint64_t, 3> Circuit::countTerms() const {
  std::array<uint64_t, 3> counts{};
  forEachTerm([&](Matrix matrix, uint32_t, uint32_t, const auto &) { ++counts[static_cast<size_t>(matrix)]; });
  return counts;
}

Digest Circuit::digest() const {
  return ofConstraints->get("circuit", [&] { return curve().digestOf(*this); });
}

Digest Circuit::fingerprint(unsigned threads) const {
  if (executable)
    return executable->hash;
  return ofR1cs->get(r1csFormat.kind(), [&] { return hashInPieces(*r1cs, std::array{r1cs->bytes()}, threads); });
}

std::pair<Witness, vm::PortValues> Circuit::solve(const vm::PortValues &inputs) const {
  if (!system)
    throw Refused("a `.r1cs` file does not say how to compute its witness: give a `.wtns` file");
  vm::PortValues outputs = executable->protocol.runLocally(executable)->run(inputs);
  return {Witness(curve(), constraints::solveWitness(*system, executable->program.inputs, inputs)), std::move(outputs)};
}

void Circuit::writeR1cs(const std::string &path) const {
  if (r1cs) {
    OutputFile file(path, r1csFormat.kind(), r1cs->bytes().size());
    file.write(r1cs->bytes());
    return file.finish();
  }
  auto [a, b, c] = countTerms();
  uint64_t rowBytes = (a + b + c) * (4 + curve().scalarBytes()) + uint64_t{12} * sizes.constraints;
  SectionWriter writer(r1csFormat, path, rowBytes + sizes.wires * sizeof(uint64_t));
  writer.begin(headerSection);
  writer.prime(sizes.prime);
  // A private input has no wire of its own, so none is declared.
  for (uint32_t count : {sizes.wires, sizes.publicOutputs, sizes.publicInputs, 0U})
    writer.number(count);
  writer.write(bytesOf(uint64_t{sizes.wires}));
  writer.number(sizes.constraints);
  writer.begin(rowsSection);
  system->forEachConstraint([&](const constraints::Constraint &constraint) {
    for (const constraints::Combination *side : {&constraint.a, &constraint.b, &constraint.c}) {
      writer.number(side->size());
      for (const constraints::Term &term : *side) {
        writer.number(term.variable);
        writer.integer(term.coefficient, sizes.words());
      }
    }
  });
  writer.begin(labelsSection);
  for (uint64_t label = 0; label < sizes.wires; ++label)
    writer.write(bytesOf(label));
  writer.finish();
}

} // namespace quatrain::groth16
