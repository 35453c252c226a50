// Copies what a `.qc` holds for frontend/quatrain/validator/contents.py. The lists of fields in model/ name its parts.
#include "frontend/native/runtime/bindings.h"
#include "model/branching/fields.h"
#include "model/constraints/fields.h"
#include "model/constraints/recipe.h"
#include "model/payloads/fields.h"
#include "model/vm/fields.h"
#include "runtime/vm/file.h"

namespace quatrain::python {
namespace {

using namespace nb::literals;

class Copier {
public:
  explicit Copier(nb::handle types) : record(types.attr("Record")), intType(types.attr("IntType")) {}

  template <typename Value> nb::object copy(const Value &value) const {
    if constexpr (std::integral<Value>) {
      return nb::cast(value);
    } else if constexpr (std::is_enum_v<Value>) {
      return nb::cast(int(value));
    } else if constexpr (std::ranges::range<Value>) {
      nb::list items;
      for (const auto &item : value)
        items.append(copy(item));
      return std::move(items);
    } else {
      Attributes attributes{*this, record()};
      listFields(attributes, value);
      return attributes.record;
    }
  }
  nb::object copy(vm::IntType type) const { return intType(type.bits, type.isSigned); }
  static nb::object copy(const std::string &text) { return nb::bytes(text.data(), text.size()); }
  static nb::object copy(const mpz_class &number) {
    return nb::steal(PyLong_FromString(number.get_str(16).c_str(), nullptr, 16));
  }
  template <typename First, typename Second> nb::object copy(const std::pair<First, Second> &pair) const {
    return nb::make_tuple(copy(pair.first), copy(pair.second));
  }
  template <typename Item> nb::object copy(const std::optional<Item> &item) const {
    return item ? copy(*item) : nb::none();
  }
  nb::object copy(const constraints::System &rows) const { return system(rows, 0, {}); }
  nb::object copy(const ginger::Plan &plan) const {
    return system(plan.system, plan.encoding == ginger::Encoding::Quadratic ? plan.lengths[1] : 0, plan);
  }

private:
  struct Attributes {
    void operator()(const char *name, const auto &field, auto...) { record.attr(name) = copier.copy(field); }
    void operator()(const char *name, uint32_t index, fields::OrNone) {
      record.attr(name) = index == UINT32_MAX ? nb::none() : copier.copy(index);
    }
    const Copier &copier;
    nb::object record;
  };

  /// `entries` are the columns that follow the wires.
  nb::object system(const constraints::System &system, uint64_t entries, const ginger::Layout &layout) const {
    auto combinations = [&](constraints::CombinationReader &reader, size_t count, uint64_t limit) {
      nb::list list;
      while (list.size() < count) {
        nb::list terms;
        reader.read(limit, [&](uint64_t at, const auto &weight) { terms.append(nb::make_tuple(at, copy(weight))); });
        list.append(terms);
      }
      return list;
    };
    constraints::CombinationReader rowReader(system.rows, system.table), recipe(system.recipe, system.table);
    nb::list rows, steps, variables;
    while (rows.size() < system.header.constraints)
      rows.append(combinations(rowReader, 3, system.header.wires + entries));
    while (steps.size() < system.steps) {
      constraints::StepHeader step(recipe.decoder);
      steps.append(record("kind"_a = copy(step.kind),
                          "numbers"_a = copy(std::span(step.numbers).first(step.numberCount)),
                          "operands"_a = combinations(recipe, step.combinationCount, UINT32_MAX)));
    }
    constraints::forEachWire(system, [&](uint64_t, uint64_t variable) { variables.append(variable); });
    return record("header"_a = copy(system.header), "layout"_a = copy(layout), "rows"_a = rows, "recipe"_a = steps,
                  "variables"_a = variables);
  }

  nb::object record, intType;
};

} // namespace

void bindContents(nb::module_ &module) {
  module.def("copy_bytecode", [](const nb::bytes &file, nb::handle types) {
    return Copier(types).copy(vm::load({file.c_str(), file.size()}));
  });
  auto define = [&](const char *name, auto read) {
    module.def(name, [read](const ProgramHandle &program, nb::handle types) {
      return Copier(types).copy(read(program.executable->program));
    });
  };
  define("copy_system", [](const vm::Program &program) { return constraints::System(program.payload); });
  define("copy_open_system", [](const vm::Program &program) { return ginger::Plan(program); });
  define("copy_outsourced", [](const vm::Program &program) { return bfv::decodePayload(program.payload); });
  define("copy_mixed", gazelle::loadPayload);
  define("copy_layered", branching::layeredProgramOf);
}

} // namespace quatrain::python
