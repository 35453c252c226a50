// The client's and the server's side of a schedule's layers.
#pragma once

#include "model/he/schedule.h"
#include "runtime/he/rlwe/evaluator.h"
#include "runtime/he/rlwe/values.h"

namespace quatrain::he {

/// A schedule that has passed `verify`.
struct Plan {
  explicit Plan(Schedule decoded) : schedule(std::move(decoded)), order(verify(schedule)), keys(keysOf(schedule)) {}

  /// One party's values of stage 0, for each plaintext modulus. With nothing `fed`, what it holds is 0.
  std::vector<Values> start(Side side, const vm::FedBits *fed) const;
  /// Made at the first call, for all of a server's models and keys.
  const Context &serverContext() const;
  Words slotsOf(Packing packing, const Values &values) const;

  const Schedule schedule;
  const RecipeOrder order;
  const KeySet keys;

private:
  mutable std::mutex contextMutex;
  mutable std::unique_ptr<const Context> context;
};

/// The plan outlives all that follows.
class Client {
public:
  Client(const Plan &plan, const Seed &secret, ParallelFor parallel);

  std::string evaluationKey() const { return key.evaluationKey(plan.keys); }
  std::string encrypt(const Layer &layer, std::span<const Values> values) const;
  /// Sets the layer's results. Throws `Refused`.
  void decrypt(const Layer &layer, std::string_view answer, std::span<Values> values) const;

  const Plan &plan;
  const Context context;
  const Arithmetic arithmetic;
  const SecretKey key;
};

/// The server's plaintexts of stage 0, encoded once for any number of queries and clients. Threads may share it.
class Model {
public:
  Model(const Plan &plan, const vm::FedBits &fed, const ParallelFor &parallel);

  struct Use {
    uint32_t plain, packing;
    Base base;
    bool isAddend;
    auto operator<=>(const Use &) const = default;
  };
  /// Null if the plaintext is of a later stage.
  const Poly *find(const Use &use) const;
  Poly encode(const Arithmetic &arithmetic, const Use &use, const Values &values) const;

  const Plan &plan;
  const std::vector<Values> values;

private:
  std::map<Use, Poly> encoded;
};

/// Answers one client, for one thread at a time.
class Server {
public:
  /// Whether the client gets a layer's results whole, or masked, with the server keeping the other share of each.
  enum class Results { Revealed, Shared };

  /// The key is in the plan's `serverContext`.
  Server(const Model &model, const EvaluationKey &key, ParallelFor parallel)
      : model(model), key(key), arithmetic(model.plan.serverContext(), std::move(parallel)) {}

  /// Throws `Refused` for a malformed query.
  std::string answer(const Layer &layer, std::string_view query, std::span<Values> values, Results results) const;

  /// Reads the layer's inputs for one plaintext modulus, and gives every step's ciphertext to `observe` as it is made.
  void evaluate(const Layer &layer, uint32_t plain, Unpacker &query, const Values &values,
                const std::function<void(uint32_t step, const Ciphertext &)> &observe) const;

private:
  Ciphertext combine(const Step &step, uint32_t plain, std::span<const Ciphertext> earlier, const Values &values) const;

  const Model &model;
  const EvaluationKey &key;
  const Arithmetic arithmetic;
};

} // namespace quatrain::he
