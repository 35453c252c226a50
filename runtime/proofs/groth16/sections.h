// The envelope of snarkjs's binary files: a magic, a version, and numbered sections in any order.
#pragma once

#include "model/encoding.h"
#include "runtime/core/files.h"

#include <gmpxx.h>

#include <cstring>
#include <map>

namespace quatrain::groth16 {

struct Format {
  /// The magic, and the file's extension.
  std::string_view name;
  /// The one that is written, and the latest that is read.
  uint32_t version;

  /// What messages call such a file.
  std::string kind() const { return "`." + std::string(name) + "`"; }
  [[noreturn]] void refuse(const std::string &reason) const {
    throw Refused("the " + kind() + " file is malformed: " + reason);
  }
};

constexpr Format r1csFormat{"r1cs", 1}, wtnsFormat{"wtns", 2}, zkeyFormat{"zkey", 1}, ptauFormat{"ptau", 1};

/// An object from bytes that are enough for it, and need not be aligned.
template <typename T> T load(const char *bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

template <typename Items> std::string_view bytesOfAll(const Items &items) {
  return {reinterpret_cast<const char *>(items.data()), items.size() * sizeof(items[0])};
}

mpz_class fromLittleEndian(std::string_view bytes);

/// Reads untrusted bytes in order. Throws `Refused`.
class Cursor {
public:
  Cursor(Format format, std::string_view bytes) : format(format), rest(bytes) {}

  std::string_view take(uint64_t count) {
    if (count > rest.size())
      format.refuse("a section ends early");
    return std::exchange(rest, rest.substr(count)).substr(0, count);
  }
  template <typename T> T read() { return load<T>(take(sizeof(T)).data()); }
  /// The bytes in an element of a field, and then its prime.
  mpz_class prime();
  size_t remaining() const { return rest.size(); }
  void expectEnd() const {
    if (!rest.empty())
      format.refuse("a section is longer than its content");
  }

private:
  Format format;
  std::string_view rest;
};

/// Views of a file's sections. Throws `Refused`.
class Sections {
public:
  Sections(Format format, std::string_view file);

  bool has(uint32_t type) const { return bodies.contains(type); }
  std::string_view body(uint32_t type) const;
  std::string_view body(uint32_t type, uint64_t expectedBytes) const;
  Cursor cursor(uint32_t type) const { return {format, body(type)}; }

private:
  Format format;
  std::map<uint32_t, std::string_view> bodies;
};

class SectionWriter {
public:
  SectionWriter(Format format, const std::string &path, uint64_t expectedBytes,
                OutputFile::Readers readers = OutputFile::Readers::Anyone);

  /// Ends the section before it.
  void begin(uint32_t type);
  /// Whether the body of a section that began now would start at a multiple of 8 bytes.
  bool wouldAlignNextSection() const;
  void write(std::string_view bytes) { file.write(bytes); }
  void number(uint32_t value) { write(bytesOf(value)); }
  /// `value` is not negative, and fits.
  void integer(const mpz_class &value, size_t words);
  void prime(const mpz_class &value);
  void finish();

private:
  void endSection();

  OutputFile file;
  uint32_t sections = 0;
  uint64_t bodyStart = 0;
};

} // namespace quatrain::groth16
