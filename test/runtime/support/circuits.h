// Circuits written by hand, and files to prove them with.
#pragma once

#include "runtime/proofs/groth16/groth16.h"

#include <gtest/gtest.h>

namespace quatrain::test {

/// From the input `x`, repeats `x = factor * x * x + addend`, a constraint each.
struct Chain {
  const groth16::Curve &curve = groth16::bn254();
  uint32_t steps = 40;
  /// The last values are public, latest first.
  uint32_t publics = 1;
  mpz_class factor = -3, addend = mpz_class(1) << 200;

  vm::Program program() const;
  groth16::Circuit circuit() const;
  groth16::Witness witness(uint32_t x = 5) const;
  /// By GMP.
  std::vector<mpz_class> statement(uint32_t x = 5) const;
};

/// A test with a folder of its own.
class WithFiles : public testing::Test {
protected:
  WithFiles();
  ~WithFiles() override;

  std::string path(const std::string &name) const { return folder + "/" + name; }
  std::string read(const std::string &name) const;
  /// Gives the path.
  std::string write(const std::string &name, std::string_view bytes) const;
  groth16::ProvingKey setUpKey(const Chain &chain, const std::string &name = "key") const;

private:
  std::string folder;
};

groth16::ProvingKey keyFromBytes(std::string bytes);

/// Where the body of a section starts.
size_t sectionOffset(groth16::Format format, std::string_view file, uint32_t type);

/// The file with `bytes` in place of those at `offset`.
std::string patched(std::string file, size_t offset, std::string_view bytes);

/// Whether `action` throws an `Error` of this status, with `part` in its message.
testing::AssertionResult fails(int status, std::string_view part, const std::function<void()> &action);

} // namespace quatrain::test
