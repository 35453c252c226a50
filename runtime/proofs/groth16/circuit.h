// A rank-1 constraint system to prove: that of a compiled program, or a circom `.r1cs`.
#pragma once

#include "model/constraints/system.h"
#include "model/watch.h"
#include "runtime/proofs/groth16/fingerprint.h"
#include "runtime/proofs/groth16/sections.h"
#include "runtime/proofs/groth16/witness.h"
#include "runtime/session/protocol.h"

namespace quatrain::groth16 {

/// A row says that `A * B = C`. The numbers are those of a `.zkey`.
enum class Matrix : uint32_t { A, B, C };

/// Immutable. Rows are checked as they are read, so any method may throw `Refused`.
class Circuit {
public:
  explicit Circuit(std::shared_ptr<const Executable> program);
  static Circuit fromR1cs(const std::string &path);

  const Curve &curve() const { return *chosenCurve; }
  const constraints::SystemHeader &shape() const { return sizes; }
  Dimensions dimensions() const;
  /// The terms of A, B and C that `forEachTerm` gives.
  std::array<uint64_t, 3> countTerms() const;
  /// Names the constraints, in whichever file they come. Keys are bound to it.
  Digest digest() const;
  /// Names the file, and is quicker.
  Digest fingerprint(unsigned threads) const;

  /// The witness and the outputs of a program. Throws `RunFailed` if one of its checks does not hold.
  std::pair<Witness, vm::PortValues> solve(const vm::PortValues &inputs) const;
  void writeR1cs(const std::string &path) const;

  /// Calls `visit(matrix, row, wire, coefficient)` in order of rows. The coefficient is a `long`, an `mpz_class`, or a
  /// view of an element's little-endian bytes, and may not be reduced. The constraints are followed by the rows that
  /// bind wire 0 and each public wire to the proof.
  template <typename Visit> void forEachTerm(Visit visit) const {
    if (system) {
      constraints::CombinationReader reader(system->rows, system->table);
      forEachCombination([&](Matrix matrix, uint32_t row) {
        reader.read(sizes.wires, [&](uint32_t wire, const auto &value) { visit(matrix, row, wire, value); });
      });
      reader.decoder.expectEnd();
    } else {
      Cursor cursor(r1csFormat, r1csRows);
      forEachCombination([&, bytes = curve().scalarBytes()](Matrix matrix, uint32_t row) {
        if (row % (1 << 15) == 0 && matrix == Matrix::A)
          r1cs->release(r1csRows.substr(0, r1csRows.size() - cursor.remaining()));
        for (auto count = cursor.read<uint32_t>(); count > 0; --count) {
          auto wire = cursor.read<uint32_t>();
          if (wire >= sizes.wires)
            r1csFormat.refuse("a constraint names a wire that does not exist");
          visit(matrix, row, wire, cursor.take(bytes));
        }
      });
      cursor.expectEnd();
      r1cs->release(r1csRows);
    }
    for (uint32_t wire = 0; wire <= sizes.publicOutputs + sizes.publicInputs; ++wire)
      visit(Matrix::A, sizes.constraints + wire, wire, 1L);
  }

private:
  Circuit() = default;

  template <typename Read> void forEachCombination(Read read) const {
    for (uint32_t row = 0; row < sizes.constraints; ++row) {
      for (Matrix matrix : {Matrix::A, Matrix::B, Matrix::C})
        read(matrix, row);
      if (row % 1024 == 0)
        Watch::checkpoint();
    }
  }

  const Curve *chosenCurve = nullptr;
  constraints::SystemHeader sizes;
  /// Either these two are set, or the two below.
  std::shared_ptr<const Executable> executable;
  std::optional<constraints::System> system;
  std::shared_ptr<const InputFile> r1cs;
  std::string_view r1csRows;
  std::shared_ptr<Fingerprint> ofConstraints = std::make_shared<Fingerprint>(),
                               ofR1cs = std::make_shared<Fingerprint>();
};

} // namespace quatrain::groth16
