// A schedule as text for people.
#include "model/he/costs.h"
#include "model/he/noise.h"

#include <cmath>
#include <iomanip>
#include <sstream>

namespace quatrain::he {
namespace {

using Kind = Step::Kind;

class Printer {
public:
  explicit Printer(const Schedule &schedule)
      : schedule(schedule), parameters(schedule.parameters), sizes(sizesOf(schedule.recipe, parameters.plain)) {
    uint32_t value = 0;
    for (const RecipeStep &step : schedule.recipe.steps) {
      if (step.kind == RecipeStep::Kind::Constant)
        constants[value] = lattice::Modulus(parameters.plain[0]).centre(schedule.recipe.constants[step.a][0]);
      value += step.count;
    }
  }

  std::string print() {
    out << "ring degree " << parameters.degree << ": 2 rows of " << parameters.degree / 2 << " slots\n"
        << "modulus of " << parameters.modulusBits() << " bits, of the " << secureModulusBits(parameters.degree)
        << " that 128-bit security allows: " << parameters.limbs.size() << " limbs"
        << (parameters.special ? " and a special prime" : "") << "\nplaintext moduli, for each of which all is run:";
    for (uint64_t plain : parameters.plain)
      out << ' ' << plain;
    out << "\nkeys:";
    for (auto [rotation, limbs] : keysOf(schedule))
      out << ' ' << (rotation ? nameOf(rotation) : "relinearise") << ';';
    out << " public\npN is one of the server's plaintexts, and sN a number of its own for all slots\n";
    for (const Layer &layer : schedule.layers)
      print(layer);
    return out.str();
  }

private:
  std::string nameOf(uint32_t rotation) const {
    int64_t columns = parameters.degree / 2, column = rotation % columns;
    std::string steps = std::to_string(column > columns / 2 ? column - columns : column);
    return rotation < columns ? steps : column == 0 ? "rows" : steps + " and rows";
  }

  uint64_t slotCount(Packing packing) const {
    uint64_t count = 0;
    for (const Run &run : schedule.patterns[packing.pattern])
      count += run.count;
    return count;
  }

  std::string nameOf(const Operand &operand) const {
    std::string name = "%" + std::to_string(operand.step);
    if (operand.packing != none)
      return "p" + std::to_string(operand.packing) + " * " + name;
    if (operand.scalar == none)
      return name;
    auto constant = constants.find(operand.scalar);
    return (constant != constants.end() ? std::to_string(constant->second) : "s" + std::to_string(operand.scalar)) +
           " * " + name;
  }

  std::string nameOf(const Layer &layer, const Step &step, std::span<const CiphertextShape> shapes) const {
    std::string first = step.operands.empty() ? "0" : nameOf(step.operands[0]);
    switch (step.kind) {
    case Kind::Input: return "input, in " + std::to_string(slotCount(layer.inputs[step.argument])) + " slots";
    case Kind::Multiply: return "multiply " + first + ", " + nameOf(step.operands[1]);
    case Kind::SwitchKey:
      return step.argument ? "rotate " + first + " by " + nameOf(step.argument) : "relinearise " + first;
    case Kind::Extend: return "extend " + first;
    case Kind::Divide: return (shapes[step.operands[0].step].base.isExtended ? "divide " : "switch down ") + first;
    case Kind::Combine: break;
    }
    constexpr size_t perLine = 6;
    for (size_t index = 1; index < step.operands.size(); ++index)
      first += (index % perLine ? " + " : "\n        + ") + nameOf(step.operands[index]);
    return step.argument == none ? first : first + " + p" + std::to_string(step.argument);
  }

  void print(const Layer &layer) {
    out << "\nlayer " << &layer - schedule.layers.data() << ": " << describe(countsOf(parameters, layer)) << '\n';
    std::vector<CiphertextShape> shapes = shapesOf(parameters, layer);
    std::vector<Noise> noises;
    NoiseModel model(parameters);
    for (const Step &step : layer.steps) {
      CiphertextShape shape = shapes[noises.size()];
      std::string text = "  %" + std::to_string(noises.size()) + " = " + nameOf(layer, step, shapes);
      noises.push_back(model.after(step, shape, noises, [&](uint32_t value) { return sizes[value]; }));
      double bound = std::max(1.0, noises.back().bound() * parameters.modulus(shape.base.limbs));
      out << std::left << std::setw(56) << text << "  // " << shape.base.limbs << (shape.base.isExtended ? "+1" : "")
          << " limbs, noise under 2^" << std::ceil(std::log2(bound)) << '\n';
    }
    for (const Answer &answer : layer.answers)
      out << "  answer %" << answer.step << ": " << slotCount(answer.results)
          << " slots are read; masked, and flooded to 2^" << answer.floodBits << '\n';
  }

  const Schedule &schedule;
  const Parameters &parameters;
  std::vector<double> sizes;
  std::map<uint32_t, int64_t> constants;
  std::ostringstream out;
};

} // namespace

std::string describe(const Counts &counts) {
  std::ostringstream out;
  out << counts.inputs << " ciphertexts in and " << counts.answers << " out, " << counts.rotations << " rotations, "
      << counts.plainMultiplies << " products by plaintexts";
  if (counts.multiplies > 0)
    out << " and " << counts.multiplies << " of ciphertexts";
  return out.str();
}

std::string describe(const Schedule &schedule) { return Printer(schedule).print(); }

} // namespace quatrain::he
