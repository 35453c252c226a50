// A scheme's keys and ciphertexts as files. Each names its program and its client's key, and any other is refused.
// docs/reference/formats.md gives their layout.
#pragma once

#include "runtime/core/secrets.h"
#include "runtime/he/outsourced/scheme.h"

namespace quatrain::outsourced {

using SharedExecutable = std::shared_ptr<const Executable>;

/// Threads may share each of these. A file of another program throws `Mismatch`, and any other bad one `Refused`.
class SecretKey {
public:
  /// A fresh one.
  SecretKey(SharedExecutable executable, unsigned threads);
  SecretKey(SharedExecutable executable, std::string_view file, unsigned threads);

  std::string file() const;
  std::string evaluationKeyFile() const;
  std::string encrypt(const vm::PortValues &inputs) const;
  /// What the answer to this query calls it.
  Digest nameOf(std::string_view queryFile) const;
  /// Refuses the answer to any query but the one of this name.
  vm::PortValues decrypt(std::string_view answerFile, const Digest &query) const;

private:
  SharedExecutable executable;
  Secret<Seed> seed;
  mutable std::mutex mutex;
  std::unique_ptr<Client> client;
};

class EncodedInputs {
public:
  EncodedInputs(SharedExecutable executable, const vm::PortValues &inputs, unsigned threads);

  const SharedExecutable executable;
  const Digest publicInputs;
  const std::unique_ptr<const Model> model;
};

class EvaluationKey {
public:
  EvaluationKey(SharedExecutable executable, std::string_view file, unsigned threads);

  /// Takes a query's file, and gives the answer's. The inputs were encoded for this very executable.
  std::string evaluate(const EncodedInputs &inputs, std::string_view queryFile, unsigned threads) const;

private:
  SharedExecutable executable;
  Digest owner;
  std::unique_ptr<const ServerKey> key;
};

} // namespace quatrain::outsourced
