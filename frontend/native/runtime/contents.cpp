// Copies what a `.qc` holds into the records of frontend/quatrain/validator/contents.py.
#include "frontend/native/runtime/bindings.h"
#include "model/branching/layered_program.h"
#include "model/constraints/recipe.h"
#include "model/payloads/bfv.h"
#include "model/payloads/gazelle.h"
#include "model/payloads/ginger.h"
#include "model/vm/integers.h"
#include "runtime/vm/file.h"

namespace quatrain::python {
namespace {

class Copier {
public:
  explicit Copier(nb::handle records) : records(records) {}

  nb::object copy(const vm::Program &program) const {
    return make("Bytecode", program.inputs, program.outputs, program.functions, program.kernels, program.main,
                program.locals);
  }
  nb::object copy(const constraints::System &rows) const { return system(rows, 0, {}); }
  nb::object copy(const ginger::Plan &plan) const {
    return system(plan.system, plan.encoding == ginger::Encoding::Quadratic ? plan.lengths[1] : 0, plan);
  }
  nb::object copy(const bfv::Payload &held) const {
    return make("Outsourced", held.client, held.schedule, held.firstResult, held.hasVerdict, held.ranges);
  }
  nb::object copy(const gazelle::Payload &held) const { return make("Mixed", held.client, held.homomorphic); }
  nb::object copy(const branching::LayeredProgram &held) const {
    return make("LayeredProgram", held.constants, held.tables, held.rules, held.steps, held.results);
  }

private:
  template <typename... Fields> nb::object make(const char *record, const Fields &...fields) const {
    return records.attr(record)(copy(fields)...);
  }

  static nb::object copy(const nb::object &object) { return object; }
  template <std::integral Number> nb::object copy(Number number) const { return nb::cast(number); }
  template <typename Enum>
    requires std::is_enum_v<Enum>
  nb::object copy(Enum member) const {
    return nb::cast(int(member));
  }
  static nb::object copy(const mpz_class &number) {
    return nb::steal(PyLong_FromString(number.get_str(16).c_str(), nullptr, 16));
  }
  template <typename First, typename Second> nb::object copy(const std::pair<First, Second> &pair) const {
    return nb::make_tuple(copy(pair.first), copy(pair.second));
  }
  template <typename Item> nb::object copy(const std::optional<Item> &item) const {
    return item ? copy(*item) : nb::none();
  }
  template <typename Item> nb::object copy(const std::vector<Item> &items) const {
    nb::list list;
    for (const Item &item : items)
      list.append(copy(item));
    return std::move(list);
  }

  static std::vector<mpz_class> numbersOf(const vm::Words &words, vm::IntType type) {
    std::vector<mpz_class> numbers;
    for (size_t at = 0; at < words.size(); at += type.words())
      numbers.push_back(vm::integerOf({type, &words[at]}));
    return numbers;
  }

  nb::object copy(vm::IntType type) const { return make("IntType", type.bits, type.isSigned); }
  nb::object copy(const vm::Port &port) const {
    return make("Port", port.party, port.type, port.count, numbersOf(port.least, port.type));
  }
  nb::object copy(const vm::Register &each) const {
    return make("Register", each.type, numbersOf(each.constant, each.type));
  }
  nb::object copy(const vm::Buffer &each) const {
    return make("Buffer", each.type, each.storage == vm::Storage::Wired, each.dims, each.isParameter,
                numbersOf(each.contents, each.type));
  }
  nb::object copy(const vm::Instruction &each) const {
    return make("Instruction", each.opcode, each.results, each.operands, each.buffers, each.index, each.body,
                each.otherwise);
  }
  nb::object copy(const vm::Function &each) const {
    return make("Function", each.registers, each.buffers, each.parameters, each.results, each.body);
  }
  nb::object copy(const vm::Kernel &kernel) const {
    nb::list gates;
    const vm::Gate *gate = kernel.gates.data();
    for (vm::GateRun run : kernel.runs)
      for (const vm::Gate *end = gate + run.count; gate != end; ++gate)
        gates.append(nb::make_tuple(run.kind == vm::GateKind::Xor, gate->left, gate->right, gate->out));
    return make("Kernel", kernel.slotCount, nb::object(gates), kernel.outputs);
  }

  nb::object copy(const ginger::Block &block) const { return copy(std::pair(block.left, block.right)); }
  /// `entries` are the columns that follow the wires.
  nb::object system(const constraints::System &system, uint64_t entries, const ginger::Layout &layout) const {
    auto combinations = [&](constraints::CombinationReader &reader, size_t count, uint64_t limit) {
      nb::list list;
      while (list.size() < count) {
        nb::list terms;
        reader.read(limit, [&](uint64_t at, const auto &weight) { terms.append(nb::make_tuple(at, copy(weight))); });
        list.append(terms);
      }
      return nb::object(list);
    };
    const constraints::SystemHeader &shape = system.header;
    constraints::CombinationReader rowReader(system.rows, system.table), recipe(system.recipe, system.table);
    nb::list rows, steps;
    while (rows.size() < shape.constraints)
      rows.append(combinations(rowReader, 3, shape.wires + entries));
    while (steps.size() < system.steps) {
      constraints::StepHeader step(recipe.decoder);
      steps.append(make("Hint", step.kind, std::vector(step.numbers.begin(), step.numbers.begin() + step.numberCount),
                        combinations(recipe, step.combinationCount, UINT32_MAX)));
    }
    std::vector<uint64_t> variables;
    constraints::forEachWire(system, [&](uint64_t, uint64_t variable) { variables.push_back(variable); });
    return make("System", shape.prime, shape.publicOutputs, shape.publicInputs, nb::object(rows), nb::object(steps),
                variables, layout.hasLimbs, layout.blocks);
  }

  nb::object index(uint32_t number) const { return number == he::none ? nb::none() : copy(number); }
  nb::object copy(const he::Run &run) const { return make("Run", run.slot, run.count, run.offset, run.step); }
  nb::object copy(he::Packing packing) const { return make("Packing", packing.pattern, packing.base); }
  nb::object copy(const he::Operand &each) const {
    return make("Operand", each.step, index(each.packing), index(each.scalar));
  }
  nb::object copy(const he::Step &step) const { return make("Step", step.kind, step.operands, index(step.argument)); }
  nb::object copy(const he::Answer &answer) const { return make("Answer", answer.step, answer.results); }
  nb::object copy(const he::Layer &each) const {
    return make("Layer", each.stage, each.inputs, each.steps, each.answers);
  }
  nb::object copy(const he::RecipeStep &each) const {
    return make("RecipeStep", each.kind, each.a, each.b, each.count);
  }
  nb::object copy(const he::Schedule &each) const {
    return make("Schedule", each.parameters.degree, each.parameters.plain, each.recipe.steps, each.recipe.constants,
                each.recipe.tables, each.patterns, each.packings, each.layers);
  }
  nb::object copy(gazelle::Taken taken) const { return copy(std::pair(taken.value, taken.bits)); }
  nb::object copy(const gazelle::Round &round) const { return make("Round", round.stage, round.taken); }
  nb::object copy(const gazelle::Homomorphic &each) const {
    return make("Homomorphic", each.schedule, vm::load(each.holders), each.released, each.rounds);
  }

  nb::object copy(const branching::Rule &rule) const {
    return make("Rule", rule.op, std::vector(rule.operands, rule.operands + operandCount(rule.op)), rule.x, rule.y);
  }
  nb::object copy(const branching::Remembered &each) const {
    return make("Remembered", each.rule, each.least, each.stride, each.count);
  }
  nb::object copy(branching::Result result) const { return copy(std::pair(result.rule, result.bits)); }
  nb::object copy(const branching::Step &step) const { return make("Cut", step.firstRule, step.endRule, step.state); }

  nb::handle records;
};

} // namespace

void bindContents(nb::module_ &module) {
  auto define = [&](const char *name, auto read) {
    module.def(name, [read](const ProgramHandle &program, nb::handle records) {
      return Copier(records).copy(read(program.executable->program));
    });
  };
  define("copy_bytecode", std::identity());
  define("copy_system", [](const vm::Program &program) { return constraints::System(program.payload); });
  define("copy_open_system", [](const vm::Program &program) { return ginger::Plan(program); });
  define("copy_outsourced", [](const vm::Program &program) { return bfv::decodePayload(program.payload); });
  define("copy_mixed", gazelle::loadPayload);
  define("copy_layered", branching::layeredProgramOf);
}

} // namespace quatrain::python
