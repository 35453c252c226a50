#include "passes/packing/writer.h"

using namespace mlir;

namespace quatrain::he {
using namespace rlwe;

ScheduleWriter::ScheduleWriter(Location location, const Scalars &scalars, uint32_t degree, unsigned statisticalBits)
    : packer(degree), slots(degree), location(location), scalars(scalars), plaintexts(location.getContext()),
      steps(location.getContext()), type(unlevelledType(location.getContext())) {
  schedule =
      ScheduleOp::create(plaintexts, location, degree, ArrayRef<int64_t>(), statisticalBits, nullptr, nullptr, nullptr);
  plaintexts.createBlock(&schedule->getContents());
}

void ScheduleWriter::startLayer(uint32_t stage, Location where) {
  steps.setInsertionPointToEnd(schedule->getBody());
  auto layer = LayerOp::create(steps, location = where, stage);
  steps.createBlock(&layer.getSteps());
  plaintexts.setInsertionPoint(*schedule->getOps<LayerOp>().begin());
}

Value ScheduleWriter::encode(Packing packing) {
  uint32_t number = packer.plaintext(packing);
  if (number == encoded.size())
    encoded.push_back(EncodeOp::create(plaintexts, location, plaintexts.getType<PlaintextType>(), number));
  return encoded[number];
}

Value ScheduleWriter::splat(Scalar scalar) {
  Value &made = splats[scalar];
  if (!made)
    made = SplatOp::create(plaintexts, location, plaintexts.getType<PlaintextType>(), scalar,
                           scalars.isConstant(scalar) ? plaintexts.getStringAttr(scalars.valueOf(scalar).get_str())
                                                      : nullptr);
  return made;
}

const llvm::BitVector &ScheduleWriter::supportOf(Value ciphertext) {
  if (auto found = supports.find(ciphertext); found != supports.end())
    return *found->second;
  llvm::BitVector support(2 * slots.columns);
  auto include = [&](const Pattern &pattern) {
    for (const Run &run : pattern)
      support.set(run.slot, run.slot + run.count);
  };
  if (auto input = ciphertext.getDefiningOp<InputOp>()) {
    include(packer.pattern(input.getPattern()));
  } else if (auto rotation = ciphertext.getDefiningOp<RotateOp>()) {
    uint32_t amount = rotation.getAmount();
    for (uint32_t slot : supportOf(rotation.getInput()).set_bits())
      support.set(slots.subtract(slot, amount));
  } else if (auto product = ciphertext.getDefiningOp<MultiplyOp>()) {
    (support = supportOf(product.getLhs())) &= supportOf(product.getRhs());
  } else {
    auto sum = ciphertext.getDefiningOp<CombineOp>();
    for (auto [summand, factor] : sum.getSummands())
      if (!factor || factor.getDefiningOp<SplatOp>())
        support |= supportOf(summand);
    for (Value input : sum.getInputs())
      if (auto plaintext = input.getDefiningOp<EncodeOp>())
        include(packer.patternOf(plaintext.getPacking()));
  }
  return *(supports[ciphertext] = std::make_unique<llvm::BitVector>(std::move(support)));
}

std::vector<Value> ScheduleWriter::inputs(const Sources &sources, std::span<const uint32_t> atoms,
                                          std::span<const Scalar> values, bool addsShares) {
  std::vector<SlotValues> contents(sources.replicas.size());
  for (size_t index = 0; index < atoms.size(); ++index) {
    Spot spot = sources.spots[atoms[index]];
    forEachSubset(sources.replicas[spot.ciphertext],
                  [&](uint32_t copy) { contents[spot.ciphertext].emplace_back(spot.slot | copy, values[index]); });
  }
  std::vector<Packing> packings;
  std::vector<Value> ciphertexts;
  for (const SlotValues &content : contents) {
    auto [pattern, base] = packings.emplace_back(packer.pack(content));
    ciphertexts.push_back(InputOp::create(steps, location, type, pattern, base));
  }
  for (size_t index = 0; addsShares && index < packings.size(); ++index)
    ciphertexts[index] = combine({{ciphertexts[index]}}, encode(packings[index]));
  return ciphertexts;
}

Value ScheduleWriter::combine(ArrayRef<Summand> summands, Value addend) {
  return steps.createOrFold<CombineOp>(location, type, ValueRange(CombineOp::operandsFor(summands, addend)));
}

Value ScheduleWriter::multiply(Value left, Value right) {
  return MultiplyOp::create(steps, location, type, left, right);
}

Value ScheduleWriter::rotate(Value ciphertext, uint32_t amount) {
  return steps.createOrFold<RotateOp>(location, type, ciphertext, amount);
}

void ScheduleWriter::answer(std::span<const Value> ciphertexts, std::span<const Spot> spots, uint32_t unfolded,
                            std::span<const Scalar> results) {
  std::vector<SlotValues> readings(ciphertexts.size());
  for (size_t row = 0; row < results.size(); ++row) {
    Spot spot = spots[row];
    forEachSubset(unfolded, [&](uint32_t part) {
      readings[spot.ciphertext].emplace_back(slots.add(spot.slot, part), results[row]);
    });
  }
  for (size_t index = 0; index < ciphertexts.size(); ++index) {
    auto [pattern, base] = packer.pack(readings[index]);
    AnswerOp::create(steps, location, ciphertexts[index], pattern, base, nullptr);
  }
}

Summand ScheduleWriter::times(Value ciphertext, const SlotValues &values, std::span<const uint32_t> read,
                              uint32_t later) {
  Scalar first = values[0].value;
  if (std::ranges::all_of(values, [&](auto entry) { return entry.value == first; })) {
    // Each diagonal has a rotation of its own, whose support need not be made.
    auto rotation = ciphertext.getDefiningOp<RotateOp>();
    uint32_t amount = rotation ? rotation.getAmount() : 0;
    const llvm::BitVector &support = supportOf(rotation ? rotation.getInput() : ciphertext);
    auto isSupported = [&](uint32_t slot) { return support[slots.add(slot, amount)]; };
    ptrdiff_t covered = 0;
    for (auto [slot, value, count] : values)
      covered += llvm::count_if(llvm::seq(slot, slot + count), isSupported);
    if (covered == llvm::count_if(read, [&](uint32_t slot) { return isSupported(slots.add(slot, later)); }))
      return {ciphertext, first == Scalars::one ? Value() : splat(first)};
  }
  return {ciphertext, encode(packer.pack(values))};
}

Value ScheduleWriter::addend(SlotValues values) {
  std::erase_if(values, [](auto entry) { return entry.value == Scalars::zero; });
  return values.empty() ? Value() : encode(packer.pack(values));
}

} // namespace quatrain::he
