// Protocols of one round trip: a client sends its encrypted inputs, and decrypts the server's answer. A back end of
// this kind gives a `Scheme`, and gets the files, the link and the local run from here.
#pragma once

#include "runtime/core/parallel.h"
#include "runtime/session/protocol.h"

namespace quatrain::outsourced {

/// The whole of a client's secret.
using Seed = std::array<uint8_t, 32>;

/// In bytes. They depend on the program alone.
struct Sizes {
  uint64_t evaluationKey, query, answer;
};

/// One thread at a time may use it.
class Client {
public:
  virtual ~Client() = default;
  virtual std::string evaluationKey() const = 0;
  /// The inputs have passed `checkInputs` for the client.
  virtual std::string encrypt(const vm::PortValues &inputs) const = 0;
  /// Gives every output. Throws `RunFailed`, or `BadPeer` for an answer that the program cannot give.
  virtual vm::PortValues decrypt(std::string_view answer) const = 0;
};

/// The server's inputs, ready for any number of queries and clients.
struct Model {
  virtual ~Model() = default;
};

/// A client's evaluation key, as the server holds it.
struct ServerKey {
  virtual ~ServerKey() = default;
};

/// One program's cryptography. Threads may share it and its models and keys, all of which it outlives. Each string of
/// bytes has the length that `sizes` gives, and if it is malformed the call throws `Refused`.
class Scheme {
public:
  virtual ~Scheme() = default;
  virtual uint32_t clientParty() const = 0;
  virtual Sizes sizes() const = 0;
  /// Those of version 1 of the files. `decrypt` takes such an answer too, and `evaluate` no query of another size.
  virtual Sizes firstSizes() const { return sizes(); }
  /// In words. Files record them, and one that has others is refused.
  virtual std::string parameters() const = 0;
  /// What each query starts with, so that on a link a server can tell it from one of `firstSizes`.
  virtual std::string_view queryTag() const { return {}; }
  virtual std::unique_ptr<Client> client(const Seed &secret, ParallelFor parallel) const = 0;
  /// The inputs have passed `checkInputs` for the server.
  virtual std::unique_ptr<const Model> preprocess(const vm::PortValues &inputs, const ParallelFor &parallel) const = 0;
  virtual std::unique_ptr<const ServerKey> loadKey(std::string_view bytes, const ParallelFor &parallel) const = 0;
  virtual std::string evaluate(const Model &model, const ServerKey &key, std::string_view query,
                               const ParallelFor &parallel) const = 0;
};

class Protocol : public InteractiveProtocol {
public:
  /// Throws `Refused` for a program that it cannot run. The program outlives the scheme.
  virtual std::unique_ptr<Scheme> open(const vm::Program &program) const = 0;

  void check(const vm::Program &program) const final { open(program); }
  std::unique_ptr<Role> join(const Executable &executable, link::Mesh &mesh, const Digest &sessionId) const final;
  /// Takes the steps one after another, each with every thread.
  std::unique_ptr<LocalRun> runLocally(std::shared_ptr<const Executable> executable) const final;
};

/// The executable's one scheme. Throws `Refused` if its protocol is of another kind.
const Scheme &schemeOf(const Executable &executable);

} // namespace quatrain::outsourced
