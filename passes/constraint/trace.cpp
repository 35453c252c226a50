#include "model/memory.h"
#include "passes/constraint/gadgets/gadgets.h"
#include "passes/constraint/gadgets/statement.h"
#include "passes/constraint/system_pass.h"
#include "passes/trace/tracer.h"

#include <llvm/ADT/TypeSwitch.h>

using namespace mlir;

namespace quatrain {
using namespace constraint;
using namespace constraints;

#define GEN_PASS_DEF_TRACECONSTRAINTS
#include <passes/constraint/Passes.h.inc>

namespace {

/// About what a trace holds for each of its operations and for each constraint.
constexpr uint64_t bytesPerOperation = 100, bytesPerConstraint = 300;

/// Most field elements meet only field arithmetic, and so never need to be the much larger `Number`.
struct FieldElement {
  FieldExpr expr;
  Number *number = nullptr;
};

/// Null where nothing has been stored, which counts as 0.
using Cell = llvm::PointerUnion<Number *, FieldElement *>;
using Terms = Operands<Cell>;

bool isArithmetic(Operation *op) { return isa<AddOp, SubOp, MulOp>(op); }

class TermSemantics final : public Semantics<Cell> {
public:
  TermSemantics(ModuleOp module, Tracer &tracer, const Integer &prime, bool isOpen)
      : module(module), tracer(tracer), numbers(prime), gadgets(numbers, integerOption(module, "lookup_rows")) {
    if (isOpen)
      open.emplace(numbers);
    exprs.wantsFewFactors = isOpen && stringOption(module, "encoding") != "linear";
  }

  Cell constant(const Integer &value) override { return numbers.constant(value); }

  Step stepOf(Operation *op) override {
    return TypeSwitch<Operation *, Step>(op)
        .Case([&](AddOp) { return arithmetic(op, [this](Number *a, Number *b) { return numbers.add(a, b); }); })
        .Case([&](SubOp) { return arithmetic(op, [this](Number *a, Number *b) { return numbers.add(a, b, true); }); })
        .Case([&](MulOp) { return arithmetic(op, [this](Number *a, Number *b) { return numbers.multiply(a, b); }); })
        .Case([&](DivOp) { return binary([this](Number *a, Number *b) { return gadgets.divide(a, b).first; }); })
        .Case([&](ModOp) { return binary([this](Number *a, Number *b) { return gadgets.divide(a, b).second; }); })
        .Case([&](ShlOp) { return binary([this](Number *a, Number *b) { return gadgets.shiftLeft(a, b); }); })
        .Case([&](ShrOp) { return binary([this](Number *a, Number *b) { return gadgets.shiftRight(a, b); }); })
        .Case([&](AndOp) { return bitwise(Logic::andTable); })
        .Case([&](OrOp) { return bitwise(Logic::orTable); })
        .Case([&](XorOp) { return bitwise(Logic::xorTable); })
        .Case([&](MinOp) { return binary([this](Number *a, Number *b) { return gadgets.extreme(a, b, false); }); })
        .Case([&](MaxOp) { return binary([this](Number *a, Number *b) { return gadgets.extreme(a, b, true); }); })
        .Case([&](LessOp) {
          return binary([this](Number *a, Number *b) { return numbers.fromBit(gadgets.less(a, b)); });
        })
        .Case([&](EqualOp) {
          return binary([this](Number *a, Number *b) { return numbers.fromBit(gadgets.equal(a, b)); });
        })
        .Case([&](PopcountOp) { return unary([this](Number *a) { return gadgets.popcount(a); }); })
        .Case([&](FieldAddOp) { return inField([this](FieldExpr a, FieldExpr b) { return exprs.add(a, b); }); })
        .Case([&](FieldSubOp) { return inField([this](FieldExpr a, FieldExpr b) { return exprs.add(a, b, -1); }); })
        .Case([&](FieldMulOp) { return inField([this](FieldExpr a, FieldExpr b) { return exprs.multiply(a, b); }); })
        .Case([&](FieldDivOp) {
          return inField([this](FieldExpr a, FieldExpr b) { return exprs.multiply(a, gadgets.fieldInverse(b)); });
        })
        .Case([&](ToFieldOp) { return checked([this](Terms terms) { return toField(terms[0]); }); })
        .Case([&](SelectOp) { return checked([this](Terms terms) { return select(terms); }); })
        .Case([&](WrapOp wrap) {
          auto type = cast<IntegerType>(wrap.getTarget());
          return unary([this, bits = type.getWidth(), isSigned = type.isSigned()](Number *a) {
            return gadgets.wrap(a, bits, isSigned);
          });
        })
        .Case([&](NarrowOp stated) {
          return checked([this, range = quat::statedRange(stated)](Terms terms) { return narrow(terms, range); });
        })
        .Case([&](IsAtOp isAt) {
          return binary([this, count = isAt.getCount()](Number *index, Number *position) {
            return numbers.fromBit(gadgets.isAt(index, position->range.least.get_ui(), count));
          });
        })
        .Case([&](RequireOp) { return effect([this](Number *holds) { numbers.logic.require(gadgets.truth(holds)); }); })
        .Case([&](InputOp input) {
          return checked([this, input, range = quat::statedRange(input)](Terms) { return read(input, range); });
        })
        .Case([&](OutputOp output) {
          return effect([this, port = output.getPort()](Number *value) { values.outputs[port].push_back(value); });
        })
        .Case([&](OfferOp) { return effect([this](Number *candidate) { offered.push_back(candidate); }); })
        .Case([&](ChooseOp chosen) {
          return unary([this, count = chosen.getCount()](Number *index) { return choose(index, count); });
        })
        .Default([&](Operation *) -> Step {
          throw Refused("`" + op->getName().getStringRef().str() + "` has no constraints");
        });
  }

  /// Appends the system to the module.
  SystemOp trace() {
    tracer.run(*this, table().site);
    OpBuilder builder = OpBuilder::atBlockEnd(module.getBody());
    auto system = SystemOp::create(builder, tracer.locationOf(table().site), Table(), ArrayAttr(), DenseI32ArrayAttr(),
                                   DenseI32ArrayAttr(), UnitAttr());
    if (open) {
      auto types = module->getAttrOfType<ArrayAttr>(outputTypesAttribute);
      for (const auto &[port, elements] : values.outputs) {
        auto type = dyn_cast_if_present<TypeAttr>(types && port < types.size() ? types[port] : Attribute());
        open->output(port, elements, type ? dyn_cast<IntegerType>(type.getValue()) : IntegerType());
      }
      if (!open->limbOutputs.empty())
        system.setLimbOutputs(open->limbOutputs);
      if (!open->limbInputs.empty())
        system.setLimbInputs(open->limbInputs);
    } else {
      packStatement(module, values, numbers);
    }
    system.getProperties().table = std::move(table());
    return system;
  }

private:
  Table &table() { return exprs.table; }

  template <typename Compute> Step checked(Compute compute) {
    return [this, compute](Terms terms) {
      Cell result = compute(terms);
      checkSize();
      return result;
    };
  }
  template <typename Compute> Step unary(Compute compute) {
    return checked([this, compute](Terms terms) { return compute(numberOf(terms[0])); });
  }
  template <typename Compute> Step binary(Compute compute) {
    return checked([this, compute](Terms terms) { return compute(numberOf(terms[0]), numberOf(terms[1])); });
  }
  template <typename Act> Step effect(Act act) {
    return unary([act](Number *number) { return act(number), Cell(); });
  }
  Step bitwise(uint8_t truths) {
    return binary([this, truths](Number *a, Number *b) { return gadgets.bitwise(truths, a, b); });
  }

  /// Most numbers are the inner parts of an expression. A new one that is only a `FieldExpr` refers to no other.
  template <typename Compute> Step arithmetic(Operation *op, Compute compute) {
    Operation *user = op->hasOneUse() ? *op->user_begin() : nullptr;
    bool isInner = user && user->getBlock() == op->getBlock() && isArithmetic(user);
    return binary([this, compute, isInner](Number *a, Number *b) {
      Number *result = compute(a, b);
      bool isNew = result->expr && !result->source && result->limbs.empty() && !result->isConstant() && result != a &&
                   result != b;
      for (Number *operand : {a, b})
        if (std::exchange(operand->isTemporary, false) && isNew)
          numbers.recycle(operand);
      result->isTemporary = isNew && isInner;
      return result;
    });
  }

  template <typename Compute> Step inField(Compute compute) {
    return checked([this, compute](Terms terms) {
      FieldExpr left = exprOf(terms[0]), right = exprOf(terms[1]);
      return fieldElement(compute(left, right), isConstant(terms[0]) && isConstant(terms[1]));
    });
  }

  Number *numberOf(Cell cell) {
    if (!cell)
      return numbers.constant(0);
    auto *element = dyn_cast<FieldElement *>(cell);
    if (element && !element->number)
      element->number = numbers.fromExpr(element->expr, wholeField);
    return element ? element->number : cast<Number *>(cell);
  }
  FieldExpr exprOf(Cell cell) {
    return isa<FieldElement *>(cell) ? cast<FieldElement *>(cell)->expr : numbers.exprOf(numberOf(cell));
  }
  bool isConstant(Cell cell) { return !isa<FieldElement *>(cell) && numberOf(cell)->isConstant(); }
  const Range &rangeOf(Cell cell) { return isa<FieldElement *>(cell) ? wholeField : numberOf(cell)->range; }

  Cell fieldElement(FieldExpr expr, bool isKnown) {
    if (!isKnown)
      return new (elements) FieldElement{expr};
    Integer value = *exprs.pool.constantOf(exprs.flatten(expr));
    return numbers.constant(value < 0 ? value + numbers.prime() : value);
  }

  /// The same term, as one that something has stored.
  Cell written(Cell cell) { return cell ? cell : numberOf(cell); }

  Cell toField(Cell value) {
    return wholeField.contains(rangeOf(value)) ? written(value) : fieldElement(exprOf(value), isConstant(value));
  }

  Cell select(Terms terms) {
    // A guarded store to a fresh element has nothing to keep.
    if (!terms[1] != !terms[2])
      return terms[1] ? terms[1] : terms[2];
    return numbers.select(gadgets.truth(numberOf(terms[0])), numberOf(terms[1]), numberOf(terms[2]));
  }

  Cell narrow(Terms terms, const Range &range) {
    bool hasGuard = terms.size() > 1;
    if (range.contains(rangeOf(terms[0])) && (!hasGuard || isConstant(terms[1])))
      return written(terms[0]);
    return gadgets.narrow(numberOf(terms[0]), range,
                          hasGuard ? gadgets.truth(numberOf(terms[1])) : Bit::constant(true));
  }

  Number *read(InputOp input, const Range &range) {
    uint32_t port = input.getPort();
    uint64_t element = elementsRead[port]++;
    if (!input.getIsPublic())
      return gadgets.input(port, element, range);
    return open ? open->input(port, element, range)
                : values.inputs[port].emplace_back(gadgets.input(port, element, range));
  }

  Number *choose(Number *index, uint64_t count) {
    if (count > offered.size())
      throw Refused("`constraint.choose` has too few candidates");
    Number *chosen = gadgets.choose(index, ArrayRef(offered).take_back(count));
    offered.resize(offered.size() - count);
    return chosen;
  }

  /// Counts the rank-1 constraints that the new rows stand for.
  void checkSize() {
    for (; rowsCounted < table().rows.size(); ++rowsCounted) {
      const Row &row = table().rows[rowsCounted];
      if (row.kind == RowKind::Range)
        constraints += row.count + row.sums.size();
      else
        constraints += row.kind == RowKind::AssertZero || row.kind == RowKind::Lookup;
    }
    if (constraints < nextCheck)
      return;
    // Folding seldom removes more than half.
    if (constraints / 2 > limitOf(module, "constraints"))
      throw pastLimit(module, tracer.locationOf(table().site));
    requireMemory(constraints * bytesPerConstraint);
    nextCheck = constraints + constraints / 8 + 1024;
  }

  ModuleOp module;
  Tracer &tracer;
  Numbers numbers;
  FieldExprs &exprs = numbers.exprs;
  Gadgets gadgets;
  const Range wholeField{0, numbers.prime() - 1};
  llvm::BumpPtrAllocator elements;
  PublicValues values;
  std::optional<OpenStatement> open;
  std::map<uint32_t, uint64_t> elementsRead;
  std::vector<Number *> offered;
  uint64_t rowsCounted = 0, constraints = 0, nextCheck = 0;
};

/// Sees from trip counts alone that a trace would be too large, before it starts.
void checkEstimate(ModuleOp module, const Tracer &tracer) {
  // Sums are free, and a static condition may skip work, so this leaves a wide margin.
  constexpr double margin = 8;
  auto [size, busiest] = tracer.estimate([](Operation *op) { return isPure(op) && !isa<LiftOp>(op) ? 1 / margin : 0; });
  if (size > std::max(double(limitOf(module, "constraints")), 0x1p20))
    throw pastLimit(module, busiest);
  requireMemory(uint64_t(std::min(size * bytesPerOperation, 0x1p62)));
}

struct TraceConstraints : ThrowingPass<impl::TraceConstraintsBase<TraceConstraints>> {
  using ThrowingPass::ThrowingPass;

  void runOrThrow() override {
    ModuleOp module = getOperation();
    auto prime = module.getBody()->empty() ? std::nullopt : quat::modulusOf(&module.front());
    if (!prime || *prime < 256)
      throw Refused("a trace needs a `quat.modulus` above 256");
    Tracer tracer(module);
    checkEstimate(module, tracer);
    SystemOp system = TermSemantics(module, tracer, *prime, openStatement).trace();
    returnFreedMemory(system.getTable().rows.size());
    auto [sites, numberOfSite] = tracer.distinctSites();
    system.setSitesAttr(sites);
    for (Row &row : system.getProperties().table.rows)
      row.site = numberOfSite[row.site];
    for (func::FuncOp function : llvm::make_early_inc_range(module.getOps<func::FuncOp>()))
      function.erase();
  }
};

} // namespace
} // namespace quatrain
