// Times the steps of BFV on one thread, in microseconds, for bench/bfv.py: he_steps DEGREE LIMBS BITS
#include "model/watch.h"
#include "runtime/he/rlwe/evaluator.h"

#include <iostream>

using namespace quatrain;
using namespace quatrain::he;

namespace {

template <typename Work> double leastMicroseconds(Work work) {
  double least = 1e30;
  for (Clock::time_point first = Clock::now(), start = first; start - first < Seconds(0.25); start = Clock::now()) {
    work();
    least = std::min(least, 1e6 * Seconds(Clock::now() - start).count());
  }
  return least;
}

} // namespace

int main(int argc, char **argv) {
  if (argc != 4)
    return 2;
  auto degree = uint32_t(std::stoul(argv[1])), limbs = uint32_t(std::stoul(argv[2]));
  Parameters parameters{degree, {}, lattice::primeBelow(uint64_t{1} << std::stoul(argv[3]), primeStep), {786433}};
  for (uint64_t prime = parameters.special; parameters.limbs.size() < limbs;)
    parameters.limbs.push_back(prime = lattice::primeBelow(prime, primeStep));
  parameters.verify();
  Context context(parameters, Context::Place::Client);
  Arithmetic arithmetic(context, parallelOn(1));
  SecretKey secret(arithmetic, randomValue<Seed>());
  KeySet keys{{0, limbs}, {1, limbs}};
  EvaluationKey key(arithmetic, keys, secret.evaluationKey(keys));
  Evaluator evaluator(arithmetic, key, 0);
  Words slots = Sampler().uniform(degree, Modulus(786433));
  std::string query;
  secret.encrypt(query, slots, 0);
  secret.encrypt(query, slots, 0);
  Unpacker unpacker(query);
  Ciphertext x = readQuery(arithmetic, unpacker), y = readQuery(arithmetic, unpacker);
  Poly factor = arithmetic.encodeFactor(slots, 0, x.base);
  Digits digits = evaluator.decompose(x);
  Row row = context.upload(slots);
  RowOp forward{RowOp::Kind::Forward, 0, row.get(), {{row.get()}}};
  Summand summand{&x, &factor};
  auto switched = [&](const Ciphertext &ciphertext, uint32_t rotation) {
    return evaluator.divide(evaluator.switchKey(ciphertext, evaluator.decompose(ciphertext), rotation));
  };
  std::cout << "{\"modulus_bits\": " << parameters.modulusBits()
            << ", \"ntt\": " << leastMicroseconds([&] { arithmetic.run({&forward, 1}); })
            << ", \"plain\": " << leastMicroseconds([&] { evaluator.combine(x.base, {&summand, 1}, nullptr); })
            << ", \"hoisted\": " << leastMicroseconds([&] { evaluator.switchKey(x, digits, 1); })
            << ", \"rotate\": " << leastMicroseconds([&] { switched(x, 1); })
            << ", \"multiply\": " << leastMicroseconds([&] { switched(evaluator.multiply(x, y), 0); }) << "}\n";
}
