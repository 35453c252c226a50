#include "runtime/crypto/ot/ot.h"

#include "runtime/crypto/ot/checked.h"
#include "runtime/crypto/ot/iknp.h"

namespace quatrain::ot {

std::unique_ptr<Sender> makeSender(Adversary adversary, link::Link &link, const Digest &linkId, const Block &delta) {
  auto sender = makeIknpSender(link, linkId, delta);
  return adversary == Adversary::Malicious ? checked(std::move(sender), link) : std::move(sender);
}

std::unique_ptr<Receiver> makeReceiver(Adversary adversary, link::Link &link, const Digest &linkId) {
  auto receiver = makeIknpReceiver(link, linkId);
  return adversary == Adversary::Malicious ? checked(std::move(receiver), link) : std::move(receiver);
}

uint64_t traffic(Adversary adversary, uint64_t count) {
  return (paddedRows(count) + (adversary == Adversary::Malicious ? checkBlocks : 0)) * sizeof(Block);
}

} // namespace quatrain::ot
