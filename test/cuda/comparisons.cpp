#include "test/cuda/comparisons.h"

#include "runtime/crypto/math/curves.h"
#include "runtime/device/cuda/exercises.h"

namespace quatrain::test {
namespace {

using device::Device;
using std::to_string;

template <typename G> std::vector<Comparison> ofGroup(Scale scale) {
  using Kernels = device::GroupKernels<G>;
  struct Sum {
    size_t count, batch, copies;
  };
  constexpr size_t bytes = sizeof(math::Affine<G>);
  // The wider a group, the fewer of its points are emulated. All but their arithmetic is the same.
  std::vector<Sum> sums{{bytes > 192 ? 9U : 17U, 2, 0}};
  std::vector<size_t> multiples{bytes > 192 ? 2U : 19U};
  if (scale == Scale::Large) {
    size_t count = G::Scalar::words > 4 ? 5'001 : 100'001;
    sums = {{count, 4, 0}, {count, 2, 4}, {1000, 9, 0}, {1000, 3, 1000}};
    multiples = {3 * count};
  } else if (G::Scalar::words == 4) {
    sums.push_back({19, 3, 3});
  }
  if (scale == Scale::Small && bytes == 64) {
    sums.insert(sums.end(), {{0, 1, 0}, {1, 4, 0}, {5, 0, 0}, {3, 7, 0}, {257, 4, 0}, {33, 2, 1000}});
    multiples.insert(multiples.end(), {0, 1, 129});
  }
  std::vector<Comparison> all;
  for (Sum sum : sums)
    all.push_back({to_string(sum.batch) + " sums of " + to_string(sum.count) + " points, in at most " +
                       to_string(sum.copies) + " copies",
                   [sum](Device device, const ParallelFor &parallelFor) {
                     const auto &field = device.kernels<device::FieldKernels<typename G::Scalar>>();
                     return cuda::exerciseSums(device.kernels<Kernels>(), sum.count, sum.batch, sum.copies, parallelFor,
                                               sum.batch > 0 && bytes <= 192 ? &field : nullptr);
                   }});
  for (size_t count : multiples)
    all.push_back({to_string(count) + " multiples of one base", [count](Device device, const ParallelFor &parallelFor) {
                     return cuda::exerciseFixedBase(device.kernels<Kernels>(), count, parallelFor);
                   }});
  return all;
}

template <typename Fr> std::vector<Comparison> ofField(Scale scale) {
  using Kernels = device::FieldKernels<Fr>;
  constexpr unsigned lessIfWide = Fr::words > 4;
  std::vector<Comparison> all;
  for (unsigned logSize :
       scale == Scale::Small ? std::vector{0U, 1U, 3U, 11 - lessIfWide} : std::vector{10U, 13U, 21 - 4 * lessIfWide}) {
    size_t size = size_t{1} << logSize, vectors = logSize < 10 ? 5 : logSize == 13 ? 3 : 1;
    all.push_back(
        {to_string(vectors) + " transforms of " + to_string(size), [=](Device device, const ParallelFor &parallelFor) {
           return cuda::exerciseTransforms(device.kernels<Kernels>(), logSize, vectors, parallelFor);
         }});
    // One has no entries, and small ones have few, which tight limits take sixteen at a time.
    size_t entries = logSize == 1 ? 0 : scale == Scale::Small ? std::min<size_t>(3 * size, 257) : 3 * size;
    all.push_back({"the quotient of " + to_string(size) + " rows", [=](Device device, const ParallelFor &parallelFor) {
                     return cuda::exerciseQuotient(device.kernels<Kernels>(), logSize, size + 3, entries, parallelFor);
                   }});
  }
  return all;
}

std::vector<Comparison> ofRings(Scale scale) {
  using Sizes = std::vector<std::pair<uint32_t, size_t>>;
  std::vector<Comparison> all;
  // 4,200 products would overflow a sum that was not reduced on the way.
  for (auto size : scale == Scale::Small ? Sizes{{256, 4200}, {2048, 1}}
                                         : Sizes{{1024, 9000}, {4096, 7}, {8192, 100}, {16384, 2}, {32768, 20}})
    all.push_back({"degree " + to_string(size.first) + ", with " + to_string(size.second) + " terms",
                   [size](Device device, const ParallelFor &parallelFor) {
                     return cuda::exerciseRing(device.kernels<lattice::RingKernels>(), size.first, size.second,
                                               parallelFor);
                   }});
  return all;
}

std::vector<Comparison> ofLanes(Scale scale) {
  using Sizes = std::vector<std::pair<size_t, uint32_t>>;
  std::vector<Comparison> all;
  for (auto size : scale == Scale::Small ? Sizes{{4, 1024}, {8, 1}, {4, 2049}} : Sizes{{124, 20'000}, {256, 8192}})
    all.push_back({to_string(size.first) + " lanes of " + to_string(size.second) + " AND gates",
                   [size](Device device, const ParallelFor &) {
                     return cuda::exerciseLanes(device.kernels<garbling::LaneKernels>(), size.first, size.second);
                   }});
  return all;
}

} // namespace

std::map<std::string, std::vector<Comparison>> comparisons(Scale scale) {
  std::map<std::string, std::vector<Comparison>> all{{"ring", ofRings(scale)}, {"lanes", ofLanes(scale)}};
  auto addCurve = [&]<typename C>(const std::string &name, C) {
    all[name + "_fr"] = ofField<typename C::Fr>(scale);
    all[name + "_g1"] = ofGroup<typename C::G1>(scale);
    all[name + "_g2"] = ofGroup<typename C::G2>(scale);
  };
  addCurve("bn254", math::Bn254());
  addCurve("bls12_381", math::Bls12381());
  addCurve("mnt4_753", math::Mnt4753());
  return all;
}

} // namespace quatrain::test
