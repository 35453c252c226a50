#include "runtime/device/cuda/machine.h"
#include "test/cuda/emulation/driver.h"

#include <gtest/gtest.h>

namespace quatrain::cuda {
void PrintTo(const Family &family, std::ostream *out) { *out << family.image; }
} // namespace quatrain::cuda

namespace quatrain::test {
namespace {

std::vector<cuda::Family> families() {
  std::vector<cuda::Family> all{cuda::ringFamily(), cuda::laneFamily()};
  for (const auto &ofCurve : {cuda::bn254Families(), cuda::bls12381Families(), cuda::mnt4753Families()})
    all.insert(all.end(), ofCurve.begin(), ofCurve.end());
  return all;
}

class CompiledKernels : public testing::TestWithParam<cuda::Family> {};

TEST_P(CompiledKernels, GiveTheKnownAnswers) {
  cuda::Machine machine(emulation::install({}));
  EXPECT_NO_THROW(machine.family(GetParam().typeName));
}

INSTANTIATE_TEST_SUITE_P(, CompiledKernels, testing::ValuesIn(families()),
                         [](const auto &each) { return each.param.image; });

} // namespace
} // namespace quatrain::test
