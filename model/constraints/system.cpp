// The layout of a system in a `.qc`. Numbers are varints.
//
//   Header: As in fields.h
//   Table: A list of the coefficients of more than 61 bits, each coded as the header's prime is
//   Steps: Their count
//   Rows: A string of three combinations for each constraint
//   Recipe: A string of steps: a kind, a list of numbers and a list of combinations. `model/constraints/system.h` gives
//     the kinds.
//   Wires: A string: for each wire its variable in the recipe, as a signed difference from the one before
//
// A combination is a list of terms. A term is its variable, as a signed difference from the term before in the section,
// and a signed code: twice the coefficient, or one more than twice its place in the table.
#include "model/constraints/system.h"

#include "model/constraints/fields.h"
#include "model/watch.h"

namespace quatrain::constraints {

void CombinationWriter::write(const Combination &combination) {
  encoder.list(combination, [&](const Term &term) {
    encoder.signedNumber(term.variable - std::exchange(lastVariable, term.variable));
    if (mpz_sizeinbase(term.coefficient.get_mpz_t(), 2) <= 61)
      encoder.signedNumber(2 * term.coefficient.get_si());
    else
      encoder.signedNumber(2 * int64_t{table.try_emplace(term.coefficient, table.size()).first->second} + 1);
  });
}

void SystemWriter::addStep(StepKind kind, const std::vector<uint64_t> &numbers,
                           const std::vector<Combination> &combinations) {
  ++steps;
  recipe.encoder.number(static_cast<uint8_t>(kind));
  recipe.encoder.list(numbers, [&](uint64_t number) { recipe.encoder.number(number); });
  recipe.encoder.list(combinations, [&](const Combination &combination) { recipe.write(combination); });
}

void SystemWriter::addConstraint(const Constraint &constraint) {
  for (const Combination *side : {&constraint.a, &constraint.b, &constraint.c})
    rows.write(*side);
}

std::string SystemWriter::finish(const SystemHeader &header, const std::vector<uint32_t> &variables) const {
  Encoder payload, wires;
  std::vector<mpz_class> entries(table.size());
  for (const auto &[coefficient, index] : table)
    entries[index] = coefficient;
  fields::Writer writer{payload};
  listFields(writer, header);
  writer.list(entries, signAndBytes);
  payload.number(steps);
  int64_t last = 0;
  for (uint32_t variable : variables)
    wires.signedNumber(variable - std::exchange(last, variable));
  for (const Encoder *section : {&rows.encoder, &recipe.encoder, &std::as_const(wires)})
    payload.text(section->bytes);
  return std::move(payload.bytes);
}

System::System(std::string_view payload) {
  Decoder decoder(payload);
  fields::Reader reader{decoder};
  listFields(reader, header);
  reader.list(table, signAndBytes);
  steps = decoder.number();
  for (std::string_view *section : {&rows, &recipe, &wireVariables})
    *section = decoder.text();
  decoder.expectEnd();
  // Each wire takes a byte at least, and each constraint three.
  if (header.prime < 2 || uint64_t{header.publicOutputs} + header.publicInputs >= header.wires ||
      header.wires > wireVariables.size() || header.constraints > rows.size() / 3)
    refuseMalformed("the sizes of its constraint system do not agree");
}

void System::forEachConstraint(const std::function<void(const Constraint &)> &visit) const {
  CombinationReader reader(rows, table);
  Constraint constraint;
  for (uint32_t row = 0; row < header.constraints; ++row) {
    for (Combination *side : {&constraint.a, &constraint.b, &constraint.c}) {
      side->clear();
      reader.read(header.wires, [&](uint32_t wire, const auto &coefficient) {
        if (!side->empty() && side->back().variable >= wire)
          refuseMalformed("a constraint's wires are out of order");
        mpz_ptr reduced = side->emplace_back(Term{wire, coefficient}).coefficient.get_mpz_t();
        mpz_mod(reduced, reduced, header.prime.get_mpz_t());
      });
    }
    visit(constraint);
    if (row % 1024 == 0)
      Watch::checkpoint();
  }
  reader.decoder.expectEnd();
}

} // namespace quatrain::constraints
