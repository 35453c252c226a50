#include "runtime/proofs/groth16/witness.h"

#include "model/memory.h"
#include "runtime/proofs/groth16/sections.h"

namespace quatrain::groth16 {
namespace {

enum : uint32_t { headerSection = 1, valuesSection };

}

Witness::Witness(const Curve &curve, SecretVector<uint64_t> given) : curve(curve), words(std::move(given)) {
  size_t size = curve.scalarBytes() / 8;
  if (wires() == 0 || fromLittleEndian(bytesOfAll(words).substr(0, 8 * size)) != 1)
    throw Refused("the witness is malformed: its wire 0 is not 1");
  const mp_limb_t *prime = mpz_limbs_read(curve.scalarPrime.get_mpz_t());
  for (size_t wire = 0, count = wires(); wire < count; ++wire)
    if (mpn_cmp(&words[wire * size], prime, static_cast<mp_size_t>(size)) >= 0)
      throw Refused("the witness is malformed: its wire " + std::to_string(wire) + " is not below the prime");
}

Witness Witness::fromWtns(const std::string &path) {
  InputFile file(path, wtnsFormat.kind());
  Sections sections(wtnsFormat, file.bytes());
  Cursor header = sections.cursor(headerSection);
  const Curve &curve = curveWithScalarPrime(header.prime(), "the `.wtns` file");
  std::string_view values = sections.body(valuesSection, header.read<uint32_t>() * curve.scalarBytes());
  header.expectEnd();
  requireMemory(values.size());
  SecretVector<uint64_t> words(values.size() / 8);
  values.copy(reinterpret_cast<char *>(words.data()), values.size());
  return {curve, std::move(words)};
}

void Witness::writeWtns(const std::string &path) const {
  SectionWriter writer(wtnsFormat, path, 8 * words.size(), OutputFile::Readers::Owner);
  writer.begin(headerSection);
  writer.prime(curve.scalarPrime);
  writer.number(wires());
  writer.begin(valuesSection);
  writer.write(bytesOfAll(words));
  writer.finish();
}

std::vector<mpz_class> Witness::publicValues(size_t count) const {
  if (count >= wires())
    throw Refused("the witness has " + std::to_string(wires()) + " wires, too few for " + std::to_string(count) +
                  " public values");
  std::vector<mpz_class> values;
  for (size_t wire = 1; wire <= count; ++wire)
    values.push_back(fromLittleEndian(bytesOfAll(words).substr(wire * curve.scalarBytes(), curve.scalarBytes())));
  return values;
}

} // namespace quatrain::groth16
