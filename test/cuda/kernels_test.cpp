#include "runtime/device/cuda/machine.h"
#include "test/cuda/comparisons.h"
#include "test/cuda/emulation/driver.h"

#include <gtest/gtest.h>

namespace quatrain::test {
namespace {

class EmulatedKernels : public testing::TestWithParam<std::string> {};

TEST_P(EmulatedKernels, EqualTheCpuBitForBit) {
  const std::vector<Comparison> all = comparisons(Scale::Small)[GetParam()];
  std::vector<std::string> wanted;
  for (const Comparison &comparison : all)
    wanted.push_back(comparison.run({}, cuda::serially));
  for (bool isTight : {false, true}) {
    // How work is cut up is the same for every group, so the slowest are spared it.
    if (isTight && GetParam().ends_with("g2") && !GetParam().starts_with("bn254"))
      continue;
    cuda::Machine machine(emulation::install({}), isTight ? tightLimits : cuda::Limits());
    for (size_t index = 0; index < all.size(); ++index)
      EXPECT_TRUE(all[index].run(device::Device(machine), cuda::serially) == wanted[index])
          << all[index].name << (isTight ? ", under tight limits" : "");
  }
}

std::vector<std::string> subjects() {
  std::vector<std::string> names;
  for (const auto &[name, all] : comparisons(Scale::Small))
    names.push_back(name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(, EmulatedKernels, testing::ValuesIn(subjects()), [](const auto &each) { return each.param; });

} // namespace
} // namespace quatrain::test
