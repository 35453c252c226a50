#include "runtime/device/device.h"

#include "model/error.h"

#include <atomic>
#include <dlfcn.h>
#include <filesystem>
#include <thread>

namespace quatrain::device {
namespace {

/// Starting the driver, and testing a card, take about a second. A job must promise to save that, on all cores.
constexpr double secondsWorthStarting = 1, secondsWorthSending = 0.02;

std::atomic<Choice> chosen = Choice::Auto;
std::atomic<bool> isStarted = false, isUsed = false;
std::atomic<Cards *> standIn = nullptr;

Module loadModule() {
  Dl_info own{};
  dladdr(&chosen, &own);
  Module module;
  std::string path = std::filesystem::path(own.dli_fname).replace_filename("libquatrain_cuda.so");
  if (void *library = dlopen(path.c_str(), RTLD_NOW)) {
    module.path = path;
    module.cards = reinterpret_cast<decltype(&quatrainOpenCards)>(dlsym(library, "quatrainOpenCards"))(module.reason);
  } else {
    module.reason = std::string("this installation has no CUDA module: ") + dlerror();
  }
  isStarted = true;
  return module;
}

Cards *usableCards(Choice choice) {
  if (Cards *cards = standIn ? standIn.load() : module().cards)
    return cards;
  if (choice == Choice::Cuda)
    throw Unavailable("there is no usable CUDA device: " + module().reason);
  return nullptr;
}

} // namespace

const Module &module() {
  static const Module loaded = loadModule();
  return loaded;
}

Choice choiceNamed(std::string_view name) {
  if (name != "auto" && name != "cpu" && name != "cuda")
    throw Error(2, "the device is none of auto, cpu, cuda");
  return name == "auto" ? Choice::Auto : name == "cpu" ? Choice::Cpu : Choice::Cuda;
}

void choose(Choice choice) {
  if (choice == Choice::Cuda)
    usableCards(choice);
  chosen = choice;
}

bool hasUsedCard() { return isUsed; }

void standInForCards(Cards *cards) { standIn = cards; }

Device Device::chosenFor(Job job) {
  Choice choice = chosen;
  double seconds = job.cpuSeconds / std::max(std::thread::hardware_concurrency(), 1U) - job.cardSeconds;
  bool isLarge = seconds >= (isStarted || standIn ? secondsWorthSending : secondsWorthStarting);
  Cards *cards = choice == Choice::Cuda || (choice == Choice::Auto && isLarge) ? usableCards(choice) : nullptr;
  if (!cards)
    return {};
  if (uint64_t free = cards->freeBytes(); free < job.cardBytes) {
    if (choice == Choice::Auto)
      return {};
    throw Unavailable("the GPU has too little memory: this job needs " + std::to_string((job.cardBytes >> 20) + 1) +
                      " MiB, and " + std::to_string(free >> 20) + " are free");
  }
  if (cards != standIn)
    isUsed = true;
  return Device(*cards);
}

} // namespace quatrain::device
