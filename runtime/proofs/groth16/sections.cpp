// A file of snarkjs has a 4-byte magic, a version and a count of sections. A section has a type, an 8-byte length and a
// body, and sections come in any order. Numbers are little-endian, of 4 bytes unless stated. A prime follows its size.
//
//   .r1cs  1       The prime; the counts of wires, outputs, public inputs, private inputs, labels (8 bytes) and rows
//          2       For A, B and C of each constraint: a count, and that many of (wire, coefficient)
//          3       A label for each wire (8 bytes)
//   .wtns  1, 2    The prime and the count of wires; their values
//   .zkey  1, 2    1 for Groth16; both primes, the wires, the public values, the domain's size, and alpha in G1, beta
//                  in G1 and G2, gamma in G2, and delta in G1 and G2
//          4       A count, and that many of (matrix, row, wire, coefficient)
//          3, 5-9  The points IC, A, B in G1 and in G2, those of the private wires, and H
//          10      The circuit hash, which is zeros without a `.ptau`, and the contributions
//   .ptau  1       The base prime, and the power
//          2-6     The powers of tau in G1 and in G2, alpha and beta times them in G1, and beta in G2
//          12-15   Sections 2 to 5 as Lagrange bases, with that of size m at index m - 1
//
// Values in a `.r1cs` and a `.wtns` are plain. Points are affine and in Montgomery form, with infinity as all zeros. A
// key's coefficients are in Montgomery form twice over. Roots of unity derive from the field's least non-residue.
#include "runtime/proofs/groth16/sections.h"

namespace quatrain::groth16 {
namespace {

constexpr size_t fileHeaderBytes = 12, sectionHeaderBytes = 12, sectionCountOffset = 8;
/// No format has more than 15, and a hostile count must not size a table.
constexpr uint32_t mostSections = 256;

} // namespace

mpz_class fromLittleEndian(std::string_view bytes) {
  mpz_class value;
  mpz_import(value.get_mpz_t(), bytes.size(), -1, 1, 0, 0, bytes.data());
  return value;
}

mpz_class Cursor::prime() {
  std::string_view bytes = take(read<uint32_t>());
  mpz_class value = fromLittleEndian(bytes);
  if (bytes.size() != 8 * mpz_size(value.get_mpz_t()))
    format.refuse("its elements are not the size of its prime");
  return value;
}

Sections::Sections(Format format, std::string_view file) : format(format) {
  if (!file.starts_with(format.name)) {
    for (Format other : {r1csFormat, wtnsFormat, zkeyFormat, ptauFormat})
      if (file.starts_with(other.name))
        throw Refused("the file is a " + other.kind() + " file, not a " + format.kind() + " file");
    throw Refused("the file is not a " + format.kind() + " file");
  }
  Cursor cursor(format, file);
  auto require = [&](uint64_t bytes) {
    if (bytes > cursor.remaining())
      throw Refused("the " + format.kind() + " file is cut short");
  };
  require(fileHeaderBytes);
  cursor.take(format.name.size());
  if (auto version = cursor.read<uint32_t>(); version > format.version)
    throw Refused("the " + format.kind() + " file has version " + std::to_string(version) +
                  ", and this build reads up to " + std::to_string(format.version));
  auto count = cursor.read<uint32_t>();
  if (count > mostSections)
    format.refuse("it has too many sections");
  for (; count > 0; --count) {
    require(sectionHeaderBytes);
    auto type = cursor.read<uint32_t>();
    auto size = cursor.read<uint64_t>();
    require(size);
    if (!bodies.emplace(type, cursor.take(size)).second)
      format.refuse("it has section " + std::to_string(type) + " twice");
  }
}

std::string_view Sections::body(uint32_t type) const {
  if (!has(type))
    format.refuse("it lacks section " + std::to_string(type));
  return bodies.at(type);
}

std::string_view Sections::body(uint32_t type, uint64_t expectedBytes) const {
  std::string_view bytes = body(type);
  if (bytes.size() != expectedBytes)
    format.refuse("section " + std::to_string(type) + " has " + std::to_string(bytes.size()) +
                  " bytes, and its counts call for " + std::to_string(expectedBytes));
  return bytes;
}

SectionWriter::SectionWriter(Format format, const std::string &path, uint64_t expectedBytes,
                             OutputFile::Readers readers)
    : file(path, format.kind(), expectedBytes, readers) {
  write(format.name);
  number(format.version);
  number(sections);
}

void SectionWriter::begin(uint32_t type) {
  endSection();
  ++sections;
  number(type);
  write(bytesOf(uint64_t{0}));
  bodyStart = file.size();
}

bool SectionWriter::wouldAlignNextSection() const { return (file.size() + sectionHeaderBytes) % 8 == 0; }

void SectionWriter::endSection() {
  if (sections > 0)
    file.overwrite(bodyStart - sizeof(uint64_t), bytesOf(file.size() - bodyStart));
}

void SectionWriter::integer(const mpz_class &value, size_t words) {
  for (size_t word = 0; word < words; ++word)
    write(bytesOf(uint64_t{mpz_getlimbn(value.get_mpz_t(), static_cast<mp_size_t>(word))}));
}

void SectionWriter::prime(const mpz_class &value) {
  size_t words = mpz_size(value.get_mpz_t());
  number(8 * words);
  integer(value, words);
}

void SectionWriter::finish() {
  endSection();
  file.overwrite(sectionCountOffset, bytesOf(sections));
  file.finish();
}

} // namespace quatrain::groth16
