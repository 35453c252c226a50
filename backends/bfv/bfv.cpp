// The `bfv` back end: a schedule of packed homomorphic operations.
#include "model/payloads/bfv.h"
#include "backends/parties.h"
#include "passes/bytecode/bytecode.h"
#include "passes/packing/passes.h"
#include "passes/poly/holders.h"
#include "passes/poly/passes.h"
#include "passes/primitives/passes.h"
#include "passes/quat/builder.h"
#include "passes/quat/passes.h"
#include "passes/rlwe/export.h"
#include "passes/rlwe/passes.h"

using namespace mlir;

namespace quatrain {
namespace {

/// Records how many rotations each place in the source takes.
void countRotations(rlwe::ScheduleOp schedule, vm::Program &program) {
  SmallVector<rlwe::RotateOp> rotations = collect<rlwe::RotateOp>(schedule);
  std::ranges::sort(rotations, {}, [](rlwe::RotateOp rotation) { return rankOf(rotation.getLoc()); });
  SiteTable table(program);
  for (rlwe::RotateOp rotation : rotations) {
    uint32_t index = table.indexOf(rotation.getLoc());
    program.payloadCosts.resize(program.sites.size());
    program.payloadCosts[index] += schedule.getPlain().size();
  }
}

class Bfv : public Backend {
  StringRef name() const override { return "bfv"; }

  LogicalResult admit(ModuleOp module) const override {
    return admitOutsourced(module, name(), "; `gazelle` gives outputs to both");
  }

  SmallVector<std::string> claimedPrimitives() const override { return productPrimitives(); }

  void addPasses(OpPassManager &passes, bool optimize) const override {
    passes.addPass(createFindProducts());
    passes.addPass(createClaimProducts());
    passes.addPass(createRemoveDead());
    passes.addPass(createEncryptInputs());
    if (optimize)
      passes.addPass(createInlineCalls());
    passes.addPass(createSimplify());
    if (optimize) {
      // Only so that one table can span the trips of a short loop.
      passes.addPass(createUnrollLoops({.loopOps = 256, .totalOps = 4096}));
      passes.addPass(createSimplify());
      passes.addPass(createForwardStores());
      passes.addPass(createRemoveDead());
      passes.addPass(createBalanceExtremes());
    }
    // What an arm that is not taken computes is multiplied by 0, whatever it is.
    passes.addPass(createFlattenConditions({.guardNarrowings = false}));
    passes.addPass(createSpreadAccesses());
    passes.addPass(createGatherFailure());
    passes.addPass(createSimplify());
    if (optimize)
      passes.addPass(createHoistInvariants());
    passes.addPass(createRemoveDead());
    passes.addPass(createTabulate());
    passes.addPass(createRemoveDead());
    passes.addPass(createLowerToEncrypted());
    passes.addPass(createRemoveDead());
    passes.addPass(createNarrowWidths());
    passes.addPass(createPackBatches());
    rlwe::addPasses(passes.nest<rlwe::ScheduleOp>());
  }

  void generate(ModuleOp module, const Compilation &compilation, vm::Program &program) const override {
    for (quat::OutputOp output : collect<quat::OutputOp>(module))
      program.outputs.push_back(
          {output.getParty(), {}, uint64_t(quat::bufferType(output.getBuffer()).getNumElements())});
    compilation.lower(module, *this);

    OwningOpRef<rlwe::ScheduleOp> schedule = takeChild<rlwe::ScheduleOp>(module);
    bfv::Payload payload = bfv::decodePayload(rlwe::payloadOf(*schedule));
    rlwe::exportSchedule(*schedule, payload.schedule);
    for (auto [port, bounds] : llvm::zip_equal(program.outputs, payload.ranges)) {
      quat::Range range{bounds.first, bounds.second};
      port.type = {range.width(), range.isSigned()};
    }
    poly::emitHolders(module, program);
    program.payload = bfv::encode(payload);
    program.estimatedGates = payload.schedule.layers[0].steps.size() * payload.schedule.parameters.plain.size();
    countRotations(*schedule, program);
  }
};

} // namespace

const Backend &bfvBackend = Bfv();

} // namespace quatrain
