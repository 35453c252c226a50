#include "backends/he/tracer.h"

#include "backends/parties.h"
#include "dialects/boolean/boolean.h"
#include "dialects/he/he.h"
#include "passes/analysis/work.h"
#include "passes/bytecode/bytecode.h"
#include "passes/quat/builder.h"
#include "passes/quat/passes.h"
#include "runtime/vm/machine.h"

#include <llvm/ADT/TypeSwitch.h>

using namespace mlir;

namespace quatrain::he {
namespace {

/// A cell is an `Expression`, or for a table one whose scale is the table's number.
class Tracer final : public vm::Domain {
public:
  explicit Tracer(ArrayRef<Operation *> ops) {
    for (Operation *op : ops) {
      Action action = TypeSwitch<Operation *, Action>(op)
                          .Case([](AddOp) { return Action::Add; })
                          .Case([](SubOp) { return Action::Subtract; })
                          .Case([](MulOp) { return Action::Multiply; })
                          .Case([](LiftOp) { return Action::Lift; })
                          .Default(Action::Other);
      bool isSigned = action == Action::Lift && op->getOperand(0).getType().isSignedInteger();
      decoded.push_back({op, action, isSigned});
    }
  }

  void apply(uint32_t index, std::span<const vm::Value> operands, std::span<const vm::Value> results) override {
    auto [op, action, isSigned] = decoded[index];
    auto cell = [&](size_t operand) { return *static_cast<const Expression *>(operands[operand].data); };
    graph.site = index;
    Expression result;
    switch (action) {
    case Action::Add: result = graph.add(cell(0), cell(1)); break;
    case Action::Subtract: result = graph.subtract(cell(0), cell(1)); break;
    case Action::Multiply: result = graph.multiply(cell(0), cell(1)); break;
    case Action::Lift: result = Graph::known(constantOf(operands[0], isSigned)); break;
    case Action::Other: result = other(op, operands.empty() ? result : cell(0), operands.size() < 2 ? result : cell(1));
    }
    if (!results.empty())
      *static_cast<Expression *>(results[0].data) = result;
  }

  void receive(uint32_t, vm::Value) override { throw std::logic_error("a trace has no parties"); }
  void output(uint32_t, const void *) override { throw std::logic_error("a trace has no ports"); }
  void verdict(const void *) override { throw std::logic_error("a trace has no verdict"); }

  Trace trace;

private:
  /// The operations of inner loops are told apart ahead of the run.
  enum class Action : uint8_t { Add, Subtract, Multiply, Lift, Other };
  struct Decoded {
    Operation *op;
    Action action;
    bool isSigned;
  };

  Scalar constantOf(vm::Value clear, bool isSigned) {
    const auto *words = static_cast<const uint64_t *>(clear.data);
    if (clear.bits < 64)
      return graph.scalars.constant(int64_t(words[0]));
    return graph.scalars.constant(
        mpq_class(quat::toInteger(APInt(clear.bits, ArrayRef(words, (clear.bits + 63) / 64)), isSigned)));
  }

  Expression hold(HeldOp held) {
    IntegerType type = held.getNumber();
    Scalar value =
        graph.scalars.held(held.getByClient() ? Side::Client : Side::Server, {type.getWidth(), type.isSigned()});
    if (!held.getByClient())
      return Graph::known(value);
    if (std::exchange(lastArray, held.getLoc()) != held.getLoc())
      trace.clientArrays.push_back(0);
    ++trace.clientArrays.back();
    return graph.input(value);
  }

  Expression other(Operation *op, Expression a, Expression b) {
    return TypeSwitch<Operation *, Expression>(op)
        .Case([&](HeldOp held) { return hold(held); })
        .Case([&](SharedOp) { return graph.input(trace.shares.emplace_back(graph.scalars.given(1, 0))); })
        .Case([&](HalveOp) { return graph.multiply(a, Graph::known(graph.scalars.constant(mpq_class(1, 2)))); })
        .Case([&](LookupOp) { return graph.lookup(b, a.scale); })
        .Case([&](TableOp) { return Graph::known(graph.scalars.table(std::exchange(entries, {}))); })
        .Case([&](EntryOp) {
          entries.push_back(a.scale);
          return a;
        })
        .Case([&](DemandOp demand) {
          trace.demands.push_back({a, graph.site, demand.getBits(), uint32_t(trace.shares.size())});
          return a;
        });
  }

  Graph &graph = trace.graph;
  std::vector<Decoded> decoded;
  std::vector<Scalar> entries;
  std::optional<Location> lastArray;
};

void removeDead(ModuleOp module, const Compilation &compilation) {
  compilation.run(module, [](OpPassManager &passes) { passes.addPass(createRemoveDead()); });
}

void moveCalls(std::vector<vm::Instruction> &block, uint32_t distance) {
  for (vm::Instruction &instruction : block) {
    instruction.index += instruction.opcode == vm::Opcode::Call ? distance : 0;
    moveCalls(instruction.body, distance);
    moveCalls(instruction.otherwise, distance);
  }
}

/// Sees from trip counts alone that a trace would be too large, before it starts.
void requireWithinLimit(ModuleOp traced, ArrayRef<Operation *> ops) {
  DataFlow flow(traced);
  Frequencies runs(traced, RangeAnalysis::compute(flow).value());
  // Most constants and products make no node.
  auto nodesOf = [&](Operation *op) { return isa<LiftOp, MulOp>(op) ? runs.of(op) / 4 : runs.of(op); };
  double nodes = 0;
  for (Operation *op : ops)
    nodes += nodesOf(op);
  if (nodes > mostTerms)
    throw Unpackable::tooLarge(std::ranges::max_element(ops, {}, nodesOf) - ops.begin());
}

} // namespace

Refusals admitParties(ModuleOp module, StringRef backend) {
  if (Refusals refusals = admitTwoParties(module, backend); !refusals.empty())
    return refusals;
  bool hasOutputs[2] = {};
  module.walk([&](quat::OutputOp output) {
    if (output.getParty() != quat::everyone)
      hasOutputs[output.getParty()] = true;
  });
  module->setAttr(clientAttribute, Builder(module).getI32IntegerAttr(hasOutputs[1] && !hasOutputs[0]));
  return {};
}

void emitHolders(ModuleOp terms, const Compilation &compilation, vm::Program &program) {
  terms.getContext()->loadDialect<boolean::BooleanDialect>();
  program.functions.emplace_back();
  for (int32_t party = 0; party < 2; ++party) {
    OwningOpRef<ModuleOp> local = terms.clone();
    for (Operation *op : collect<Operation *>(*local)) {
      OpBuilder builder(op);
      if (auto hold = dyn_cast<HoldOp>(op); hold && hold.getByClient() == (party == clientOf(terms)))
        boolean::FeedOp::create(builder, op->getLoc(), hold.getValue());
      if (isa<TableOp, SharedOp>(op))
        op->replaceAllUsesWith(
            UnrealizedConversionCastOp::create(builder, op->getLoc(), op->getResultTypes(), ValueRange()));
      if (isa<TableOp, SharedOp, EntryOp, DemandOp>(op))
        op->erase();
    }
    removeDead(*local, compilation);
    vm::Program part;
    emitBytecode(*local, part);
    program.parties = std::move(part.parties);
    program.inputs = std::move(part.inputs);
    auto first = uint32_t(program.functions.size());
    program.locals.push_back(first + part.main);
    for (vm::Function &function : part.functions)
      moveCalls(program.functions.emplace_back(std::move(function)).body, first);
  }
}

Trace trace(ModuleOp terms, const Compilation &compilation, std::vector<Location> &sites, uint8_t mostDepth) {
  OwningOpRef<ModuleOp> traced = terms.clone();
  for (HoldOp hold : collect<HoldOp>(*traced))
    IRRewriter(hold).replaceOpWithNewOp<HeldOp>(hold, hold.getType(), hold.getByClient(),
                                                cast<IntegerType>(hold.getValue().getType()));
  removeDead(*traced, compilation);
  vm::Program code;
  std::vector<Operation *> ops = emitBytecode(*traced, code);
  for (Operation *op : ops)
    sites.push_back(op->getLoc());
  sites.push_back(terms.getLoc());
  requireWithinLimit(*traced, ops);
  Tracer tracer(ops);
  tracer.trace.graph.mostDepth = mostDepth;
  vm::PortValues none;
  vm::Machine(code, code.main, sizeof(Expression)).run({none, none, nullptr, &tracer});
  return std::move(tracer.trace);
}

} // namespace quatrain::he
