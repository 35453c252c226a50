#include "passes/analysis/analysed_pass.h"
#include "passes/branching/arrays.h"
#include "passes/branching/passes.h"
#include "passes/branching/stored.h"
#include "passes/quat/builder.h"
#include "passes/refusal.h"
#include "passes/trace/tracer.h"

#include <llvm/ADT/TypeSwitch.h>

#include <deque>

using namespace mlir;

namespace quatrain {

#define GEN_PASS_DEF_TRACERULES
#include <passes/branching/Passes.h.inc>

namespace branching {
namespace {

using namespace quat;

/// A number or an array belongs to the operation that gives it, which overwrites it when it runs again.
union Cell {
  const NodeSum *number;
  Array *array;
  /// A loop's count, or a condition.
  int64_t clear;
};
using Cells = Operands<Cell>;

/// The VM moves only cells, so a number that outlives the next run of its operation needs a copy, which a cast makes.
/// Each trip also casts its counter, so that the trace sees the work of an empty loop.
void insertCopies(ModuleOp module) {
  Type number = IntType::get(module.getContext());
  auto useCopies = [&](OpBuilder builder, ValueRange values) {
    for (Value value : values) {
      auto copy = CastOp::create(builder, value.getLoc(), number, value);
      value.replaceAllUsesExcept(copy, copy);
    }
  };
  for (func::CallOp call : collect<func::CallOp>(module))
    useCopies(OpBuilder(call->getNextNode()), call.getResults());
  for (scf::ForOp loop : collect<scf::ForOp>(module)) {
    useCopies(OpBuilder::atBlockBegin(loop.getBody()), loop.getRegionIterArgs());
    OpBuilder builder = OpBuilder::atBlockTerminator(loop.getBody());
    for (OpOperand &yielded : loop.getBody()->getTerminator()->getOpOperands())
      yielded.set(CastOp::create(builder, loop.getLoc(), number, yielded.get()));
    CastOp::create(builder, loop.getLoc(), number, loop.getInductionVar());
  }
}

class RuleSemantics final : public Semantics<Cell> {
public:
  RuleSemantics(ModuleOp module, const RangeAnalysis &ranges) : module(module), ranges(ranges) {}

  Graph graph;

  Cell constant(const Integer &value) override { return {&numbers.emplace_back(NodeSum{value})}; }

  Step stepOf(Operation *op) override {
    return TypeSwitch<Operation *, Step>(op)
        .Case([&](ConstantOp given) {
          return giving([value = toInteger(given.getValue())](Cells) { return NodeSum{value}; });
        })
        .Case([&](AddOp) { return giving([this](Cells in) { return sums.add(*in[0].number, *in[1].number); }); })
        .Case([&](SubOp) { return giving([this](Cells in) { return sums.add(*in[0].number, *in[1].number, -1); }); })
        .Case([&](SelectOp) {
          return giving([this](Cells in) { return sums.select(*in[0].number, *in[1].number, *in[2].number); });
        })
        .Case([&](CastOp cast) { return stepOfCast(cast); })
        .Case([&](WrapOp wrapped) {
          return giving([this, type = wrapped.getTarget()](Cells in) { return wrap(*in[0].number, type); });
        })
        .Case([&](NarrowOp narrow) {
          return giving([this, range = statedRange(narrow)](Cells in) { return sums.narrow(*in[0].number, range); });
        })
        .Case([&](memref::AllocOp alloc) { return allocating(alloc, [](Array &) {}); })
        .Case([&](TableOp table) {
          return allocating(table, [table](Array &array) {
            for (auto [number, entry] :
                 llvm::zip_equal(array.elements, TableOp(table).getElements().getValues<APInt>()))
              number.constant = toInteger(entry, true);
          });
        })
        .Case([&](LoadOp) { return giving([](Cells in) { return in[0].array->load(numbersIn(in, 1, in.size())); }); })
        .Case([&](StoreOp store) {
          return acting([end = 2 + store.getIndices().size()](Cells in) {
            in[1].array->store(*in[0].number, numbersIn(in, 2, end), end < in.size() ? *in[end].number : NodeSum{1});
          });
        })
        .Case([&](CheckOp) {
          return acting([this](Cells in) {
            if (const NodeSum &holds = *in[0].number; !holds.isStatic() || holds.constant == 0)
              refuse("a branching program cannot fail, and this check is not proved; make it a part of the result");
          });
        })
        .Case([&](InputOp input) -> Step { return [this, input](Cells) { return Cell{.array = read(input)}; }; })
        .Case([&](OutputOp output) { return acting([this, output](Cells in) { write(output, *in[0].array); }); })
        .Default([&](Operation *) {
          std::optional<vm::Opcode> opcode = opcodeOf(op);
          return giving([this, operation = opcode ? operationOf(*opcode) : std::nullopt](Cells in) {
            if (!operation)
              refuse("a branching program has no such operation");
            return in.size() == 1 ? sums.apply(*operation, *in[0].number)
                                  : sums.apply(*operation, *in[0].number, *in[1].number);
          });
        });
  }

private:
  [[noreturn]] void refuse(std::string message) const { throw Unsupported{std::move(message), graph.site}; }

  static std::vector<NodeSum> numbersIn(Cells cells, size_t first, size_t end) {
    std::vector<NodeSum> list;
    for (size_t index = first; index < end; ++index)
      list.push_back(*cells[index].number);
    return list;
  }

  template <typename Compute> Step giving(Compute compute, size_t work = 2) {
    return [this, compute, work, &own = numbers.emplace_back()](Cells in) {
      sums.spend(work);
      own = compute(in);
      return Cell{&own};
    };
  }

  template <typename Act> Step acting(Act act) {
    return [this, act](Cells in) {
      sums.spend(2);
      act(in);
      return Cell();
    };
  }

  /// A table is made once.
  template <typename Fill> Step allocating(Value buffer, Fill fill) {
    return [this, buffer, fill, &own = arrays.emplace_back()](Cells) {
      sums.spend(2);
      if (!own || !buffer.getDefiningOp<TableOp>())
        fill(own.emplace(graph, sums, bufferType(buffer).getShape()));
      return Cell{.array = &*own};
    };
  }

  Step stepOfCast(CastOp cast) {
    if (!isa<IntType>(cast.getValue().getType()))
      return giving([](Cells in) { return NodeSum{in.clear(0)}; }, 1);
    if (isa<IntType>(cast.getType()))
      return giving([](Cells in) { return *in[0].number; }, 0);
    return [this, isCount = cast.getType().isIndex()](Cells in) {
      const NodeSum &control = *in[0].number;
      sums.spend(1);
      if (!control.isStatic())
        refuse("a branching program needs control flow that depends on no input");
      return Cell{.clear =
                      isCount ? std::clamp<Integer>(control.constant, 0, INT64_MAX).get_si() : control.constant != 0};
    };
  }

  NodeSum wrap(const NodeSum &number, IntegerType type) {
    NodeSum least{Range::of(type).least};
    return sums.add(sums.apply(Op::Mod, sums.add(number, least, -1), {powerOfTwo(type.getWidth())}), least);
  }

  Array *read(InputOp input) {
    Range range = statedRange(input);
    uint64_t count = bufferType(input).getNumElements();
    append<PortOp>(module, false, input.getParty(), count, input.getLeast(), input.getGreatest());
    bool isFed = input.getParty() == fedPartyOf(module);
    int64_t port = input.getPort(), bits = bitLength(range.greatest - range.least), index = 0;
    if (input->use_empty())
      return nullptr;
    if (isFed && (fedBitCount += count * bits) > mostFedBits)
      refuse("a branching program reads at most 65,536 bits");
    Array &array = arrays.emplace_back().emplace(graph, sums, bufferType(input).getShape());
    for (NodeSum &element : array.elements) {
      element = isFed ? NodeSum{range.least} : sums.of(graph.hidden(port, index, range));
      for (int64_t bit = 0; isFed && bit < bits; ++bit)
        element.terms.push_back({graph.make({Op::Bit, {}, port, index * bitsPerElement + bit}), powerOfTwo(bit)});
      ++index;
    }
    return &array;
  }

  void write(OutputOp output, const Array &array) {
    const Range &range = ranges.of(output.getBuffer());
    append<PortOp>(module, true, output.getParty(), bufferType(output.getBuffer()).getNumElements(),
                   toAttribute(module.getContext(), range.least), toAttribute(module.getContext(), range.greatest));
    for (const NodeSum &element : array.elements) {
      if (resultBitCount + range.width() > mostResultBits)
        refuse("the results of a branching program have at most 16 bits in all");
      graph.results.push_back(
          {sums.collapse(sums.apply(Op::Mod, element, {powerOfTwo(range.width())})), range.width()});
      resultBitCount += range.width();
    }
  }

  ModuleOp module;
  const RangeAnalysis &ranges;
  NodeSums sums{graph};
  std::deque<NodeSum> numbers;
  std::deque<std::optional<Array>> arrays;
  uint64_t fedBitCount = 0, resultBitCount = 0;
};

} // namespace
} // namespace branching

namespace {

struct TraceRules : AnalysedPass<impl::TraceRulesBase<TraceRules>> {
  void runWith(Analyses analyses) override {
    ModuleOp module = getOperation();
    branching::insertCopies(module);
    Tracer tracer(module);
    branching::RuleSemantics semantics(module, analyses.ranges);
    auto trace = [&] {
      try {
        tracer.run(semantics, semantics.graph.site);
      } catch (const branching::Unsupported &refusal) {
        throw ThrownRefusal{tracer.locationOf(refusal.site), refusal.message};
      }
    };
    if (failed(catchInPass(module.getLoc(), trace)))
      return signalPassFailure();
    auto [sites, numberOfSite] = tracer.distinctSites();
    for (branching::Node &node : semantics.graph.nodes)
      node.site = numberOfSite[node.site];
    appendRules(module, semantics.graph, sites);
    for (func::FuncOp function : llvm::make_early_inc_range(module.getOps<func::FuncOp>()))
      function.erase();
  }
};

} // namespace
} // namespace quatrain
