// The secrets of one inner node of a chain, and residues as files hold them.
#pragma once

#include "runtime/obfuscation/ggh15/trapdoor.h"

#include <string_view>

namespace quatrain::ggh15 {

using Bytes = SecretVector<char>;

/// Row by row, as signed numbers of `residueBytes`.
void pack(char *bytes, ConstView matrix);
void unpack(View matrix, const char *bytes);

/// `Parameters::nodeBytes` of them.
Bytes generateNode(const Parameters &parameters, const Workers &workers);

/// Unpacks each part when it is asked for. The bytes outlive it.
class Node {
public:
  Node(const Parameters &parameters, std::string_view bytes) : parameters(parameters), bytes(bytes) {}

  Trapdoor trapdoor() const;
  /// `P * A`, for the inner transform `P`.
  Residues entrance(const Workers &workers) const;
  Matrix innerInverse(size_t factor) const;
  /// The outer transform `T`, or its inverse, into a matrix of that size.
  void loadOuter(View matrix, size_t factor, bool inverse, const Workers &workers) const;

private:
  Matrix a(size_t factor) const;

  const Parameters &parameters;
  std::string_view bytes;
};

} // namespace quatrain::ggh15
