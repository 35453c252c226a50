// Writes the parts of a `.zkey` that do not depend on where its points come from.
#pragma once

#include "runtime/proofs/groth16/elements.h"
#include "runtime/proofs/groth16/groth16.h"

namespace quatrain::groth16 {

template <typename C> class KeyWriter : public SectionWriter {
public:
  using Fr = typename C::Fr;

  /// Writes the protocol, the header and the coefficients.
  KeyWriter(const Circuit &circuit, const std::string &path, const HeaderPoints<C> &header)
      : SectionWriter(zkeyFormat, path, estimate(circuit).keyBytes) {
    begin(KeySection::Protocol);
    number(groth16ProtocolId);

    begin(KeySection::Header);
    prime(circuit.curve().basePrime);
    prime(circuit.curve().scalarPrime);
    Dimensions size = circuit.dimensions();
    for (uint32_t count : {size.wires, size.publics, size.domain})
      number(count);
    write(bytesOf(header));

    begin(KeySection::Coefficients);
    auto [a, b, c] = circuit.countTerms();
    if (a + b > UINT32_MAX)
      throw Refused("the circuit is too large: a `.zkey` holds fewer than 2^32 coefficients");
    number(a + b);
    forEachTerm<Fr>(circuit, [&](Matrix matrix, uint32_t row, uint32_t wire, const Fr &coefficient) {
      if (matrix == Matrix::C)
        return;
      write(bytesOf(CoefficientPlace{uint32_t(matrix), row, wire}));
      write(bytesOf(Fr::fromInteger(coefficient.montgomery)));
    });
  }

  /// An empty section aligns the points of the next, which the prover then sums in place and need not copy.
  void begin(KeySection section) {
    if (std::ranges::count(baseSections, section) && !wouldAlignNextSection())
      SectionWriter::begin(uint32_t(KeySection::Basis) + uint32_t(section));
    SectionWriter::begin(uint32_t(section));
  }

  /// The points of the Lagrange basis follow. `topPower` is tau^(n - 1).
  void beginBasis(const Circuit &circuit, const Affine<typename C::G2> &tau, const Affine<typename C::G2> &topPower) {
    begin(KeySection::Basis);
    write(bytesOf(circuit.digest()));
    write(bytesOf(std::array{tau, topPower}));
  }
};

} // namespace quatrain::groth16
