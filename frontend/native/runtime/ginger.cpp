#include "frontend/native/runtime/ginger.h"

#include "runtime/proofs/ginger/model.h"
#include "runtime/proofs/ginger/ranks.h"

namespace quatrain::python {
namespace {

using namespace nb::literals;

struct BatchesHandle {
  explicit BatchesHandle(const ProgramHandle &program)
      : sides(withoutGil([&] { return std::make_unique<ginger::BothSides>(program.executable); })) {}

  nb::tuple run(const BatchBytes &inputs, unsigned threads, nb::handle progress) {
    Exclusive exclusive(isBusy);
    sides->useThreads(threads);
    ginger::Batch batch = toBatch(inputs);
    return toTuple(withoutGil([&] { return sides->runBatch(std::move(batch)); }, progress));
  }
  Stats stats() {
    Exclusive exclusive(isBusy);
    return sides->stats();
  }

  std::unique_ptr<ginger::BothSides> sides;
  bool isBusy = false;
};

} // namespace

ginger::Batch toBatch(const BatchBytes &instances) {
  ginger::Batch batch;
  std::ranges::transform(instances, std::back_inserter(batch), toValues);
  return batch;
}

nb::tuple toTuple(const ginger::Outcome &outcome) {
  BatchBytes outputs;
  std::ranges::transform(outcome.outputs, std::back_inserter(outputs), toBytes);
  return nb::make_tuple(outputs, outcome.failure);
}

void bindGinger(nb::module_ &module) {
  using Program = const ProgramHandle &;
  nb::class_<BatchesHandle>(module, "GingerLocalRun")
      .def(nb::init<Program>(), "program"_a)
      .def("run_batch", &BatchesHandle::run, "inputs"_a, "threads"_a, "progress"_a = nb::none())
      .def_prop_ro("stats", &BatchesHandle::stats);
  module.def(
      "ginger_assist",
      [](Program program, unsigned threads) {
        withoutGil([&] { ginger::assist(program.executable->program, threads); });
      },
      "program"_a, "threads"_a);
  module.def("ginger_dismiss", [] { withoutGil(ginger::dismiss); });
  module.def(
      "ginger_model",
      [](Program program, const PortBytes &sample) {
        vm::PortValues inputs = toValues(sample);
        return withoutGil([&] { return ginger::predict(program.executable->program, inputs); });
      },
      "program"_a, "sample"_a);
}

} // namespace quatrain::python
