// The witness recipe, and a check of every constraint.
#include "model/error.h"
#include "runtime/proofs/ginger/pcp.h"
#include "runtime/proofs/witness.h"
#include "runtime/vm/machine.h"
#include "test/fuzz/clear/lowered.h"

#include <cstring>

namespace quatrain::clear {
namespace {

using constraints::Combination;
using constraints::Constraint;

bool isMet(const Constraint &constraint, std::span<const mpz_class> wires, const mpz_class &prime) {
  auto valueOf = [&](const Combination &combination) {
    mpz_class sum;
    for (const auto &[wire, coefficient] : combination)
      mpz_addmul(sum.get_mpz_t(), coefficient.get_mpz_t(), wires[wire].get_mpz_t());
    return sum;
  };
  mpz_class difference = valueOf(constraint.a) * valueOf(constraint.b) - valueOf(constraint.c);
  return mpz_divisible_p(difference.get_mpz_t(), prime.get_mpz_t());
}

std::optional<vm::PortValues> runMain(const vm::Program &program, const vm::PortValues &inputs) {
  vm::PortValues outputs = vm::blankOutputs(program, vm::everyone);
  try {
    vm::Machine(program, program.main).run({inputs, outputs});
  } catch (const RunFailed &) {
    return std::nullopt;
  }
  return outputs;
}

} // namespace

Evaluation ofGroth16(const vm::Program &program) {
  constraints::System system(program.payload);
  std::vector<Constraint> rows;
  system.forEachConstraint([&](const Constraint &row) { rows.push_back(row); });
  return [&program, system, rows = std::move(rows)](const vm::PortValues &inputs) {
    const constraints::SystemHeader &shape = system.header;
    constraints::Witness words = constraints::solveWitness(system, program.inputs, inputs);
    std::vector<mpz_class> wires(shape.wires);
    for (size_t wire = 0; wire < wires.size(); ++wire)
      mpz_import(wires[wire].get_mpz_t(), shape.words(), -1, 8, 0, 0, &words[wire * shape.words()]);
    auto holds = [&](const Constraint &row) { return isMet(row, wires, shape.prime); };

    Outcome outcome{runMain(program, inputs)};
    if (std::ranges::all_of(rows, holds))
      outcome.statement.emplace(wires.begin() + 1, wires.begin() + 1 + shape.publicOutputs + shape.publicInputs);
    expect(outcome.statement || !outcome.outputs, "the witness of a good run misses a constraint");
    return outcome;
  };
}

Evaluation ofGinger(const vm::Program &program) {
  return [&program, pcp = std::shared_ptr(ginger::Pcp::of(program))](const vm::PortValues &inputs) {
    constraints::Witness words = constraints::solveWitness(pcp->plan.system, program.inputs, inputs);
    std::vector<ginger::Fr> wires(pcp->plan.system.header.wires);
    std::memcpy(wires.data(), words.data(), wires.size() * sizeof(ginger::Fr));
    ginger::fromIntegers(wires);
    if (!pcp->extend(wires, parallelOn(1)))
      return Outcome{};
    vm::PortValues outputs = ginger::outputsOf(pcp->plan, wires);
    auto statement = ginger::statementOf(pcp->plan, inputs, outputs);
    auto isWire = [](const ginger::PublicWire &given, const ginger::Fr &wire) {
      ginger::Fr magnitude = ginger::Fr::fromInteger(given.magnitude);
      return (given.isNegative ? wire + magnitude : wire - magnitude).isZero();
    };
    expect(statement && std::ranges::equal(*statement, std::span(wires).first(pcp->plan.publicWires), isWire),
           "the verifier's statement is not the prover's");
    return Outcome{outputs};
  };
}

} // namespace quatrain::clear
