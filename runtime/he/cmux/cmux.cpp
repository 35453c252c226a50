#include "runtime/he/cmux/cmux.h"

#include "model/migrations.h"
#include "runtime/core/taint.h"
#include "runtime/he/cmux/sanitizer.h"
#include "runtime/he/cmux/walk.h"

namespace quatrain::cmux {
namespace {

static_assert(branching::mostResultBits <= messageBits);

uint32_t modulusOf(const branching::LayeredProgram &layered) {
  if (layered.modulus != migrations::cmuxModulus && layered.modulus != currentModulus)
    refuseMalformed("its modulus is not one that this version knows");
  return layered.modulus;
}

/// For a server whose inputs are all public. An answer is the ciphertext of the start state.
class Scheme : public outsourced::Scheme {
public:
  Scheme(const vm::Program &program, const branching::LayeredProgram &layered, const Parameters &chosen)
      : program(program), layered(layered), chosen(chosen), arithmetic(chosen.gadget) {}

  uint32_t clientParty() const final { return layered.fedParty; }
  outsourced::Sizes sizes() const override { return sizesWith(arithmetic); }
  std::string parameters() const final { return chosen.describe(); }

  std::unique_ptr<outsourced::Client> client(const outsourced::Seed &secret, ParallelFor parallel) const override {
    return std::make_unique<Client>(*this, secret, std::move(parallel));
  }

  std::unique_ptr<const outsourced::Model> preprocess(const vm::PortValues &inputs,
                                                      const ParallelFor &) const override {
    return std::make_unique<Model>(branching::tabulate(layered, program, inputs));
  }

  std::unique_ptr<const outsourced::ServerKey> loadKey(std::string_view bytes, const ParallelFor &) const final {
    return std::make_unique<Key>(arithmetic.expand(bytes));
  }

  std::string evaluate(const outsourced::Model &model, const outsourced::ServerKey &key, std::string_view query,
                       const ParallelFor &parallel) const override {
    return arithmetic.answer(walk(arithmetic, static_cast<const Model &>(model).diagram, query, parallel),
                             static_cast<const Key &>(key).rows);
  }

  virtual Cost cost() const {
    return {{{"length", layered.symbolBits.size()},
             {"width", layered.width},
             {"most_products", layered.mostStates()},
             {"bytes", sizes().query + sizes().answer}},
            {}};
  }

  const vm::Program &program;
  const branching::LayeredProgram layered;
  const Parameters chosen;
  const Arithmetic arithmetic;

protected:
  class Client : public outsourced::Client {
  public:
    Client(const Scheme &scheme, const outsourced::Seed &seed, ParallelFor parallel)
        : scheme(scheme), secret(scheme.arithmetic.secret(seed)), parallel(std::move(parallel)) {}

    std::string evaluationKey() const final { return scheme.arithmetic.publicKey(secret); }

    /// The bits come last.
    std::string encrypt(const vm::PortValues &inputs) const override {
      SecretVector<uint8_t> bits = branching::fedBits(scheme.layered, scheme.program, inputs);
      markSecret(std::as_bytes(std::span(bits)));
      std::string query(scheme.sizes().query, 0);
      parallel(bits.size(), [&](size_t at) {
        std::string bit = scheme.arithmetic.encryptBit(secret, bits[at]);
        bit.copy(&query[query.size() - (bits.size() - at) * bit.size()], bit.size());
      });
      return query;
    }

    vm::PortValues decrypt(std::string_view answer) const final {
      uint32_t result = madePublic(resultOf(answer));
      if (result >> branching::resultBits(scheme.program))
        throw BadPeer("the answer is not one that the program can give");
      return branching::outputsOf(scheme.program, result);
    }

  protected:
    virtual uint32_t resultOf(std::string_view answer) const { return scheme.arithmetic.decrypt(secret, answer); }

  private:
    const Scheme &scheme;
    const he::Words secret;
    const ParallelFor parallel;
  };

  outsourced::Sizes sizesWith(const Arithmetic &used) const {
    return {used.publicKeyBytes(), layered.steps.size() * used.bitBytes(), used.answerBytes()};
  }

private:
  struct Model final : outsourced::Model {
    explicit Model(branching::Diagram diagram) : diagram(std::move(diagram)) {}
    branching::Diagram diagram;
  };

  struct Key final : outsourced::ServerKey {
    explicit Key(Rows rows) : rows(std::move(rows)) {}
    Rows rows;
  };
};

/// For a server with secrets. A query is a tag, the sanitizer's key and the bits, and an answer is the sanitizer's.
class PrivateScheme final : public Scheme {
public:
  PrivateScheme(const vm::Program &program, const branching::LayeredProgram &layered, const Parameters &chosen)
      : Scheme(program, layered, chosen), sanitizer(chosen.sanitizing.value(), chosen.gadget.modulus),
        tag(sha256({chosen.describe()})) {}

  outsourced::Sizes sizes() const override {
    outsourced::Sizes bare = sizesWith(arithmetic);
    return {bare.evaluationKey, tag.size() + sanitizer.parameters.keyBytes() + bare.query,
            sanitizer.parameters.answerBytes()};
  }

  outsourced::Sizes firstSizes() const override {
    return sizesWith(Arithmetic(Parameters::bare(chosen.gadget.modulus, layered.steps.size()).gadget));
  }

  std::string_view queryTag() const override { return bytesOf(tag); }

  std::unique_ptr<outsourced::Client> client(const outsourced::Seed &secret, ParallelFor parallel) const override {
    return std::make_unique<PrivateClient>(*this, secret, std::move(parallel));
  }

  /// All work on the inputs waits for a query. Else its absence would show that they are those of the last run.
  std::unique_ptr<const outsourced::Model> preprocess(const vm::PortValues &inputs,
                                                      const ParallelFor &) const override {
    plan();
    return std::make_unique<Inputs>(inputs);
  }

  std::string evaluate(const outsourced::Model &model, const outsourced::ServerKey &, std::string_view query,
                       const ParallelFor &parallel) const override {
    if (!query.starts_with(queryTag()))
      refuseMalformed("a query has other parameters");
    std::string_view key = query.substr(tag.size(), sanitizer.parameters.keyBytes());
    branching::Transitions transitions(plan(), program, static_cast<const Inputs &>(model).values);
    SecretVector<Rlwe> starts = walk(arithmetic, plan(), transitions, query.substr(tag.size() + key.size()), parallel);
    SecretVector<Lwe> bits(sanitizer.parameters.resultBits, sanitizer.extract({}, 0));
    for (size_t part = 0; part < starts.size(); ++part) {
      uint32_t given = layered.resultCode(plan().parts[part].results, [](uint32_t) { return -1; });
      for (unsigned bit = 0; bit < bits.size(); ++bit)
        if (given >> bit & 1)
          bits[bit] = sanitizer.extract(starts[part], bit);
    }
    return sanitizer.answer(bits, key, parallel);
  }

  Cost cost() const override {
    Work work(plan());
    Cost cost = Scheme::cost();
    cost.counts["width"] = std::max<uint64_t>(layered.width, work.width);
    cost.counts["most_products"] = work.products;
    cost.counts["selections"] = work.selections;
    return cost;
  }

private:
  struct Inputs final : outsourced::Model {
    explicit Inputs(vm::PortValues given) : values(std::move(given)) {}
    ~Inputs() override {
      for (std::optional<vm::Words> &words : values)
        if (words)
          wipe(words->data(), 8 * words->size());
    }
    vm::PortValues values;
  };

  class PrivateClient final : public Client {
  public:
    PrivateClient(const PrivateScheme &scheme, const outsourced::Seed &seed, ParallelFor parallel)
        : Client(scheme, seed, std::move(parallel)), owner(scheme), seed{seed} {}

    std::string encrypt(const vm::PortValues &inputs) const override {
      std::string query = Client::encrypt(inputs), key = owner.sanitizer.key(seed.value);
      std::ranges::copy(key, std::ranges::copy(owner.queryTag(), query.begin()).out);
      return query;
    }

  private:
    uint32_t resultOf(std::string_view answer) const override {
      return answer.size() == owner.sizes().answer ? owner.sanitizer.decrypt(seed.value, answer)
                                                   : Client::resultOf(answer);
    }

    const PrivateScheme &owner;
    const Secret<outsourced::Seed> seed;
  };

  /// Made at the first use, which a client never makes.
  const branching::Plan &plan() const {
    std::lock_guard lock(mutex);
    return planned ? *planned : planned.emplace(layered, program);
  }

  const Sanitizer sanitizer;
  const Digest tag;
  mutable std::mutex mutex;
  mutable std::optional<branching::Plan> planned;
};

std::unique_ptr<Scheme> schemeFor(const vm::Program &program) {
  branching::LayeredProgram layered = branching::layeredProgramOf(program);
  if (program.parties.size() != 2 || layered.fedParty == vm::everyone)
    refuseMalformed("it has no client and server");
  if (layered.security == 0 || layered.security > mostStatisticalBits)
    refuseMalformed("its statistical security is out of range");
  if (!branching::hasServerSecrets(layered, program))
    return std::make_unique<Scheme>(program, layered, Parameters::bare(modulusOf(layered), layered.steps.size()));
  return std::make_unique<PrivateScheme>(program, layered,
                                         Parameters::sanitized(modulusOf(layered), layered.steps.size(),
                                                               branching::resultBits(program), layered.security));
}

class Cmux final : public outsourced::Protocol {
  std::unique_ptr<outsourced::Scheme> open(const vm::Program &program) const override { return schemeFor(program); }

  Cost cost(const vm::Program &program) const override { return schemeFor(program)->cost(); }

  uint64_t memory(const vm::Program &program) const override {
    std::unique_ptr<Scheme> scheme = schemeFor(program);
    return 2 * scheme->sizes().query + 2 * sizeof(Rlwe) * scheme->layered.width + vm::portBytes(program);
  }

  std::string describe(const vm::Program &program) const override {
    return branching::dotOf(branching::layeredProgramOf(program));
  }
};

} // namespace

const outsourced::Protocol &protocol() {
  static const Cmux instance;
  return instance;
}

} // namespace quatrain::cmux
