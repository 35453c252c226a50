#include "model/he/noise.h"
#include "model/prices.h"
#include "passes/refusal.h"
#include "passes/rlwe/export.h"
#include "passes/rlwe/passes.h"

using namespace mlir;

namespace quatrain {
using namespace rlwe;

#define GEN_PASS_DEF_ASSIGNLEVELS
#include <passes/rlwe/Passes.h.inc>

namespace {

using Kind = he::Step::Kind;

/// Follows each ciphertext's modulus and noise through a schedule, and switches moduli on the way. A dry run leaves
/// the operations as they are.
class LevelWalk {
public:
  LevelWalk(ScheduleOp schedule, const he::Parameters &parameters, bool isDryRun)
      : schedule(schedule), parameters(parameters), model(parameters), prices(Prices().ring(parameters.degree)),
        isDryRun(isDryRun), builder(schedule.getContext()) {
    for (Operation &op : *schedule.getBody())
      if (auto splat = dyn_cast<SplatOp>(op); splat && splat.getConstant())
        sizes[splat.getScalar()] = sizeOf(mpq_class(splat.getConstant()->str()));
      else if (auto layer = dyn_cast<LayerOp>(op))
        answerCount += llvm::range_size(layer.getOps<AnswerOp>()) * parameters.plain.size();
  }

  /// False if an answer has too much noise.
  bool run() && {
    for (auto layer : schedule.getOps<LayerOp>())
      for (Operation &op : *layer.getBody()) {
        builder.setInsertionPoint(&op);
        if (auto answer = dyn_cast<AnswerOp>(op)) {
          if (!flood(answer))
            return false;
        } else if (!isa<RelinearizeOp>(op) || op.use_empty()) {
          visit(&op);
        }
      }
    return true;
  }

private:
  /// A ciphertext at one modulus. Its number indexes `states`, `shapes` and `noises`.
  struct State {
    Value value;
    /// The ciphertext whose noise decides how far this one may be switched down: itself, or the one it relinearises.
    uint32_t gauge;
    uint32_t uses = 0, switched = he::none, extended = he::none;
  };

  double sizeOf(const mpq_class &constant) const {
    double size = 0;
    for (uint64_t prime : parameters.plain)
      size = std::max(size, std::abs(double(lattice::Modulus(prime).centre(he::residueOf(constant, prime)))));
    return size;
  }

  uint32_t limbsOf(uint32_t number) const { return shapes[number].base.limbs; }

  Type typeFor(he::CiphertextShape shape) {
    return builder.getType<CiphertextType>(shape.base.limbs, shape.base.isExtended, shape.parts);
  }

  uint32_t record(const he::Step &step, Value value) {
    double anySize = double(std::ranges::max(parameters.plain)) / 2;
    shapes.push_back(he::shapeOf(parameters, step, shapes));
    noises.push_back(
        model.after(step, shapes.back(), noises, [&](uint32_t scalar) { return sizes.lookup_or(scalar, anySize); }));
    states.push_back({value, uint32_t(states.size())});
    return states.size() - 1;
  }

  /// Each conversion of a ciphertext is made once, ahead of the first operation that needs it.
  template <typename Op> uint32_t converted(uint32_t number, Kind kind, uint32_t State::*known) {
    if (states[number].*known == he::none) {
      Value source = states[number].value;
      uint32_t made = record({kind, {{number}}}, {});
      if (!isDryRun)
        states[made].value = Op::create(builder, source.getLoc(), typeFor(shapes[made]), source);
      states[number].*known = made;
    }
    return states[number].*known;
  }

  uint32_t atLimbs(uint32_t number, uint32_t limbs) {
    while (shapes[number].base.size() > limbs)
      number = converted<ModSwitchOp>(number, Kind::Divide, &State::switched);
    return number;
  }

  /// Switched down to the fewest limbs at which a switch, of moduli or of keys, adds little to the noise that is there.
  uint32_t smallest(uint32_t number) {
    he::Noise noise = noises[states[number].gauge];
    uint32_t limbs = limbsOf(number);
    for (; limbs > 1; --limbs)
      if (he::Noise added = model.ofKeySwitch(limbs - 1) * 4;
          added.peak > noise.peak || added.deviation > noise.deviation)
        break;
    return atLimbs(number, limbs);
  }

  /// A relinearisation is visited at its first use and moved there, so that it is switched down before the next starts.
  uint32_t numberOf(Value value) {
    if (auto found = numbers.find(value); found != numbers.end())
      return found->second;
    if (!isDryRun)
      value.getDefiningOp()->moveBefore(&*builder.getInsertionPoint());
    return visit(value.getDefiningOp());
  }

  /// Whether a sum takes less time in the extended modulus. A conversion's time is split among its ciphertext's users.
  bool isWorthDeferring(const he::Step &sum, uint32_t limbs) const {
    double saved = -prices.division(limbs + 1) - prices.terms(double(sum.operands.size()));
    for (const he::Operand &operand : sum.operands) {
      const State &state = states[operand.step];
      if (shapes[operand.step].parts == 3)
        return false;
      if (shapes[operand.step].base == he::Base{limbs, true})
        saved += state.switched != he::none ? 0 : prices.division(limbs + 1) / state.uses;
      else
        saved -= prices.terms(limbs + 1) / state.uses;
    }
    return saved > 0;
  }

  /// Brings the operands to one modulus.
  void align(he::Step &step) {
    auto limbs = uint32_t(parameters.limbs.size());
    for (const he::Operand &operand : step.operands)
      limbs = std::min(limbs, limbsOf(operand.step));
    bool defers = step.kind == Kind::Combine && isWorthDeferring(step, limbs);
    for (he::Operand &operand : step.operands)
      if (!defers)
        operand.step = atLimbs(operand.step, limbs);
      else if (shapes[operand.step].base != he::Base{limbs, true})
        operand.step = converted<ExtendOp>(atLimbs(operand.step, limbs), Kind::Extend, &State::extended);
  }

  uint32_t visit(Operation *op) {
    bool shrinks = isa<RotateOp, MultiplyOp>(op);
    he::Step step = stepOf(op, [&](Value value) { return shrinks ? smallest(numberOf(value)) : numberOf(value); });
    align(step);
    Value result = op->getResult(0);
    uint32_t number = numbers[result] = record(step, result);
    states[number].uses = result.getNumUses();
    if (isa<RelinearizeOp>(op))
      states[number].gauge = step.operands[0].step;
    if (isDryRun)
      return number;
    auto next = step.operands.begin();
    for (OpOperand &operand : op->getOpOperands())
      if (isCiphertext(operand.get()))
        operand.set(states[next++->step].value);
    result.setType(typeFor(shapes[number]));
    return number;
  }

  bool flood(AnswerOp answer) {
    uint32_t number = smallest(numberOf(answer.getInput()));
    auto bits = model.floodBits(noises[number], limbsOf(number), answerCount, schedule.getFlooding());
    if (bits && !isDryRun) {
      answer->setOperand(0, states[number].value);
      answer.setFlood(*bits);
    }
    return bits.has_value();
  }

  ScheduleOp schedule;
  const he::Parameters &parameters;
  const he::NoiseModel model;
  const Prices::Ring prices;
  const bool isDryRun;
  OpBuilder builder;
  uint64_t answerCount = 0;
  /// Of the recipe's constants, each taken nearest to 0.
  DenseMap<uint32_t, double> sizes;
  DenseMap<Value, uint32_t> numbers;
  std::vector<State> states;
  std::vector<he::CiphertextShape> shapes;
  std::vector<he::Noise> noises;
};

struct AssignLevels : ThrowingPass<impl::AssignLevelsBase<AssignLevels>> {
  void runOrThrow() override {
    ScheduleOp schedule = getOperation();
    if (failed(verifyReadyForLevels(schedule)))
      return signalPassFailure();
    he::Parameters parameters = parametersOf(schedule);
    if (parameters.limbs.empty() || (needsKeys(schedule) && !parameters.special))
      throw Refused("the schedule needs its limbs, and a special prime if it switches keys");
    if (!LevelWalk(schedule, parameters, false).run())
      throw ThrownRefusal{schedule.getLoc(), "the modulus does not hold the noise"};
  }
};

} // namespace

LogicalResult rlwe::verifyReadyForLevels(ScheduleOp schedule) {
  for (auto layer : schedule.getOps<LayerOp>())
    for (Operation &op : *layer.getBody())
      for (Value result : op.getResults())
        if (!isCiphertext(result) || typeOf(result).getLimbs() > 0 ||
            (isa<MultiplyOp>(op) && typeOf(result).getParts() != 3) ||
            (isa<RotateOp>(op) && cast<RotateOp>(op).getAmount() == 0))
          return op.emitOpError("must be folded and relinearised, and have no level or digits yet");
  return success();
}

bool rlwe::needsKeys(ScheduleOp schedule) {
  return llvm::any_of(schedule.getOps<LayerOp>(), [](LayerOp layer) {
    return llvm::any_of(*layer.getBody(), llvm::IsaPred<RotateOp, MultiplyOp>);
  });
}

bool rlwe::holdsNoise(ScheduleOp schedule, const he::Parameters &parameters) {
  return LevelWalk(schedule, parameters, true).run();
}

} // namespace quatrain
