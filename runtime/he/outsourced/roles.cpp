// A scheme over a link, and in one process.
#include "model/memory.h"
#include "runtime/core/secrets.h"
#include "runtime/he/outsourced/scheme.h"
#include "runtime/session/latest.h"
#include "runtime/session/timing.h"

namespace quatrain::outsourced {
namespace {

struct Shared {
  std::unique_ptr<Scheme> scheme;
  Latest<Model> model = {};
};

Shared &sharedBy(const Executable &executable) {
  const auto *protocol = dynamic_cast<const Protocol *>(&executable.protocol);
  if (!protocol)
    throw Refused("the back end `" + executable.program.backend + "` has no keys or ciphertexts");
  return executable.state<Shared>([&] { return new Shared{protocol->open(executable.program)}; });
}

class TimedRole : public Role {
protected:
  void addStats(Stats &total) override {
    for (const auto &[stage, seconds] : std::exchange(stats.seconds, {}))
      total.seconds[stage] += seconds;
  }
  void useThreads(unsigned count) override { threads = count; }

  /// Follows `useThreads`, for work that keeps its loop.
  ParallelFor parallel() {
    return [this, loop = ParallelFor(), made = ~0U](size_t count, const std::function<void(size_t)> &task) mutable {
      if (std::exchange(made, threads) != threads)
        loop = parallelOn(threads);
      loop(count, task);
    };
  }

  Stats stats;
  unsigned threads = 0;
};

class ClientRole final : public TimedRole {
public:
  ClientRole(const Scheme &scheme, link::Link &link)
      : sizes(scheme.sizes()), tagSize(scheme.queryTag().size()), link(link) {
    link.sendBytes(timed(stats, "keygen", [&] {
      client = scheme.client(Secret<Seed>{randomValue<Seed>()}.value, parallel());
      return client->evaluationKey();
    }));
    link.flush();
  }

  vm::PortValues run(const vm::PortValues &inputs) override {
    sendQuery(timed(stats, "encrypt", [&] { return client->encrypt(inputs); }));
    std::string answer = link.receiveBytes(sizes.answer);
    return timed(stats, "decrypt", [&] { return blamingPeer([&] { return client->decrypt(answer); }); });
  }

private:
  void sendQuery(std::string_view query) {
    link.sendBytes(query.substr(0, tagSize));
    link.sendBytes(query.substr(tagSize));
  }

  const Sizes sizes;
  const size_t tagSize;
  link::Link &link;
  std::unique_ptr<Client> client;
};

class ServerRole final : public TimedRole {
public:
  ServerRole(const vm::Program &program, Shared &shared, link::Link &link)
      : program(program), shared(shared), sizes(shared.scheme->sizes()), link(link),
        key(blamingPeer([&] { return shared.scheme->loadKey(link.receiveBytes(sizes.evaluationKey), loop); })) {}

  void preprocess(const vm::PortValues &, InputsId id) override { inputsId = id; }

  /// The server learns nothing, not even an output to all.
  vm::PortValues run(const vm::PortValues &inputs) override {
    const Scheme &scheme = *shared.scheme;
    auto model = timed(stats, "preprocess",
                       [&] { return shared.model.of(inputsId, [&] { return scheme.preprocess(inputs, loop); }); });
    std::string query = link.receiveBytes(scheme.queryTag().size());
    if (query != scheme.queryTag())
      throw Refused("the client runs another version of Quatrain, and the answer to its query could show the server's "
                    "inputs; have it upgrade to this version");
    query.resize(sizes.query);
    link.receive(std::as_writable_bytes(std::span(query)).subspan(scheme.queryTag().size()));
    link.sendBytes(timed(stats, "evaluate",
                         [&] { return blamingPeer([&] { return scheme.evaluate(*model, *key, query, loop); }); }));
    link.flush();
    return vm::PortValues(program.outputs.size());
  }

private:
  const vm::Program &program;
  Shared &shared;
  const Sizes sizes;
  link::Link &link;
  const ParallelFor loop = parallel();
  InputsId inputsId;
  std::unique_ptr<const ServerKey> key;
};

class SteppedLocalRun final : public LocalRun {
public:
  explicit SteppedLocalRun(std::shared_ptr<const Executable> shared)
      : executable(std::move(shared)), scheme(schemeOf(*executable)) {
    requireMemory(executable->protocol.memory(executable->program));
  }

  vm::PortValues run(const vm::PortValues &inputs) override {
    const vm::Program &program = executable->program;
    vm::checkInputs(program, vm::everyone, inputs);
    if (!key)
      key = timed(measured, "keygen", [&] {
        client = scheme.client(Secret<Seed>{randomValue<Seed>()}.value, parallel);
        return scheme.loadKey(sent("keygen", client->evaluationKey()), parallel);
      });
    auto clientParty = int32_t(scheme.clientParty());
    vm::PortValues weights = vm::visibleInputs(program, 1 - clientParty, inputs);
    timed(measured, "preprocess", [&] {
      if (model && weights == encodedWeights)
        return;
      model.reset();
      model = scheme.preprocess(weights, parallel);
      encodedWeights = std::move(weights);
    });
    std::string query = timed(measured, "encrypt", [&] {
      return sent("encrypt", client->encrypt(vm::visibleInputs(program, clientParty, inputs)));
    });
    std::string answer =
        timed(measured, "evaluate", [&] { return sent("evaluate", scheme.evaluate(*model, *key, query, parallel)); });
    return timed(measured, "decrypt", [&] { return client->decrypt(answer); });
  }

  const Stats &stats() const override { return measured; }
  void useThreads(unsigned threads) override { parallel = parallelOn(threads); }

private:
  std::string sent(const std::string &stage, std::string message) {
    measured.bytes[stage] += message.size();
    return message;
  }

  std::shared_ptr<const Executable> executable;
  const Scheme &scheme;
  ParallelFor parallel = parallelOn(0);
  Stats measured;
  vm::PortValues encodedWeights;
  std::unique_ptr<const Model> model;
  std::unique_ptr<Client> client;
  std::unique_ptr<const ServerKey> key;
};

} // namespace

const Scheme &schemeOf(const Executable &executable) { return *sharedBy(executable).scheme; }

std::unique_ptr<Role> Protocol::join(const Executable &executable, link::Mesh &mesh, const Digest &) const {
  Shared &shared = sharedBy(executable);
  if (mesh.self() == shared.scheme->clientParty())
    return std::make_unique<ClientRole>(*shared.scheme, mesh.onlyLink());
  return std::make_unique<ServerRole>(executable.program, shared, mesh.onlyLink());
}

std::unique_ptr<LocalRun> Protocol::runLocally(std::shared_ptr<const Executable> executable) const {
  return std::make_unique<SteppedLocalRun>(std::move(executable));
}

} // namespace quatrain::outsourced
