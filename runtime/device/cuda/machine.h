// This machine's cards, and the families of kernels that they run.
#pragma once

#include "runtime/device/cards.h"
#include "runtime/device/cuda/card.h"
#include "runtime/device/cuda/exercises.h"

#include <typeinfo>

namespace quatrain::cuda {

class Machine;

struct Family {
  std::string_view typeName;
  const char *image;
  /// The fingerprint of what the CPU gives for `exerciseAtFirstUse`.
  uint64_t knownAnswer;
  std::shared_ptr<const void> (*make)(Machine &machine, size_t card, const char *image);
  std::string (*exercise)(const void *kernels);
};

template <typename Interface, typename OnCard> Family familyOf(const char *image, uint64_t knownAnswer) {
  return {typeid(Interface).name(), image, knownAnswer,
          [](Machine &machine, size_t card, const char *name) -> std::shared_ptr<const void> {
            return std::shared_ptr<const Interface>(std::make_shared<OnCard>(machine, card, name));
          },
          [](const void *kernels) { return exerciseAtFirstUse(*static_cast<const Interface *>(kernels)); }};
}

std::vector<Family> bn254Families(), bls12381Families(), mnt4753Families();
Family ringFamily(), laneFamily();

/// It outlives all that its kernels make.
class Machine final : public device::Cards {
public:
  /// `library` is the driver's handle of `dlopen`. Throws `Unavailable`, with the reason, if no card is usable.
  explicit Machine(void *library, const Limits &limits = {});

  std::vector<device::CardFacts> facts() const override { return usable; }
  uint64_t freeBytes() override { return card(0).pool.availableBytes(); }
  const void *family(std::string_view typeName) override { return familyOn(typeName, 0); }

  /// A cheap one, so that a card that does not work is found out while `auto` can still choose the CPU.
  void testOneFamily();

  /// A card gets a context only when it is first needed.
  Card &card(size_t index);
  Card &cardTestedFor(std::string_view typeName, size_t index);

private:
  const void *familyOn(std::string_view typeName, size_t index);

  Driver driver;
  Limits limits;
  std::vector<Family> families;
  std::vector<device::CardFacts> usable;
  std::vector<CUdevice> devices;
  std::recursive_mutex mutex;
  std::map<size_t, Card> cards;
  std::map<std::pair<const Family *, size_t>, std::shared_ptr<const void>> tested;
};

} // namespace quatrain::cuda
