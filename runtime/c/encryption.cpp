#include "runtime/c/handles.h"
#include "runtime/he/outsourced/files.h"

using namespace quatrain;
using namespace quatrain::c;

struct quatrain_secret_key {
  std::shared_ptr<const Described> described;
  outsourced::SecretKey key;
};

struct quatrain_evaluation_key {
  outsourced::EvaluationKey key;
};

struct quatrain_model {
  std::unique_ptr<const outsourced::EncodedInputs> encoded;
  /// In place of those if there are coins, which each query needs afresh.
  std::unique_ptr<const quatrain_inputs> given;
};

namespace {

int32_t clientOf(const Described &described) {
  return static_cast<int32_t>(outsourced::schemeOf(*described.executable).clientParty());
}

std::unique_ptr<const outsourced::EncodedInputs> encode(const quatrain_inputs &inputs) {
  Complete own(inputs, 1 - clientOf(*inputs.described));
  return std::make_unique<outsourced::EncodedInputs>(inputs.described->executable, own.values(), allThreads);
}

} // namespace

quatrain_status quatrain_keygen(const quatrain_program *program, quatrain_secret_key **key) {
  return making(key, [&] {
    const auto &described = required(program, "program")->described;
    return new quatrain_secret_key{described, {described->executable, allThreads}};
  });
}

quatrain_status quatrain_secret_key_from_bytes(const quatrain_program *program, const void *bytes, size_t size,
                                               quatrain_secret_key **key) {
  return making(key, [&] {
    const auto &described = required(program, "program")->described;
    return new quatrain_secret_key{described, {described->executable, viewOf(bytes, size), allThreads}};
  });
}

quatrain_status quatrain_secret_key_to_bytes(const quatrain_secret_key *key, quatrain_bytes **bytes) {
  return making(bytes, [&] { return new quatrain_bytes{required(key, "key")->key.file()}; });
}

quatrain_status quatrain_secret_key_evaluation_key(const quatrain_secret_key *key, quatrain_bytes **bytes) {
  return making(bytes, [&] { return new quatrain_bytes{required(key, "key")->key.evaluationKeyFile()}; });
}

void quatrain_secret_key_free(quatrain_secret_key *key) { delete key; }

quatrain_status quatrain_encrypt(const quatrain_secret_key *key, const quatrain_inputs *inputs,
                                 quatrain_bytes **query) {
  return making(query, [&] {
    const Described &described = *required(key, "key")->described;
    Complete own(madeFor(described, inputs), clientOf(described));
    return new quatrain_bytes{key->key.encrypt(own.values())};
  });
}

quatrain_status quatrain_decrypt_answer(const quatrain_secret_key *key, const void *query, size_t query_size,
                                        const void *answer, size_t answer_size, quatrain_outputs **outputs) {
  return making(outputs, [&] {
    Digest name = required(key, "key")->key.nameOf(viewOf(query, query_size));
    return new quatrain_outputs{key->described, key->key.decrypt(viewOf(answer, answer_size), name)};
  });
}

quatrain_status quatrain_evaluation_key_from_bytes(const quatrain_program *program, const void *bytes, size_t size,
                                                   quatrain_evaluation_key **key) {
  return making(key, [&] {
    const auto &executable = required(program, "program")->described->executable;
    return new quatrain_evaluation_key{{executable, viewOf(bytes, size), allThreads}};
  });
}

void quatrain_evaluation_key_free(quatrain_evaluation_key *key) { delete key; }

quatrain_status quatrain_model_new(const quatrain_inputs *inputs, quatrain_model **model) {
  return making(model, [&] {
    const Described &described = *required(inputs, "inputs")->described;
    auto encoded = encode(*inputs);
    if (described.settable.size() == described.inputs.size())
      return new quatrain_model{std::move(encoded), nullptr};
    return new quatrain_model{nullptr, std::make_unique<quatrain_inputs>(*inputs)};
  });
}

void quatrain_model_free(quatrain_model *model) { delete model; }

quatrain_status quatrain_evaluate(const quatrain_evaluation_key *key, const quatrain_model *model, const void *query,
                                  size_t size, quatrain_bytes **answer) {
  return making(answer, [&] {
    auto fresh = required(model, "model")->given ? encode(*model->given) : nullptr;
    const outsourced::EncodedInputs &inputs = fresh ? *fresh : *model->encoded;
    return new quatrain_bytes{required(key, "key")->key.evaluate(inputs, viewOf(query, size), allThreads)};
  });
}
