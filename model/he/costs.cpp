#include "model/he/costs.h"

#include <numeric>
#include <set>

namespace quatrain::he {

using Kind = Step::Kind;

Counts &Counts::operator+=(const Counts &other) {
  for (auto count :
       {&Counts::rotations, &Counts::hoistedRotations, &Counts::plainMultiplies, &Counts::multiplies, &Counts::inputs,
        &Counts::answers, &Counts::queryBytes, &Counts::answerBytes, &Counts::plaintextMemory})
    this->*count += other.*count;
  seconds += other.seconds;
  encodingSeconds += other.encodingSeconds;
  depth = std::max(depth, other.depth);
  workingMemory = std::max(workingMemory, other.workingMemory);
  return *this;
}

std::vector<uint32_t> lastUses(const Layer &layer) {
  std::vector<uint32_t> last(layer.steps.size());
  std::iota(last.begin(), last.end(), 0);
  for (uint32_t index = 0; index < layer.steps.size(); ++index)
    for (const Operand &operand : layer.steps[index].operands)
      last[operand.step] = index;
  for (const Answer &answer : layer.answers)
    last[answer.step] = layer.steps.size();
  return last;
}

Counts countsOf(const Parameters &parameters, const Layer &layer, const Prices &prices) {
  std::vector<CiphertextShape> shapes = shapesOf(parameters, layer);
  std::vector<uint32_t> last = lastUses(layer), depths(shapes.size()), keySwitches(shapes.size());
  std::vector<uint64_t> freedAfter(shapes.size() + 1);
  std::set<std::pair<uint32_t, Base>> encoded;
  const Prices::Ring time = prices.ring(parameters.degree);
  const uint64_t rowBytes = 8 * uint64_t{parameters.degree};
  Counts once{.inputs = layer.inputs.size(), .answers = layer.answers.size()};
  uint64_t live = 0;
  for (size_t index = 0; index < shapes.size(); ++index) {
    const Step &step = layer.steps[index];
    Base base = shapes[index].base;
    auto encode = [&](uint32_t packing) {
      if (packing != none && encoded.insert({packing, base}).second) {
        once.encodingSeconds += time.encoding(base.size());
        once.plaintextMemory += base.size() * rowBytes;
      }
    };
    for (const Operand &operand : step.operands) {
      depths[index] = std::max(depths[index], depths[operand.step] + (step.kind == Kind::Multiply));
      once.plainMultiplies += operand.packing != none;
      encode(operand.packing);
    }
    uint64_t rows = uint64_t{base.size()} * shapes[index].parts;
    switch (step.kind) {
    case Kind::Input: once.seconds += time.query(base.limbs); break;
    case Kind::Combine:
      encode(step.argument);
      once.seconds += time.terms(double(rows * (step.operands.size() + 1)) / 2);
      break;
    case Kind::Multiply:
      ++once.multiplies;
      once.seconds += time.product(base.limbs) * (step.operands[0] == step.operands[1] ? 0.8 : 1);
      break;
    case Kind::SwitchKey: {
      uint32_t source = step.operands[0].step, sharing = ++keySwitches[source];
      once.rotations += step.argument != 0;
      once.hoistedRotations += sharing == 2 ? 2 : sharing > 2;
      once.seconds += time.keyProduct(base.limbs) + (sharing == 1 ? time.decomposition(base.limbs) : 0);
      uint64_t digits = sharing == 1 ? rowBytes * base.limbs * base.limbs : 0;
      live += digits;
      freedAfter[last[source]] += digits;
      break;
    }
    case Kind::Extend: once.seconds += time.terms(base.size()); break;
    case Kind::Divide: once.seconds += time.division(base.size() + 1); break;
    }
    once.depth = std::max<uint64_t>(once.depth, depths[index]);
    live += rows * rowBytes;
    freedAfter[last[index]] += rows * rowBytes;
    // A product holds about eight times its result while it works.
    once.workingMemory = std::max(once.workingMemory, live + 8 * rows * rowBytes);
    live -= freedAfter[index];
  }
  for (const Answer &answer : layer.answers)
    once.seconds += time.answer(shapes[answer.step].base.limbs);

  Counts total;
  for (uint32_t plain = 0; plain < parameters.plain.size(); ++plain) {
    once.queryBytes = once.inputs * queryBytes(parameters);
    once.answerBytes = once.answers * answerBytes(parameters, plain);
    total += once;
  }
  return total;
}

Counts countsOf(const Schedule &schedule, const Prices &prices) {
  Counts total;
  for (const Layer &layer : schedule.layers)
    total += countsOf(schedule.parameters, layer, prices);
  return total;
}

std::map<std::string, uint64_t> reportOf(const Schedule &schedule) {
  Counts counts = countsOf(schedule);
  KeySet keys = keysOf(schedule);
  return {{"ring_degree", schedule.parameters.degree},
          {"modulus_bits", schedule.parameters.modulusBits()},
          {"plaintext_moduli", schedule.parameters.plain.size()},
          {"rotations", counts.rotations},
          {"hoisted_rotations", counts.hoistedRotations},
          {"plain_multiplies", counts.plainMultiplies},
          {"multiplies", counts.multiplies},
          {"depth", counts.depth},
          {"rotation_keys", keys.size() - keys.count(0)},
          {"key_bytes", evaluationKeyBytes(schedule.parameters, keys)},
          {"input_ciphertexts", counts.inputs},
          {"output_ciphertexts", counts.answers}};
}

uint64_t serverMemory(const Schedule &schedule) {
  Counts counts = countsOf(schedule);
  // A key's half that the seed stands for is held too, in whole words, beside its bytes.
  return counts.plaintextMemory + counts.workingMemory + counts.queryBytes + counts.answerBytes +
         4 * evaluationKeyBytes(schedule.parameters, keysOf(schedule));
}

} // namespace quatrain::he
