// Checks and times the kernels on a real card. on_card.sh runs it.
//
//   cuda_check images | subjects        the names that the commands below take
//   cuda_check card                     the card and the cores, as members of a JSON object
//   cuda_check compare | large IMAGE    comparisons with the CPU, at edge sizes or at large ones
//   cuda_check small IMAGE              only the smallest, for compute-sanitizer
//   cuda_check module                   one comparison, by way of the module
//   cuda_check bench SUBJECT HALVINGS   benchmarks, as lines of JSON
#include "model/error.h"
#include "test/cuda/benchmarks.h"
#include "test/cuda/comparisons.h"

#include <atomic>
#include <barrier>
#include <dlfcn.h>
#include <iostream>
#include <thread>

const quatrain::garbling::Engine &quatrain::garbling::chosenEngine() { return aesniEngine; }

namespace quatrain::test {
namespace {

/// A `ParallelFor` on every core, without oneTBB. Its threads last as long as the process.
ParallelFor onAllCores() {
  static const unsigned cores = std::max(std::thread::hardware_concurrency(), 1U);
  static auto &meeting = *new std::barrier<>(cores);
  static std::function<void()> share;
  for (unsigned core = 1; core < cores; ++core)
    std::thread([] {
      for (;; meeting.arrive_and_wait()) {
        meeting.arrive_and_wait();
        share();
      }
    }).detach();
  return [](size_t count, const std::function<void(size_t)> &task) {
    if (count <= 1)
      return cuda::serially(count, task);
    std::atomic<size_t> next = 0;
    share = [&] {
      for (size_t index; (index = next++) < count;)
        task(index);
    };
    meeting.arrive_and_wait();
    share();
    meeting.arrive_and_wait();
  };
}

bool compare(void *driver, Scale scale, const cuda::Limits &limits, const std::string &image,
             const ParallelFor &parallelFor) {
  cuda::Machine machine(driver, limits);
  const auto all = comparisons(scale);
  if (!all.contains(image))
    throw Error(2, "there is no such image");
  bool areAllEqual = true;
  for (const Comparison &comparison : all.at(image)) {
    std::string outcome = "equal";
    try {
      if (comparison.run(device::Device(machine), parallelFor) != comparison.run({}, parallelFor))
        outcome = "DIFFERENT";
    } catch (const Unavailable &error) {
      outcome = std::string("FAILED: ") + error.what();
    }
    std::cout << image << ", " << comparison.name << ", chunks of " << limits.chunk << ": " << outcome << std::endl;
    areAllEqual &= outcome == "equal";
  }
  return areAllEqual;
}

/// As the runtime reaches the card: through the module.
bool worksThroughTheModule() {
  device::choose(device::Choice::Cuda);
  auto exercise = [](device::Device device) {
    return cuda::exerciseAtFirstUse(device.kernels<lattice::RingKernels>());
  };
  bool isEqual = exercise(device::Device::chosenFor({})) == exercise({}) && device::hasUsedCard();
  std::cout << "through the module: " << (isEqual ? "equal" : "DIFFERENT") << std::endl;
  return isEqual;
}

bool bench(void *driver, const std::string &subject, unsigned halvings, const ParallelFor &parallelFor) {
  cuda::Machine machine(driver);
  bool areAllRight = true;
  runBenchmarks(machine, subject, {.halvings = halvings}, parallelFor, [&](const std::string &json) {
    std::cout << json << std::endl;
    areAllRight &= json.ends_with("true}");
  });
  return areAllRight;
}

void *openDriver() {
  if (void *driver = dlopen("libcuda.so.1", RTLD_NOW))
    return driver;
  throw Unavailable(std::string("NVIDIA's driver is not installed: ") + dlerror());
}

bool check(const std::string &command, const std::string &image) {
  ParallelFor parallelFor = onAllCores();
  bool isRight = compare(openDriver(), command == "large" ? Scale::Large : Scale::Small, {}, image, parallelFor);
  if (command == "compare")
    isRight &= compare(openDriver(), Scale::Small, tightLimits, image, parallelFor);
  // Long arrays in many chunks, where a copy really does race with a kernel.
  if (command == "large" && (image == "bn254_g1" || image == "bn254_fr"))
    isRight &=
        compare(openDriver(), Scale::Large, {.chunk = 1 << 13, .share = 1 << 13, .keptBytes = 0}, image, parallelFor);
  return isRight;
}

bool run(std::span<const std::string> arguments) {
  std::string command = arguments.empty() ? "" : arguments[0];
  if (command == "images") {
    for (const auto &[image, _] : comparisons(Scale::Small))
      std::cout << image << '\n';
  } else if (command == "subjects") {
    for (const std::string &subject : benchmarkSubjects())
      std::cout << subject << '\n';
  } else if (command == "card") {
    std::vector<device::CardFacts> cards = cuda::Machine(openDriver()).facts();
    std::cout << R"("card": ")" << cards[0].name << R"(", "cards": )" << cards.size() << R"(, "cores": )"
              << std::thread::hardware_concurrency() << '\n';
  } else if (command == "module") {
    return worksThroughTheModule();
  } else if (command == "bench" && arguments.size() == 3) {
    return bench(openDriver(), arguments[1], std::stoul(arguments[2]), onAllCores());
  } else if ((command == "small" || command == "compare" || command == "large") && arguments.size() == 2) {
    return check(command, arguments[1]);
  } else {
    throw Error(2, "the head of test/cuda/check.cpp lists the commands");
  }
  return true;
}

} // namespace
} // namespace quatrain::test

int main(int count, char **arguments) {
  try {
    return quatrain::test::run(std::vector<std::string>(arguments + 1, arguments + count)) ? 0 : 1;
  } catch (const quatrain::Error &error) {
    std::cerr << "error: " << error.what() << '\n';
    return error.status;
  }
}
