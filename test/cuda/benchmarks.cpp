#include "test/cuda/benchmarks.h"

#include "model/error.h"
#include "runtime/crypto/math/curves.h"

#include <chrono>
#include <cstring>
#include <numeric>
#include <sstream>

namespace quatrain::test {
namespace {

using device::Device;
using Work = std::function<void()>;

double secondsOf(const Work &work) {
  auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

class Bench {
public:
  cuda::Machine &machine;
  const BenchmarkSettings &settings;
  const ParallelFor &parallelFor;
  const std::function<void(const std::string &)> &report;
  Device cards{machine};

  size_t sized(unsigned logSize) const {
    return size_t{1} << (std::max(logSize, settings.halvings + 1) - settings.halvings);
  }

  /// The first run finds nothing on the card, and the last has its kernels timed. `onCpu` does the same work.
  void measure(const std::string &name, size_t size, const Work &work, const std::function<bool()> &isRight,
               const Work &onCpu = nullptr) const {
    cuda::Card &card = machine.card(0);
    card.pool.takePeak();
    double first = secondsOf(work), best = first, busy = 0;
    for (unsigned run = 1; run < settings.repeats; ++run)
      best = std::min(best, secondsOf(work));
    card.queue.startTiming();
    double timed = secondsOf(work);
    std::ostringstream json;
    json << R"({"name": ")" << name << R"(", "size": )" << size << R"(, "seconds": )" << best
         << R"(, "first_seconds": )" << first << R"(, "kernel_seconds": {)";
    const char *separator = "";
    for (const auto &[kernel, seconds] : card.queue.endTiming()) {
      json << std::exchange(separator, ", ") << '"' << kernel << "\": " << seconds;
      busy += seconds;
    }
    json << R"(}, "utilisation": )" << busy / timed << R"(, "card_bytes": )" << card.pool.takePeak();
    if (onCpu)
      json << R"(, "cpu_seconds": )" << secondsOf(onCpu);
    json << R"(, "is_right": )" << std::boolalpha << isRight() << "}";
    report(json.str());
  }

  template <typename Fr> std::vector<typename Fr::Integer> wideScalars(size_t count, uint64_t seed) const {
    std::vector<typename Fr::Integer> scalars(count);
    math::inPieces(parallelFor, count, 1 << 16, [&](size_t first, size_t size) {
      std::mt19937_64 random(first + seed);
      std::generate_n(&scalars[first], size, [&] { return cuda::wideElement<Fr>(random).montgomery; });
    });
    return scalars;
  }
};

/// Known multiples of the generator, so that any sum of theirs is one multiplication.
template <typename G> class KnownBases {
public:
  using Fr = typename G::Scalar;
  using Scalars = device::Scalars<Fr>;
  using Affine = math::Affine<G>;

  KnownBases(const Bench &bench, const std::string &name, size_t count)
      : bench(bench), name(name), logs(bench.wideScalars<Fr>(count, 1)), points(count) {
    auto generator = on(bench.cards).fixedBase(Affine::generator(), count, bench.parallelFor);
    std::span elements(reinterpret_cast<const Fr *>(logs.data()), count);
    bench.measure(
        name + " fixed base", count, [&] { generator->multiply(points, elements, bench.parallelFor); },
        [&] { return points.back() == times(elements.back()); });
  }

  auto basesOn(Device device, size_t count) const {
    return on(device).bases(device::Mapped::of(std::span(points).first(count)), {}, bench.parallelFor);
  }

  bool isSum(const math::Point<G> &sum, const Scalars &scalars) const {
    constexpr size_t piece = 1 << 16;
    std::vector<Fr> parts(scalars.size / piece + 1);
    math::inPieces(bench.parallelFor, scalars.size, piece, [&](size_t first, size_t count) {
      Fr part{};
      for (size_t i = first; i < first + count; ++i)
        part += Fr{logs[i]} * Fr{scalars.data[i]};
      parts[first / piece] = part;
    });
    return sum.toAffine() == times(Fr::fromInteger(std::accumulate(parts.begin(), parts.end(), Fr()).montgomery));
  }

  /// Wide scalars on the card and in the host's memory, a witness's scalars, and a table.
  void measureSums(size_t count, bool hasTable) const {
    const auto &field = bench.cards.kernels<device::FieldKernels<Fr>>();
    auto wide = bench.wideScalars<Fr>(count, 2), witness = cuda::scalarsOfKind<Fr>(1, count);
    auto measure = [&](const std::string &kind, const device::Bases<G> &bases, const auto &scalars, bool isHeld,
                       bool hasCpu = false) {
      Scalars onHost = Scalars::borrowing(scalars), given = isHeld ? field.hold(scalars, bench.parallelFor) : onHost;
      math::Point<G> sum;
      bench.measure(
          name + " sum" + kind, count, [&] { sum = bases.sum(given, bench.parallelFor); },
          [&] { return isSum(sum, onHost); },
          hasCpu ? Work([&] { basesOn({}, count)->sum(onHost, bench.parallelFor); }) : nullptr);
    };
    auto bases = basesOn(bench.cards, count);
    measure("", *bases, wide, true, hasTable);
    measure(" from the host", *bases, wide, false);
    measure(" of a witness", *bases, witness, true);
    if (!hasTable)
      return;
    math::TableShape shape = math::bestTableShape(count, Fr::bits, 4);
    std::vector<Affine> copy(points.begin(), points.begin() + count), table = copy;
    while (table.size() < shape.copies * count) {
      on(bench.cards).advanceCopy(copy, shape, bench.parallelFor);
      table.insert(table.end(), copy.begin(), copy.end());
    }
    measure(" with a table", *on(bench.cards).bases(device::Mapped::of(table), shape, bench.parallelFor), wide, true);
  }

  void measureBatch(size_t count) const {
    constexpr size_t items = 4;
    auto scalars = bench.wideScalars<Fr>(count + items, 3);
    std::vector<Scalars> batch;
    for (size_t item = 0; item < items; ++item)
      batch.push_back(Scalars::borrowing(scalars).slice(item, count));
    auto bases = basesOn(bench.cards, count);
    std::vector<math::Point<G>> sums;
    bench.measure(
        name + " four sums from the host", count, [&] { sums = bases->sums(batch, bench.parallelFor); },
        [&] { return std::ranges::equal(sums, batch, [&](auto &sum, auto &item) { return isSum(sum, item); }); });
  }

private:
  static const device::GroupKernels<G> &on(Device device) { return device.kernels<device::GroupKernels<G>>(); }
  static Affine times(const Fr &scalar) { return (math::Point<G>(Affine::generator()) * scalar).toAffine(); }

  const Bench &bench;
  std::string name;
  std::vector<typename Fr::Integer> logs;
  std::vector<Affine> points;
};

template <typename Fr> void measureTransform(const Bench &bench, const std::string &name, size_t size) {
  unsigned logSize = std::countr_zero(size);
  auto transformOn = [&](Device device) {
    return device.kernels<device::FieldKernels<Fr>>().transform(logSize, math::rootOfUnity<Fr>(logSize),
                                                                bench.parallelFor);
  };
  auto asElements = [](const device::Scalars<Fr> &scalars) {
    return device::Array<Fr>{reinterpret_cast<Fr *>(const_cast<typename Fr::Integer *>(scalars.data)), scalars.size,
                             scalars.isOnCard, nullptr};
  };
  const auto &field = bench.cards.kernels<device::FieldKernels<Fr>>();
  auto values = bench.wideScalars<Fr>(size, 4);
  auto timed = field.hold(values, bench.parallelFor), checked = field.hold(values, bench.parallelFor);
  auto onCard = transformOn(bench.cards), onCpu = transformOn({});
  onCard->toReversed(asElements(checked), bench.parallelFor);
  bench.measure(
      name + " transform", size, [&] { onCard->toReversed(asElements(timed), bench.parallelFor); },
      [&] { return std::ranges::equal(field.fetch(checked, bench.parallelFor).onHost(), values); },
      [&] { onCpu->toReversed(asElements(device::Scalars<Fr>::borrowing(values)), bench.parallelFor); });
}

/// All of a proof but its blinding and its check: the rows, the quotient and five sums, with every wire full-width and
/// in both A and B.
template <typename C>
void measureProof(const Bench &bench, const KnownBases<typename C::G1> &g1, const KnownBases<typename C::G2> &g2,
                  size_t size, bool hasCpu) {
  using Fr = typename C::Fr;
  const ParallelFor &parallelFor = bench.parallelFor;
  auto witness = bench.wideScalars<Fr>(size, 5);
  std::string entries(2 * size * device::entryBytes<Fr>, '\0');
  math::inPieces(parallelFor, 2 * size, 1 << 16, [&](size_t first, size_t count) {
    for (uint32_t i = first; i < first + count; ++i) {
      device::CoefficientPlace place{i % 2, i / 2, uint32_t((i / 2 + i % 2) % size)};
      std::memcpy(&entries[i * device::entryBytes<Fr>], &place, sizeof(place));
      std::memcpy(&entries[i * device::entryBytes<Fr> + sizeof(place)], &witness[i / 2], sizeof(Fr));
    }
  });
  struct Key {
    const device::FieldKernels<Fr> &field;
    std::unique_ptr<device::Matrices<Fr>> matrices;
    std::unique_ptr<device::Bases<typename C::G1>> inG1[4];
    std::unique_ptr<device::Bases<typename C::G2>> inG2;
  };
  auto keyOn = [&](Device device) {
    const auto &field = device.kernels<device::FieldKernels<Fr>>();
    auto bases = [&] { return g1.basesOn(device, size); };
    return Key{field,
               field.matrices({entries}, size, size, parallelFor),
               {bases(), bases(), bases(), bases()},
               g2.basesOn(device, size)};
  };
  auto quotientOf = [&](const Key &key, const device::Scalars<Fr> &wires) {
    return key.field.quotient(key.matrices->evaluate(wires, parallelFor), parallelFor);
  };
  auto prove = [&](const Key &key) {
    auto wires = key.field.hold(witness, parallelFor);
    auto h = key.inG1[0]->sum(quotientOf(key, wires), parallelFor);
    key.inG1[1]->sum(wires, parallelFor);
    key.inG1[2]->sum(wires, parallelFor);
    return std::tuple(h, key.inG1[3]->sum(wires, parallelFor), key.inG2->sum(wires, parallelFor));
  };
  Key onCard = keyOn(bench.cards), onCpu = keyOn({});
  decltype(prove(onCard)) sums;
  auto isRight = [&] {
    auto wires = device::Scalars<Fr>::borrowing(witness);
    return g1.isSum(get<0>(sums), quotientOf(onCpu, wires)) && g1.isSum(get<1>(sums), wires) &&
           g2.isSum(get<2>(sums), wires);
  };
  bench.measure(
      std::string(C::name) + " proof", size, [&] { sums = prove(onCard); }, isRight,
      hasCpu ? Work([&] { prove(onCpu); }) : nullptr);
}

template <typename C> void measureCurve(const Bench &bench, unsigned logSize) {
  std::string name(C::name);
  size_t size = bench.sized(logSize);
  KnownBases<typename C::G1> g1(bench, name + " G1", size);
  KnownBases<typename C::G2> g2(bench, name + " G2", size);
  g1.measureSums(size, true);
  g2.measureSums(size, true);
  measureTransform<typename C::Fr>(bench, name, size);
  measureProof<C>(bench, g1, g2, size, true);
}

using Main = math::Bn254;

void measureLargeProof(const Bench &bench, unsigned logSize, bool hasCpu) {
  size_t size = bench.sized(logSize);
  KnownBases<Main::G1> g1(bench, "bn254 G1", size);
  KnownBases<Main::G2> g2(bench, "bn254 G2", size);
  measureProof<Main>(bench, g1, g2, size, hasCpu);
}

void measureLargeSums(const Bench &bench) {
  size_t size = bench.sized(24);
  KnownBases<Main::G1> g1(bench, "bn254 G1", size);
  g1.measureSums(size, false);
  measureTransform<Main::Fr>(bench, "bn254", size);
  g1.measureBatch(bench.sized(22));
  g1.measureBatch(size);
}

/// These time a whole exercise, with its copies to and from the host. `kernel_seconds` has the card's own part.
void measureExercise(const Bench &bench, const std::string &name, size_t size,
                     const std::function<std::string(Device)> &run) {
  std::string onCard, onCpu;
  bench.measure(
      name, size, [&] { onCard = run(bench.cards); }, [&] { return onCard == onCpu; }, [&] { onCpu = run({}); });
}

void measureRing(const Bench &bench) {
  measureExercise(bench, "ring sums of degree 8192", bench.sized(12), [&](Device device) {
    return cuda::exerciseRing(device.kernels<lattice::RingKernels>(), 8192, bench.sized(12), bench.parallelFor);
  });
}

void measureLanes(const Bench &bench) {
  measureExercise(bench, "lanes, 124 of them", bench.sized(15), [&](Device device) {
    return cuda::exerciseLanes(device.kernels<garbling::LaneKernels>(), 124, bench.sized(15));
  });
}

struct Subject {
  std::string_view name;
  void (*measure)(const Bench &);
};

constexpr Subject subjects[] = {
    {"ring", measureRing},
    {"lanes", measureLanes},
    {"bn254", [](const Bench &bench) { measureCurve<Main>(bench, 20); }},
    {"bls12-381", [](const Bench &bench) { measureCurve<math::Bls12381>(bench, 20); }},
    {"mnt4-753", [](const Bench &bench) { measureCurve<math::Mnt4753>(bench, 16); }},
    {"bn254 2^22", [](const Bench &bench) { measureLargeProof(bench, 22, true); }},
    {"bn254 2^24", measureLargeSums},
    {"bn254 2^25", [](const Bench &bench) { measureLargeProof(bench, 25, false); }},
    {"bn254 2^26",
     [](const Bench &bench) {
       KnownBases<Main::G1>(bench, "bn254 G1", bench.sized(26)).measureBatch(bench.sized(26));
     }},
};

} // namespace

std::vector<std::string> benchmarkSubjects() {
  std::vector<std::string> names;
  for (const Subject &subject : subjects)
    names.emplace_back(subject.name);
  return names;
}

void runBenchmarks(cuda::Machine &machine, const std::string &subject, const BenchmarkSettings &settings,
                   const ParallelFor &parallelFor, const std::function<void(const std::string &)> &report) {
  const Subject *found = std::ranges::find(subjects, subject, &Subject::name);
  if (found == std::end(subjects))
    throw Error(2, "there is no such benchmark");
  found->measure({machine, settings, parallelFor, report});
}

} // namespace quatrain::test
