// The three stages, through folders. Each reports its progress to `Watch`, up to `wholeStage`. The first two go on
// from where an earlier call was stopped.
#pragma once

#include "runtime/obfuscation/ggh15/edge.h"
#include "runtime/obfuscation/ggh15/folder.h"

namespace quatrain::ggh15 {

/// Throws `Refused` for a layered program that has none.
Parameters parametersOf(const branching::LayeredProgram &layered);

class Obfuscator {
public:
  using Path = std::filesystem::path;

  /// The parameters have the layered program's length and width.
  Obfuscator(branching::LayeredProgram layered, const Parameters &parameters, const Digest &program, unsigned threads)
      : layered(std::move(layered)), parameters(parameters), program(program), workers(threads) {}

  /// Refuses a folder that holds other files, or finished keys unless `force`.
  void initialize(const Path &keys, bool force) const;
  /// `programFile` goes into the public folder. At the end the nodes' secrets are removed: two encodings on one edge
  /// would give its trapdoor away.
  void obfuscate(const Path &keys, const branching::Diagram &diagram, const Path &locked,
                 std::string_view programFile) const;
  /// `bits` has one for each step.
  bool evaluate(const Path &locked, std::span<const uint8_t> bits) const;

  const branching::LayeredProgram layered;
  const Parameters parameters;

private:
  /// The symbols of one layer that share a file.
  struct Piece {
    std::string name;
    uint32_t first, count;
  };

  Piece pieceOf(Chain chain, size_t layer, uint32_t symbol) const;
  std::vector<Piece> missingPieces(const Folder &locked, Chain chain, size_t layer) const;
  std::vector<std::string> nodeNames() const;
  uint64_t rootBytes() const;
  void claim(const Folder &keys, const Folder &locked, const Digest &purpose) const;
  void encodeChains(const Folder &keys, const Folder &locked, const Plaintexts &plaintexts, const Residues &sink) const;

  const Digest program;
  const Workers workers;
};

} // namespace quatrain::ggh15
