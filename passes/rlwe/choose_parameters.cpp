#include "model/watch.h"
#include "passes/refusal.h"
#include "passes/rlwe/export.h"
#include "passes/rlwe/passes.h"

using namespace mlir;

namespace quatrain {
using namespace rlwe;

#define GEN_PASS_DEF_CHOOSEPARAMETERS
#include <passes/rlwe/Passes.h.inc>

namespace {

class ModulusSearch {
public:
  explicit ModulusSearch(ScheduleOp schedule)
      : schedule(schedule), given(parametersOf(schedule)), hasKeys(needsKeys(schedule)),
        firstBits(std::bit_width(std::ranges::max(given.plain)) + he::limbHeadroom) {}

  std::optional<he::Parameters> run() const {
    constexpr unsigned leastBits = 30;
    const unsigned shortest = std::max(leastBits, firstBits - he::limbHeadroom + 1),
                   budget = he::secureModulusBits(given.degree);
    for (unsigned limbs = 1, primes = 1 + hasKeys; (primes - 1) * shortest + firstBits <= budget; ++limbs, ++primes) {
      unsigned longest =
          std::min({lattice::maxPrimeBits, budget / primes, (budget - firstBits) / std::max(primes - 1, 1U)});
      std::optional<he::Parameters> best = attempt(limbs, longest);
      for (unsigned low = shortest; best && low < longest;) {
        unsigned middle = (low + longest) / 2;
        if (std::optional<he::Parameters> shorter = attempt(limbs, middle))
          std::tie(best, longest) = std::pair(std::move(shorter), middle);
        else
          low = middle + 1;
      }
      if (best || longest < lattice::maxPrimeBits)
        return best;
    }
    return std::nullopt;
  }

private:
  /// So many limbs of so many bits, if they hold the noise.
  std::optional<he::Parameters> attempt(unsigned limbs, unsigned bits) const {
    Watch::checkpoint();
    he::Parameters parameters{given.degree, {}, 0, given.plain};
    uint64_t prime = uint64_t{1} << bits;
    if (hasKeys)
      parameters.special = prime = lattice::primeBelow(prime, he::primeStep);
    if (bits < firstBits)
      parameters.limbs.push_back(lattice::primeBelow(uint64_t{1} << firstBits, he::primeStep));
    while (parameters.limbs.size() < limbs)
      parameters.limbs.push_back(prime = lattice::primeBelow(prime, he::primeStep));
    return holdsNoise(schedule, parameters) ? std::optional(parameters) : std::nullopt;
  }

  ScheduleOp schedule;
  he::Parameters given;
  bool hasKeys;
  /// What the first limb needs, which is all that is left of an answer's modulus.
  unsigned firstBits;
};

struct ChooseParameters : ThrowingPass<impl::ChooseParametersBase<ChooseParameters>> {
  void runOrThrow() override {
    ScheduleOp schedule = getOperation();
    if (failed(verifyReadyForLevels(schedule)))
      return signalPassFailure();
    std::optional<he::Parameters> chosen = ModulusSearch(schedule).run();
    if (!chosen)
      throw ThrownRefusal{schedule.getLoc(),
                          "no secure modulus holds the noise at ring degree " + std::to_string(schedule.getDegree())};
    schedule.setLimbs(llvm::to_vector_of<int64_t>(chosen->limbs));
    schedule.setSpecial(chosen->special ? std::optional(chosen->special) : std::nullopt);
  }
};

} // namespace
} // namespace quatrain
