#include "runtime/device/cuda/machine.h"

#include "model/error.h"

#include <algorithm>

namespace quatrain::cuda {
namespace {

constexpr unsigned leastCapability = 80;

device::CardFacts factsOf(const Driver &driver, CUdevice device) {
  char name[256] = {};
  int major = 0, minor = 0;
  size_t memory = 0;
  for (CUresult status : {driver.cuDeviceGetName(name, sizeof(name) - 1, device),
                          driver.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device),
                          driver.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device),
                          driver.cuDeviceTotalMem(&memory, device)})
    driver.check(status, "describe itself");
  return {name, unsigned(10 * major + minor), memory};
}

/// FNV-1a.
uint64_t fingerprint(std::string_view bytes) {
  uint64_t hash = 0xcbf29ce484222325;
  for (unsigned char byte : bytes)
    hash = (hash ^ byte) * 0x100000001b3;
  return hash;
}

} // namespace

Machine::Machine(void *library, const Limits &limits)
    : driver(library), limits(limits), families{ringFamily(), laneFamily()} {
  for (const std::vector<Family> &ofCurve : {bn254Families(), bls12381Families(), mnt4753Families()})
    families.insert(families.end(), ofCurve.begin(), ofCurve.end());
  int count = 0;
  driver.check(driver.cuDeviceGetCount(&count), "count its cards");
  std::string reason = "NVIDIA's driver finds no card";
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    CUdevice device = 0;
    driver.check(driver.cuDeviceGet(&device, ordinal), "describe itself");
    if (device::CardFacts facts = factsOf(driver, device); facts.capability < leastCapability) {
      reason = "the " + facts.name + " is too old: the kernels need compute capability 8.0";
    } else {
      usable.push_back(facts);
      devices.push_back(device);
    }
  }
  if (usable.empty())
    throw Unavailable(reason);
}

void Machine::testOneFamily() { familyOn(families[0].typeName, 0); }

Card &Machine::card(size_t index) {
  std::lock_guard lock(mutex);
  return cards.try_emplace(index, driver, devices.at(index), limits).first->second;
}

Card &Machine::cardTestedFor(std::string_view typeName, size_t index) {
  familyOn(typeName, index);
  return card(index);
}

const void *Machine::familyOn(std::string_view typeName, size_t index) {
  std::lock_guard lock(mutex);
  auto family = std::ranges::find(families, typeName, &Family::typeName);
  if (family == families.end())
    throw Unavailable("the CUDA module lacks the kernels for this job: it is from another version");
  std::shared_ptr<const void> &kernels = tested[{&*family, index}];
  if (!kernels) {
    std::shared_ptr<const void> untested = family->make(*this, index, family->image);
    if (uint64_t answer = fingerprint(family->exercise(untested.get())); answer != family->knownAnswer)
      throw Unavailable("the " + usable[index].name + " fails the known-answer test of `" + family->image +
                        "`, with the fingerprint " + std::to_string(answer));
    kernels = untested;
  }
  return kernels.get();
}

} // namespace quatrain::cuda
