// A prover that strays from the protocol in one named way, in the second instance of a batch.
// Usage: ginger-test-prover FILE.qc HOST:PORT WAY
#include "runtime/core/files.h"
#include "runtime/proofs/ginger/prover.h"

#include <iostream>

namespace quatrain::ginger {
namespace {

constexpr size_t victim = 1;

class StrayProver final : public LocalProver {
public:
  StrayProver(const Pcp &pcp, const Workers &workers, Stats &stats, std::string way)
      : LocalProver(pcp, workers, stats, way == "forgetful" ? 0 : 1 << 30), way(std::move(way)) {}

  Claims commit() override {
    Claims claims = LocalProver::commit();
    if (way == "wrong-output")
      claims.outputs[victim][0]->front() ^= 1;
    if (way == "output-plus-prime")
      math::addTo(*reinterpret_cast<Fr::Integer *>(claims.outputs[victim][0]->data()), Fr::modulus);
    if (way == "output-outside-type")
      claims.outputs[victim][0]->back() ^= uint64_t{1} << 63;
    if (way == "other-commitment")
      claims.commitments[victim] = claims.commitments[0];
    if (way == "swapped-commitments")
      std::swap(claims.commitments[victim], claims.commitments[0]);
    if (way == "off-the-curve")
      claims.commitments[victim][1].x += math::Bn254::Fq::one();
    if (way == "false-failure") {
      claims.outputs.resize(victim);
      claims.commitments.resize(victim);
    }
    if (way == "extra-instance") {
      claims.outputs.push_back(claims.outputs[0]);
      claims.commitments.push_back(claims.commitments[0]);
    }
    return claims;
  }

  void answer(const TakeAnswers &take) override {
    size_t instance = 0;
    LocalProver::answer([&](std::span<const Fr> honest) {
      std::vector<Fr> answers(honest.begin(), honest.end());
      if (instance++ == victim)
        distort(answers);
      take(answers);
    });
  }

  std::vector<Fr> solve(size_t instance) const override {
    std::vector<Fr> wires = LocalProver::solve(instance);
    if (instance == victim && way == "wrong-witness")
      wires.back() += Fr::one();
    return wires;
  }

private:
  bool extend(std::vector<Fr> &wires, const ParallelFor &parallelFor) const override {
    LocalProver::extend(wires, parallelFor);
    // For an output that is a sum of products, every constraint still holds, and only the test of z ⊗ z can object.
    if (extended++ == victim && way == "wrong-product") {
      wires.back() += Fr::one();
      wires[1] += Fr::one();
    }
    return true;
  }

  void distort(std::vector<Fr> &answers) const {
    if (way == "affine")
      std::ranges::for_each(answers, [](Fr &answer) { answer += Fr::one(); });
    if (way == "squared")
      std::ranges::for_each(answers, [](Fr &answer) { answer = answer.squared(); });
    if (way == "one-test-shifted") {
      // Still linear, and read by no other test.
      answers[4] += Fr::one();
      answers[5] += Fr::one();
    }
    if (way == "unreduced")
      math::addTo(answers[3].montgomery, Fr::modulus);
    if (way == "hang-up")
      std::_Exit(0);
  }

  std::string way;
  /// There is one thread, so instances come in order.
  mutable size_t extended = 0;
};

void play(const char *path, const char *address, const char *way) {
  auto executable = std::make_shared<const Executable>(InputFile(path, "program").bytes());
  constexpr Seconds patience(60);
  Connection connection{link::connect(address, link::Reach::Loopback, patience), link::Security::none(),
                        link::Side::Connecting};
  Session session(executable, proverParty, std::move(connection), patience);
  auto pcp = Pcp::of(executable->program);
  Workers one(1);
  Stats stats;
  StrayProver prover(*pcp, one, stats, way);
  proveBatch(session, prover);
}

} // namespace
} // namespace quatrain::ginger

int main(int count, char **arguments) {
  if (count != 4)
    return 2;
  try {
    quatrain::ginger::play(arguments[1], arguments[2], arguments[3]);
  } catch (const quatrain::Error &error) {
    std::cerr << error.what() << '\n';
    return error.status;
  }
}
