// Where heavy work runs: on the CPU, or on this machine's NVIDIA cards. docs/internals/cuda.md describes both.
#pragma once

#include "runtime/device/cards.h"

#include <typeinfo>

namespace quatrain::device {

enum class Choice { Auto, Cpu, Cuda };

/// Of "auto", "cpu" or "cuda".
Choice choiceNamed(std::string_view name);

/// Holds for the whole process, and starts as `Auto`. For `Cuda`, throws `Unavailable` if no card is usable.
void choose(Choice choice);

/// Whether a card has done work in this process.
bool hasUsedCard();

struct Module {
  /// Empty if it is not installed.
  std::string path;
  /// Null if none is usable, for this reason.
  Cards *cards = nullptr;
  std::string reason;
};

/// The first call loads the CUDA module, and starts the driver.
const Module &module();

/// For tests: jobs go to these in place of the module's, until this is given null. They never count as a card.
void standInForCards(Cards *cards);

/// What decides whether a job goes to a card.
struct Job {
  /// Roughly, on one core.
  double cpuSeconds = 0;
  /// The least memory that a card must have free.
  uint64_t cardBytes = 0;
  /// Roughly, where that is not a small share of the CPU's time.
  double cardSeconds = 0;
};

/// A handle, cheap to copy. Kernels come in families: each is an interface with a static `onCpu()`, and with a second
/// implementation in runtime/device/cuda. Families and what they make may be shared by threads.
class Device {
public:
  /// The CPU.
  Device() = default;
  explicit Device(Cards &cards) : cards(&cards) {}
  /// As `choose` says. Under `Cuda`, throws `Unavailable` if the card has too little memory.
  static Device chosenFor(Job job);

  bool isCpu() const { return !cards; }

  template <typename Family> const Family &kernels() const {
    return cards ? *static_cast<const Family *>(cards->family(typeid(Family).name())) : Family::onCpu();
  }

private:
  Cards *cards = nullptr;
};

} // namespace quatrain::device
