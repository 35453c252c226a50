#include "runtime/crypto/math/curves.h"
#include "runtime/device/cuda/machine.h"
#include "test/cuda/benchmarks.h"
#include "test/cuda/comparisons.h"
#include "test/cuda/emulation/driver.h"
#include "test/runtime/support/expect.h"

#include <future>

namespace quatrain::test {
namespace {

using cuda::Machine;
using cuda::serially;
using device::Device;
using emulation::counts;
using emulation::install;
using G1 = math::Bn254::G1;
using Fr = math::Bn254::Fr;
using Group = device::GroupKernels<G1>;
using Field = device::FieldKernels<Fr>;

/// Bases on a device, with short scalars, which are quick to emulate.
struct Sum {
  Sum(Device device, size_t count)
      : points(cuda::awkwardBases<G1>(count)), scalars(cuda::scalarsOfKind<Fr>(1, count)),
        bases(device.kernels<Group>().bases(device::Mapped::of(points), {}, serially)) {}

  bool isRight(const ParallelFor &parallelFor = serially) const {
    return bases->sum(device::Scalars<Fr>::borrowing(scalars), parallelFor).toAffine() ==
           math::sumOfMultiples<G1>(points, scalars, serially).toAffine();
  }
  /// Whether a sum sends the card its bases, and not only its scalars.
  bool uploadsBases() const {
    uint64_t before = counts().uploadedBytes;
    EXPECT_TRUE(isRight());
    return counts().uploadedBytes - before > scalars.size() * sizeof(Fr);
  }

  std::vector<math::Affine<G1>> points;
  std::vector<Fr::Integer> scalars;
  std::unique_ptr<device::Bases<G1>> bases;
};

TEST(EmulatedMachine, SaysWhyNoCardIsUsable) {
  EXPECT_TRUE(throws<Unavailable>([] { Machine(install({.cards = 0})); }, "failed to start: no device"));
  EXPECT_TRUE(throws<Unavailable>([] { Machine(install({.capability = 75})); }, "need compute capability 8.0"));
  EXPECT_TRUE(throws<Unavailable>([] { Machine(install({.version = 11080})); }, "driver is too old"));
  EXPECT_TRUE(throws<Unavailable>([] { Machine(install({.memory = 1000})).testOneFamily(); }, "too little memory"));
  EXPECT_TRUE(throws<Unavailable>([] { Machine(install({.brokenKernel = "runSumRows"})).testOneFamily(); },
                                  "known-answer test"));
}

TEST(EmulatedMachine, TestsEachFamilyBeforeItsFirstUse) {
  auto expectCaught = []<typename Family>(const Family &, std::initializer_list<const char *> kernels) {
    for (const char *kernel : kernels) {
      Machine machine(install({.brokenKernel = kernel}));
      EXPECT_TRUE(throws<Unavailable>([&] { Device(machine).kernels<Family>(); }, "known-answer test")) << kernel;
    }
  };
  expectCaught(Group::onCpu(), {"runWeighBuckets", "runMultiplyFixed", "runDoublePoints"});
  expectCaught(Field::onCpu(), {"runTransformTile", "runAddTerms"});
  expectCaught(garbling::LaneKernels::onCpu(), {"runRunLevels"});
}

TEST(EmulatedMachine, KeepsBasesUntilItNeedsTheRoom) {
  Machine machine(install({.memory = 3 << 20}));
  cuda::Pool &pool = machine.card(0).pool;
  {
    Sum sum(Device(machine), 300);
    EXPECT_TRUE(sum.uploadsBases());
    EXPECT_FALSE(sum.uploadsBases());
    EXPECT_TRUE(throws<Unavailable>([&] { pool.allocate(4 << 20); }, "too little memory"));
    EXPECT_TRUE(sum.uploadsBases());
    EXPECT_FALSE(sum.uploadsBases());
    EXPECT_GT(pool.availableBytes(), pool.spareBytes());
  }
  EXPECT_EQ(pool.availableBytes(), pool.spareBytes());
}

TEST(EmulatedMachine, StreamsBasesThatExceedItsMemory) {
  constexpr size_t memory = 3 << 20, left = 400 << 10;
  Machine machine(install({.memory = memory}));
  Sum sum(Device(machine), left / sizeof(math::Affine<G1>) + 1);
  for (size_t i = 0; i < sum.scalars.size(); ++i)
    sum.scalars[i] = i % 50 == 0 ? sum.scalars[i] : Fr::Integer{};
  cuda::Buffer taken = machine.card(0).pool.allocate(memory - left);
  sum.bases = Device(machine).kernels<Group>().bases(device::Mapped::of(sum.points), {}, serially);
  EXPECT_TRUE(sum.isRight());
}

TEST(EmulatedMachine, SplitsASumBetweenItsCards) {
  Machine machine(install({.cards = 3}), {.chunk = 8, .share = 10});
  auto exercise = [](Device device) {
    return cuda::exerciseSums(device.kernels<Group>(), 35, 2, 3, serially, &device.kernels<Field>());
  };
  EXPECT_TRUE(Sum(Device(machine), 19).isRight());
  EXPECT_EQ(counts().launches[1], 0U);
  EXPECT_TRUE(exercise(Device(machine)) == exercise({}));
  std::vector<uint64_t> before = counts().launches;
  EXPECT_TRUE(Sum(Device(machine), 30).isRight());
  for (size_t card = 0; card < 3; ++card)
    EXPECT_GT(counts().launches[card], before[card]);
}

TEST(EmulatedMachine, IsSharedByThreadsAndSurvivesAnInterruption) {
  Machine machine(install({}), {.chunk = 16, .pinnedBytes = 256});
  Sum sum(Device(machine), 40);
  for (int stop : {1, 4, 7}) {
    auto interrupted = [&](size_t count, const std::function<void(size_t)> &task) {
      if (--stop == 0)
        throw RunFailed();
      serially(count, task);
    };
    EXPECT_THROW(sum.isRight(interrupted), RunFailed);
  }
  auto other = std::async(std::launch::async, [&] { return Sum(Device(machine), 9).isRight() && sum.isRight(); });
  EXPECT_TRUE(sum.isRight());
  EXPECT_TRUE(other.get());
}

TEST(EmulatedMachine, ReportsACardThatFailsAtAnyCall) {
  auto work = [](Machine &machine) {
    return cuda::exerciseQuotient(Device(machine).kernels<Field>(), 1, 2, 3, serially);
  };
  uint64_t calls = 0;
  {
    Machine machine(install({}), {.pinnedBytes = 4096});
    work(machine);
    calls = counts().calls;
  }
  size_t failures = 0;
  for (uint64_t sound = 0; sound < calls; sound += 1 + sound / 8)
    try {
      Machine machine(install({.soundCalls = sound}), {.pinnedBytes = 4096});
      EXPECT_TRUE(work(machine) == cuda::exerciseQuotient(Field::onCpu(), 1, 2, 3, serially)) << sound;
    } catch (const Unavailable &error) {
      failures += std::string_view(error.what()).find("an emulated failure") != std::string_view::npos;
    }
  EXPECT_GT(failures, 30U);
}

TEST(EmulatedMachine, RefusesMalformedEntriesAsTheCpuDoes) {
  Machine machine(install({}));
  auto witness = cuda::scalarsOfKind<Fr>(0, 5);
  auto expectRefused = [&](size_t offset, std::string_view bytes, std::string_view reason) {
    std::string entries =
        cuda::awkwardEntries<Fr>(9, 5, 4).replace(7 * device::entryBytes<Fr> + offset, bytes.size(), bytes);
    for (Device device : {Device(), Device(machine)})
      EXPECT_TRUE(throws<Refused>(
          [&] {
            device.kernels<Field>()
                .matrices({entries}, 5, 4, serially)
                ->evaluate(device::Scalars<Fr>::borrowing(witness), serially);
          },
          reason));
  };
  expectRefused(0, "\2", "does not exist");
  expectRefused(4, "\4", "does not exist");
  expectRefused(8, "\5", "does not exist");
  expectRefused(8, "\xff\xff\xff\xff", "does not exist");
  expectRefused(12, cuda::bytesOfAll(Fr::modulus), "not below the prime");
}

TEST(EmulatedMachine, RunsTheBenchmarks) {
  Machine machine(install({}));
  std::string json;
  for (const std::string &subject : benchmarkSubjects())
    if (subject.starts_with("bn254"))
      runBenchmarks(machine, subject, {.halvings = 24, .repeats = 1}, serially,
                    [&](const std::string &line) { json += line; });
  EXPECT_NE(json.find(R"("name": "bn254 proof")"), std::string::npos);
  EXPECT_NE(json.find(R"("runFillBuckets": )"), std::string::npos);
  EXPECT_EQ(json.find(R"("is_right": false)"), std::string::npos);
}

} // namespace
} // namespace quatrain::test
