// Under `bfv` and `gazelle` the payload of a `.qc` holds a schedule, whose fields `model/he/schedule.h` and `recipe.h`
// explain. An *optional* is 0 for none, or one more than its number. A *signed* is zigzag-coded.
//
//   `bfv`: the client's party, schedule, first result, whether there is a verdict, `[least, greatest]` of each output
//     as hexadecimal texts
//   `gazelle`: the client's party, and 0 if all is garbled. Else 1, schedule, a whole `.qc` for what the parties hold
//     (a text), `[released value]`, `[stage, [taken value, bits]]`. Each value is its signed distance from the one
//     before.
//   schedule: degree, `[limb]`, special prime, `[plaintext modulus]`, recipe, stage count, `[pattern]`, `[packing]`,
//     `[layer]`
//   recipe: `[kind, a, b, count]`, `[[a constant's residue]]`, `[[a table's value]]`
//   pattern; packing: `[slots skipped, count, signed change of offset, signed step]`; pattern, base
//   layer: stage, `[packing]`, `[kind, [step, optional packing, optional scalar], optional argument]`, `[step, packing,
//     flood bits]`
//
// `[x]` is a count, and that many `x`.
#include "model/he/schedule.h"

namespace quatrain::he {
namespace {

/// `none` is written as 0, and any other number as one more.
void encodeOptional(Encoder &out, uint32_t number) { out.number(uint32_t(number + 1)); }
uint32_t decodeOptional(Decoder &in) { return in.number32() - 1; }

template <typename Numbers> void encodeNumbers(Encoder &out, const Numbers &numbers) {
  out.list(numbers, [&](uint64_t number) { out.number(number); });
}
std::vector<uint64_t> decodeNumbers(Decoder &in) {
  return in.list([&] { return in.number(); });
}

void encodePacking(Encoder &out, Packing packing) {
  out.number(packing.pattern);
  out.number(packing.base);
}
Packing decodePacking(Decoder &in) { return {in.number32(), in.number32()}; }

void encodeRecipe(Encoder &out, const Recipe &recipe) {
  out.list(recipe.steps, [&](const RecipeStep &step) {
    for (uint32_t field : {uint32_t(step.kind), step.a, step.b, step.count})
      out.number(field);
  });
  out.list(recipe.constants, [&](const auto &residues) { encodeNumbers(out, residues); });
  out.list(recipe.tables, [&](const auto &values) { encodeNumbers(out, values); });
}

Recipe decodeRecipe(Decoder &in) {
  using Kind = RecipeStep::Kind;
  return {in.list([&] {
            return RecipeStep{Kind(in.number(uint64_t(Kind::Interpolate))), in.number32(), in.number32(),
                              in.number32()};
          }),
          in.list([&] { return decodeNumbers(in); }), in.list([&] { return in.list([&] { return in.number32(); }); })};
}

void encodePattern(Encoder &out, const Pattern &pattern) {
  Run last{};
  out.list(pattern, [&](const Run &run) {
    out.number(run.slot - last.slot - last.count);
    out.number(run.count);
    out.signedNumber(int32_t(run.offset - last.offset));
    out.signedNumber(run.step);
    last = run;
  });
}

Pattern decodePattern(Decoder &in) {
  Run last{};
  return in.list([&] {
    return last = {last.slot + last.count + in.number32(), in.number32(), last.offset + uint32_t(in.signedNumber()),
                   int32_t(in.signedNumber())};
  });
}

void encodeLayer(Encoder &out, const Layer &layer) {
  out.number(layer.stage);
  out.list(layer.inputs, [&](Packing packing) { encodePacking(out, packing); });
  out.list(layer.steps, [&](const Step &step) {
    out.number(uint64_t(step.kind));
    out.list(step.operands, [&](const Operand &operand) {
      out.number(operand.step);
      encodeOptional(out, operand.packing);
      encodeOptional(out, operand.scalar);
    });
    encodeOptional(out, step.argument);
  });
  out.list(layer.answers, [&](const Answer &answer) {
    out.number(answer.step);
    encodePacking(out, answer.results);
    out.number(answer.floodBits);
  });
}

Layer decodeLayer(Decoder &in) {
  return {in.number32(), in.list([&] { return decodePacking(in); }), in.list([&] {
            return Step{Step::Kind(in.number(uint64_t(Step::Kind::Divide))),
                        in.list([&] { return Operand{in.number32(), decodeOptional(in), decodeOptional(in)}; }),
                        decodeOptional(in)};
          }),
          in.list([&] { return Answer{in.number32(), decodePacking(in), in.number32()}; })};
}

} // namespace

void encode(Encoder &out, const Schedule &schedule) {
  out.number(schedule.parameters.degree);
  encodeNumbers(out, schedule.parameters.limbs);
  out.number(schedule.parameters.special);
  encodeNumbers(out, schedule.parameters.plain);
  encodeRecipe(out, schedule.recipe);
  out.number(schedule.stageCount);
  out.list(schedule.patterns, [&](const Pattern &pattern) { encodePattern(out, pattern); });
  out.list(schedule.packings, [&](Packing packing) { encodePacking(out, packing); });
  out.list(schedule.layers, [&](const Layer &layer) { encodeLayer(out, layer); });
}

Schedule decodeSchedule(Decoder &in) {
  return {{in.number32(), decodeNumbers(in), in.number(), decodeNumbers(in)},
          decodeRecipe(in),
          in.number32(),
          in.list([&] { return decodePattern(in); }),
          in.list([&] { return decodePacking(in); }),
          in.list([&] { return decodeLayer(in); })};
}

} // namespace quatrain::he
