#include "backends/constraints/tracer.h"

#include "backends/constraints/gadgets.h"
#include "backends/plain/plain.h"
#include "dialects/constraint/constraint.h"
#include "model/memory.h"
#include "passes/analysis/work.h"
#include "passes/bytecode/bytecode.h"
#include "passes/constraint/passes.h"
#include "passes/quat/passes.h"
#include "runtime/vm/machine.h"

#include <llvm/ADT/TypeSwitch.h>

using namespace mlir;

namespace quatrain::constraints {
using constraint::Gadget;

namespace {

/// About what a trace holds for each of its operations and for each constraint.
constexpr uint64_t bytesPerOperation = 200, bytesPerConstraint = 600;

/// A cell is a pointer to a number, or null where nothing has been stored.
class Tracer final : public vm::Domain {
public:
  Tracer(const Integer &prime, Statement &statement, ArrayRef<Operation *> ops, ArrayRef<uint32_t> sites,
         uint64_t limit)
      : numbers(prime), statement(statement), ops(ops), sites(sites), limit(limit) {
    statement.begin(numbers.forms);
  }

  void primitive(uint32_t index, std::span<const vm::Value> operands, std::span<const vm::Value> results,
                 std::span<const vm::Vector>) override {
    current = ops[index];
    numbers.forms.site = sites[index];
    Number *result = nullptr;
    if (auto lift = dyn_cast<constraint::LiftOp>(current)) {
      result = lifted(index, operands[0], lift.getValue().getType().isSignedInteger());
    } else {
      result =
          step(llvm::map_to_vector<4>(operands, [](vm::Value cell) { return *static_cast<Number **>(cell.data); }));
    }
    if (!results.empty())
      *static_cast<Number **>(results[0].data) = result;
    checkSize();
  }

  void apply(uint32_t, std::span<const vm::Value>, std::span<const vm::Value>) override {
    throw std::logic_error("a trace has no kernels");
  }
  void receive(uint32_t, vm::Value) override { throw std::logic_error("a trace has no parties"); }
  void output(uint32_t, const void *) override { throw std::logic_error("a trace has no ports"); }
  void verdict(const void *) override { throw std::logic_error("a trace has no verdict"); }

  Numbers numbers;
  PublicValues values;
  Operation *current = nullptr;

private:
  /// Most places lift the same number on every trip.
  Number *lifted(uint32_t index, vm::Value operand, bool isSigned) {
    ArrayRef words(static_cast<const uint64_t *>(operand.data), (operand.bits + 63) / 64);
    auto &[lastWords, last] = lastLifted[index];
    if (!last || words != ArrayRef(lastWords)) {
      lastWords.assign(words);
      last = numbers.constant(quat::toInteger(APInt(operand.bits, words), isSigned));
    }
    return last;
  }

  void checkSize() {
    uint64_t rows = numbers.forms.rows.size();
    if (rows < nextCheck)
      return;
    // Folding seldom removes more than half.
    if (rows / 2 > limit)
      throw PastLimit();
    requireMemory(rows * bytesPerConstraint);
    nextCheck = rows + rows / 8 + 1024;
  }

  Number *step(SmallVector<Number *, 4> terms) {
    auto gadget = dyn_cast<constraint::GadgetOp>(current);
    // A guarded store to a fresh element has nothing to keep.
    if (gadget && gadget.getGadget() == Gadget::select && !terms[1] != !terms[2])
      return terms[1] ? terms[1] : terms[2];
    for (Number *&term : terms)
      term = term ? term : numbers.constant(0);
    if (isArithmetic(current))
      return recycling(terms, compute(gadget.getGadget(), terms));
    if (gadget)
      return compute(gadget.getGadget(), terms);

    Number *result = nullptr;
    TypeSwitch<Operation *>(current)
        .Case([&](constraint::RequireOp) { numbers.logic.require(gadgets.truth(terms[0])); })
        .Case([&](constraint::InputOp input) { result = read(input, rangeOf(terms[0], terms[1])); })
        .Case([&](constraint::OutputOp output) { values.outputs[output.getPort()].push_back(terms[0]); })
        .Case([&](constraint::OfferOp) { offered.push_back(terms[0]); })
        .Case([&](constraint::ChooseOp choose) {
          result = gadgets.choose(terms[0], ArrayRef(offered).take_back(choose.getCount()));
          offered.resize(offered.size() - choose.getCount());
        });
    return result;
  }

  static bool isArithmetic(Operation *op) {
    auto gadget = dyn_cast<constraint::GadgetOp>(op);
    return gadget && llvm::is_contained({Gadget::add, Gadget::sub, Gadget::mul}, gadget.getGadget());
  }

  /// Most numbers are the inner parts of an expression. A new one that is only a form refers to no other.
  Number *recycling(ArrayRef<Number *> operands, Number *result) {
    bool isNewForm = result->form && !result->source && result->limbs.empty() && !result->isConstant() &&
                     !llvm::is_contained(operands, result);
    for (Number *operand : operands)
      if (std::exchange(operand->isTemporary, false) && isNewForm)
        numbers.recycle(operand);
    Operation *user = current->hasOneUse() ? *current->user_begin() : nullptr;
    result->isTemporary = isNewForm && user && user->getBlock() == current->getBlock() && isArithmetic(user);
    return result;
  }

  Number *read(constraint::InputOp input, const Range &range) {
    uint32_t port = input.getPort();
    uint64_t element = elementsRead[port]++;
    if (!input.getIsPublic())
      return gadgets.input(port, element, range);
    Number *trusted = statement.trustedInput(numbers, port, element, range);
    return values.inputs[port].emplace_back(trusted ? trusted : gadgets.input(port, element, range));
  }

  static Range rangeOf(Number *least, Number *greatest) { return {least->range.least, greatest->range.least}; }
  static uint64_t small(Number *constant) { return constant->range.least.get_ui(); }

  Number *computeInField(Gadget gadget, Number *a, Number *b) {
    if (gadget == Gadget::to_field && Range{0, numbers.prime() - 1}.contains(a->range))
      return a;
    Forms &forms = numbers.forms;
    Form left = numbers.formOf(a), right = numbers.formOf(b), form = left;
    if (gadget == Gadget::field_add || gadget == Gadget::field_sub)
      form = forms.add(left, right, gadget == Gadget::field_add ? 1 : -1);
    else if (gadget != Gadget::to_field)
      form = forms.multiply(left, gadget == Gadget::field_mul ? right : gadgets.fieldInverse(right));
    if (!a->isConstant() || !b->isConstant())
      return gadgets.fieldElement(form);
    Integer value = *constantValue(forms.flatten(form));
    return numbers.constant(value < 0 ? value + numbers.prime() : value);
  }

  Number *compute(Gadget gadget, ArrayRef<Number *> terms) {
    Number *a = terms[0], *b = terms[terms.size() > 1];
    switch (gadget) {
    case Gadget::add: return numbers.add(a, b);
    case Gadget::sub: return numbers.add(a, b, true);
    case Gadget::mul: return numbers.multiply(a, b);
    case Gadget::div: return gadgets.divide(a, b).first;
    case Gadget::mod: return gadgets.divide(a, b).second;
    case Gadget::shl: return gadgets.shiftLeft(a, b);
    case Gadget::shr: return gadgets.shiftRight(a, b);
    case Gadget::bit_and: return gadgets.bitwise(Logic::andTable, a, b);
    case Gadget::bit_or: return gadgets.bitwise(Logic::orTable, a, b);
    case Gadget::bit_xor: return gadgets.bitwise(Logic::xorTable, a, b);
    case Gadget::min:
      return numbers.restrict(
          numbers.select(gadgets.less(a, b), a, b),
          {std::min(a->range.least, b->range.least), std::min(a->range.greatest, b->range.greatest)});
    case Gadget::max:
      return numbers.restrict(
          numbers.select(gadgets.less(a, b), b, a),
          {std::max(a->range.least, b->range.least), std::max(a->range.greatest, b->range.greatest)});
    case Gadget::less: return numbers.fromBit(gadgets.less(a, b));
    case Gadget::equal: return numbers.fromBit(gadgets.equal(a, b));
    case Gadget::select: return numbers.select(gadgets.truth(a), b, terms[2]);
    case Gadget::popcount: return gadgets.popcount(a);
    case Gadget::wrap_unsigned:
    case Gadget::wrap_signed: return gadgets.wrap(a, small(b), gadget == Gadget::wrap_signed);
    case Gadget::narrow:
      if (b->range.least <= a->range.least && a->range.greatest <= terms[2]->range.least && terms[3]->isConstant())
        return a;
      return gadgets.narrow(a, rangeOf(b, terms[2]), gadgets.truth(terms[3]));
    case Gadget::is_at: return numbers.fromBit(gadgets.isAt(a, small(b), small(terms[2])));
    default: return computeInField(gadget, a, b);
    }
  }

  Gadgets gadgets{numbers};
  Statement &statement;
  ArrayRef<Operation *> ops;
  ArrayRef<uint32_t> sites;
  uint64_t limit, nextCheck = 0;
  std::map<uint32_t, uint64_t> elementsRead;
  std::vector<Number *> offered;
  std::vector<std::pair<SmallVector<uint64_t, 1>, Number *>> lastLifted{ops.size()};
};

Refusals pastLimit(Location location, const Limits &limits, const PastLimit &cause = {}) {
  return {refusalAt(location, Refusal::Kind::Limit,
                    cause.excess + " more than the limit of " + std::to_string(limits.constraints) + " constraints")};
}

/// Sees from trip counts alone that a trace would be too large, before it starts.
Refusals checkEstimate(ModuleOp lowered, const Limits &limits) {
  DataFlow flow(lowered);
  auto ranges = RangeAnalysis::compute(flow);
  Frequencies runs(lowered, ranges.value());
  double operations = 0;
  Operation *busiest = lowered;
  lowered.walk([&](constraint::GadgetOp gadget) {
    operations += runs.of(gadget);
    if (runs.of(gadget) > runs.of(busiest))
      busiest = gadget;
  });
  // Sums are free, and a static condition may skip work, so this leaves a wide margin.
  constexpr double margin = 8;
  if (operations / margin > std::max(double(limits.constraints), 0x1p20))
    return pastLimit(busiest->getLoc(), limits);
  requireMemory(uint64_t(std::min(operations / margin * bytesPerOperation, 0x1p62)));
  return {};
}

} // namespace

/// The trace unrolls every loop and folds every constant by itself. Nothing is hoisted: a narrowing without a guard
/// is taken on trust, so it must stay where it is reached.
void addTracePasses(OpPassManager &passes, bool optimize) {
  if (optimize) {
    passes.addPass(createInlineCalls());
    passes.addPass(createSimplify());
    passes.addPass(createForwardStores());
    passes.addPass(createRemoveDead());
    passes.addPass(createDeferWraps());
  }
  passes.addPass(createFlattenConditions());
  passes.addPass(createRemoveDead());
  passes.addPass(createLowerToTerms());
  passes.addPass(createExpandField());
  passes.addPass(createRemoveDead());
  passes.addPass(createNarrowWidths());
}

Refusals trace(ModuleOp module, const Backend &backend, const Compilation &compilation, Statement &statement,
               vm::Program &program) {
  OwningOpRef<ModuleOp> clear = module.clone();
  if (Refusals refusals = plainBackend().generate(*clear, compilation, program); !refusals.empty())
    return refusals;
  compilation.lower(module, backend);
  const Limits &limits = compilation.limits();
  if (Refusals refusals = checkEstimate(module, limits); !refusals.empty())
    return refusals;
  vm::Program traced;
  std::vector<Operation *> ops = emitBytecode(module, traced);
  SiteTable siteTable(program);
  auto sites = llvm::map_to_vector(ops, [&](Operation *op) { return siteTable.indexOf(op->getLoc()); });
  Tracer tracer(*quat::modulusOf(&module.front()), statement, ops, sites, limits.constraints);
  try {
    vm::PortValues none;
    vm::Machine(traced, traced.main, {0, 0, sizeof(Number *)}).run({none, none, nullptr, &tracer});
    if (statement.finish(tracer.numbers, tracer.values, program) > limits.constraints)
      throw PastLimit();
  } catch (const PastLimit &cause) {
    return pastLimit((tracer.current ? tracer.current : module)->getLoc(), limits, cause);
  }
  return {};
}

} // namespace quatrain::constraints
