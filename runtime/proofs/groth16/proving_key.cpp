#include "runtime/proofs/groth16/proving_key.h"

namespace quatrain::groth16 {

uint64_t pointCount(Dimensions dimensions, KeySection section) {
  switch (section) {
  case KeySection::Ic: return dimensions.publics + 1;
  case KeySection::Private: return dimensions.wires - dimensions.publics - 1;
  case KeySection::H: return dimensions.domain;
  default: return dimensions.wires;
  }
}

uint64_t pointBytes(const Curve &curve, KeySection section) {
  return section == KeySection::B2 ? curve.g2Bytes() : curve.g1Bytes();
}

ProvingKey::ProvingKey(std::shared_ptr<const InputFile> bytes)
    : file(std::move(bytes)), sections(zkeyFormat, file->bytes()) {
  using enum KeySection;
  if (sections.cursor(uint32_t(Protocol)).read<uint32_t>() != groth16ProtocolId)
    throw Refused("the `.zkey` file is for another proof system than Groth16");

  Cursor header = sections.cursor(uint32_t(Header));
  mpz_class basePrime = header.prime();
  chosenCurve = &curveWithScalarPrime(header.prime(), "the `.zkey` file");
  if (basePrime != curve().basePrime)
    zkeyFormat.refuse("its two primes are not of one curve");
  sizes = {header.read<uint32_t>(), header.read<uint32_t>(), header.read<uint32_t>()};
  fixedPoints = header.take(3 * (curve().g1Bytes() + curve().g2Bytes()));
  header.expectEnd();
  if (sizes.publics >= sizes.wires)
    zkeyFormat.refuse("it has more public values than wires");
  if (!std::has_single_bit(sizes.domain))
    zkeyFormat.refuse("its domain is not a power of two");
  for (KeySection section : {Ic, A, B1, B2, Private, H})
    sections.body(uint32_t(section), pointCount(sizes, section) * pointBytes(curve(), section));
  curve().checkSize(sizes.wires, sizes.domain);

  auto entries = sections.cursor(uint32_t(Coefficients)).read<uint32_t>();
  sections.body(uint32_t(Coefficients), sizeof(entries) + entries * (sizeof(CoefficientPlace) + curve().scalarBytes()));

  Cursor ceremony = sections.cursor(uint32_t(Contributions));
  ceremony.take(circuitHashBytes);
  contributionCount = ceremony.read<uint32_t>();

  if (sections.has(uint32_t(Basis))) {
    uint64_t powersBytes = 2 * curve().g2Bytes(), lagrangeBytes = sizes.domain * curve().g1Bytes();
    Cursor basis(zkeyFormat, sections.body(uint32_t(Basis), sizeof(Digest) + powersBytes + lagrangeBytes));
    carried = {basis.read<Digest>(), basis.take(powersBytes), basis.take(lagrangeBytes)};
  }
}

ProvingKey ProvingKey::fromPath(const std::string &path) {
  ProvingKey key(std::make_shared<const InputFile>(path, zkeyFormat.kind()));
  key.content = std::make_shared<Fingerprint>(path);
  return key;
}

Digest ProvingKey::fingerprint(unsigned threads) const {
  using enum KeySection;
  return content->get(zkeyFormat.kind(), [&] {
    std::vector<std::string_view> parts;
    for (KeySection section : {Header, Ic, Coefficients, A, B1, B2, Private, H})
      parts.push_back(sections.body(uint32_t(section)));
    return hashInPieces(*file, parts, threads);
  });
}

Digest ProvingKey::identity() const {
  using enum KeySection;
  return sha256({sections.body(uint32_t(Header)), points(Ic), sections.body(uint32_t(Contributions))});
}

} // namespace quatrain::groth16
