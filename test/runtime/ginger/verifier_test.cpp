#include "runtime/core/files.h"
#include "runtime/device/device.h"
#include "runtime/proofs/ginger/verifier.h"

#include <gtest/gtest.h>

namespace quatrain::ginger {
namespace {

TEST(GingerVerifier, KeepsItsSecretsFromAGpu) {
  struct Untouchable final : device::Cards {
    std::vector<device::CardFacts> facts() const override { return {}; }
    uint64_t freeBytes() override { return UINT64_MAX; }
    const void *family(std::string_view) override { throw Unavailable("the verifier asks for a GPU's kernels"); }
  } cards;
  const Executable executable(InputFile(QUATRAIN_STORED_FILES "/0.2.0/ginger.qc", "program").bytes());
  const auto pcp = Pcp::of(executable.program);
  const Workers workers(1);
  device::standInForCards(&cards);
  device::choose(device::Choice::Cuda);
  Verifier verifier(*pcp, workers);
  EXPECT_NO_THROW(EXPECT_FALSE(verifier.encrypt()[0].empty()));
  EXPECT_NO_THROW(verifier.challenge());
  device::choose(device::Choice::Auto);
  device::standInForCards(nullptr);
}

} // namespace
} // namespace quatrain::ginger
