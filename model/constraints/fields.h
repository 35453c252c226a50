// The fields that a constraint system starts with. system.cpp writes and reads the rest piece by piece.
#pragma once

#include "model/constraints/system.h"
#include "model/fields.h"

namespace quatrain::constraints {

/// The code of a big number: whether it is negative, and a text of its magnitude's bytes, lowest first.
constexpr auto signAndBytes = [](auto &io, auto &value) {
  constexpr size_t widestPrimeBytes = 128;
  bool isNegative = value < 0;
  std::string bytes(value == 0 ? 0 : mpz_sizeinbase(value.get_mpz_t(), 256), '\0');
  mpz_export(bytes.data(), nullptr, -1, 1, 0, 0, value.get_mpz_t());
  fields::plain(io, isNegative);
  io.text(bytes);
  io.require(bytes.size() <= widestPrimeBytes, "a coefficient is too large");
  mpz_class magnitude;
  mpz_import(magnitude.get_mpz_t(), bytes.size(), -1, 1, 0, 0, bytes.data());
  io.set(value, isNegative ? mpz_class(-magnitude) : magnitude);
};

void listFields(auto &io, fields::Is<SystemHeader> auto &header) {
  io("prime", header.prime, signAndBytes);
  io("wires", header.wires);
  io("public_outputs", header.publicOutputs);
  io("public_inputs", header.publicInputs);
  io("constraints", header.constraints);
}

} // namespace quatrain::constraints
