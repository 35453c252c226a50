#include "runtime/he/bfv/bfv.h"

#include "model/he/costs.h"
#include "model/payloads/bfv.h"
#include "model/vm/integers.h"
#include "runtime/core/taint.h"
#include "runtime/he/rlwe/roles.h"
#include "runtime/vm/machine.h"
#include "runtime/vm/secrecy.h"

namespace quatrain::bfv {
namespace {

/// Puts a number together from its residues.
class Remainders {
public:
  explicit Remainders(std::span<const uint64_t> primes) {
    for (uint64_t prime : primes)
      product *= prime;
    for (uint64_t prime : primes) {
      mpz_class others = product / prime;
      units.emplace_back(others * he::Modulus(prime).inverse(mpz_fdiv_ui(others.get_mpz_t(), prime)));
    }
  }

  /// Throws `BadPeer` if it is outside the range, as it is only if the server has not followed the program.
  mpz_class read(std::span<const he::Values> values, uint32_t index,
                 const std::pair<mpz_class, mpz_class> &range) const {
    mpz_class number = -range.first;
    for (size_t plain = 0; plain < units.size(); ++plain)
      number += units[plain] * madePublic(values[plain].numbers[index]);
    mpz_mod(number.get_mpz_t(), number.get_mpz_t(), product.get_mpz_t());
    if ((number += range.first) > range.second)
      throw BadPeer("the answer is not one that the program can give");
    return number;
  }

private:
  mpz_class product = 1;
  std::vector<mpz_class> units;
};

class Scheme final : public outsourced::Scheme {
public:
  Scheme(const vm::Program &program, Payload decoded)
      : program(program), payload(std::move(decoded)), plan(std::move(payload.schedule)) {
    uint64_t results = payload.hasVerdict;
    for (const vm::Port &port : program.outputs)
      results += port.count;
    if (program.parties.size() != 2 || program.locals.size() != 2 || plan.schedule.layers.size() != 1 ||
        payload.ranges.size() != program.outputs.size() ||
        payload.firstResult + results > plan.order.stageOfValue.size())
      refuseMalformed("its schedule does not match its parties and ports");
  }

  uint32_t clientParty() const override { return payload.client; }

  outsourced::Sizes sizes() const override {
    he::Counts counts = he::countsOf(plan.schedule);
    return {he::evaluationKeyBytes(plan.schedule.parameters, plan.keys), counts.queryBytes, counts.answerBytes};
  }

  std::string parameters() const override { return plan.schedule.parameters.describe(); }

  std::unique_ptr<outsourced::Client> client(const outsourced::Seed &secret, ParallelFor parallel) const override {
    return std::make_unique<Client>(*this, secret, std::move(parallel));
  }

  std::unique_ptr<const outsourced::Model> preprocess(const vm::PortValues &inputs,
                                                      const ParallelFor &parallel) const override {
    return std::make_unique<Model>(*this, vm::runLocal(program, 1 - payload.client, inputs), parallel);
  }

  std::unique_ptr<const outsourced::ServerKey> loadKey(std::string_view bytes,
                                                       const ParallelFor &parallel) const override {
    return std::make_unique<Key>(*this, bytes, parallel);
  }

  std::string evaluate(const outsourced::Model &given, const outsourced::ServerKey &key, std::string_view query,
                       const ParallelFor &parallel) const override {
    const he::Model &model = static_cast<const Model &>(given).encoded;
    std::vector<he::Values> values = model.values;
    return he::Server(model, static_cast<const Key &>(key).key, parallel)
        .answer(layer(), query, values, he::Server::Results::Revealed);
  }

  const vm::Program &program;
  Payload payload;
  const he::Plan plan;

private:
  struct Model final : outsourced::Model {
    Model(const Scheme &scheme, const vm::FedBits &fed, const ParallelFor &parallel)
        : encoded(scheme.plan, fed, parallel) {}
    he::Model encoded;
  };

  struct Key final : outsourced::ServerKey {
    Key(const Scheme &scheme, std::string_view bytes, const ParallelFor &parallel)
        : key(he::Arithmetic(scheme.plan.serverContext(), parallel), scheme.plan.keys, bytes) {}
    he::EvaluationKey key;
  };

  class Client final : public outsourced::Client {
  public:
    Client(const Scheme &scheme, const outsourced::Seed &secret, ParallelFor parallel)
        : scheme(scheme), client(scheme.plan, secret, std::move(parallel)) {}

    std::string evaluationKey() const override { return client.evaluationKey(); }

    std::string encrypt(const vm::PortValues &inputs) const override {
      vm::FedBits fed = vm::runLocal(scheme.program, scheme.payload.client, inputs);
      return client.encrypt(scheme.layer(), scheme.plan.start(he::Side::Client, &fed));
    }

    vm::PortValues decrypt(std::string_view answer) const override {
      std::vector<he::Values> values = scheme.plan.start(he::Side::Client, nullptr);
      client.decrypt(scheme.layer(), answer, values);
      return scheme.outputsOf(values);
    }

  private:
    const Scheme &scheme;
    he::Client client;
  };

  const he::Layer &layer() const { return plan.schedule.layers[0]; }

  vm::PortValues outputsOf(std::span<const he::Values> values) const {
    Remainders remainders(plan.schedule.parameters.plain);
    uint32_t next = payload.firstResult;
    if (payload.hasVerdict && remainders.read(values, next++, {0, 1}) == 0)
      throw RunFailed();
    vm::PortValues outputs = vm::blankOutputs(program, vm::everyone);
    for (size_t port = 0; port < outputs.size(); ++port)
      for (size_t words = program.outputs[port].type.words(), at = 0; at < outputs[port]->size(); at += words)
        vm::setWords({&(*outputs[port])[at], words}, remainders.read(values, next++, payload.ranges[port]));
    return outputs;
  }
};

class Bfv final : public outsourced::Protocol {
  std::unique_ptr<outsourced::Scheme> open(const vm::Program &program) const override {
    return std::make_unique<Scheme>(program, decodePayload(program.payload));
  }

  Cost cost(const vm::Program &program) const override {
    Scheme scheme(program, decodePayload(program.payload));
    Cost cost{he::reportOf(scheme.plan.schedule), costsBySite(program)};
    cost.counts["bytes"] = scheme.sizes().query + scheme.sizes().answer;
    if (uint64_t words = vm::scannedWords(program))
      cost.counts["scanned_words"] = words;
    he::Counts counts = he::countsOf(scheme.plan.schedule);
    cost.layers = {{"he", he::describe(counts), he::none, counts.seconds, cost.counts["bytes"]}};
    return cost;
  }

  uint64_t memory(const vm::Program &program) const override {
    return he::serverMemory(decodePayload(program.payload).schedule) + vm::portBytes(program);
  }

  std::string describe(const vm::Program &program) const override {
    return he::describe(decodePayload(program.payload).schedule);
  }
};

} // namespace

const outsourced::Protocol &protocol() {
  static const Bfv instance;
  return instance;
}

} // namespace quatrain::bfv
