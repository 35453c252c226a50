#include "passes/poly/halves.h"

#include "dialects/boolean/boolean.h"
#include "dialects/poly/poly.h"
#include "model/he/parameters.h"
#include "model/modulus.h"
#include "passes/quat/builder.h"

using namespace mlir;

namespace quatrain::gazelle {
using namespace quat;
namespace {

unsigned bitsOf(poly::ToWiresOp conversion) { return std::max<unsigned>(1, std::bit_width(conversion.getGreatest())); }

// The value is below t / 2. So with each share taken nearest to 0, their sum is the value itself unless both are
// negative, when it is t short. A party feeds its share's low bits, and its sign above them.
Value addShares(poly::ToWiresOp conversion, uint64_t plainModulus) {
  QuatBuilder builder(conversion);
  unsigned bits = bitsOf(conversion);
  int32_t client = poly::clientOf(conversion->getParentOfType<ModuleOp>());
  Value lows[2], signs[2];
  for (int32_t party : {client, 1 - client}) {
    Value share = builder.make<CastOp>(
        boolean::ReceiveOp::create(builder, conversion.getLoc(), builder.getIntegerType(bits + 1, false), party, true));
    lows[party] = builder.bits(share, 0, bits);
    signs[party] = builder.bits(share, bits, 1);
  }
  Value shortfall = builder.make<SelectOp>(builder.make<AndOp>(signs[0], signs[1]),
                                           builder.constant(plainModulus % (uint64_t{1} << bits)), builder.constant(0));
  Value total = builder.make<AddOp>(builder.make<AddOp>(lows[0], lows[1]), shortfall);
  return builder.narrow(builder.bits(total, 0, bits), {0, conversion.getGreatest()});
}

} // namespace

uint64_t plainModulusOf(ModuleOp module) {
  uint64_t floor = 0;
  module.walk([&](poly::ToWiresOp conversion) { floor = std::max(floor, 2 * conversion.getGreatest() + 1); });
  return floor ? lattice::primeAbove(floor, he::primeStep) : 0;
}

void keepTerms(ModuleOp module) {
  for (Operation *op : collect<Operation *>(module)) {
    IRRewriter rewriter(op);
    if (auto conversion = dyn_cast<poly::ToWiresOp>(op)) {
      poly::DemandOp::create(rewriter, op->getLoc(), conversion.getValue(), bitsOf(conversion));
      rewriter.replaceOp(op, QuatBuilder(op).constant(0));
    } else if (isa<poly::FromWiresOp>(op)) {
      rewriter.replaceOpWithNewOp<poly::SharedOp>(op, op->getResult(0).getType());
    } else if (isa<OutputOp, CheckOp>(op)) {
      op->erase();
    }
  }
}

void keepCircuit(ModuleOp module, uint64_t plainModulus) {
  module.getContext()->loadDialect<boolean::BooleanDialect>();
  for (poly::FromWiresOp conversion : collect<poly::FromWiresOp>(module)) {
    QuatBuilder builder(conversion);
    boolean::ReleaseOp::create(builder, conversion.getLoc(), builder.share(conversion.getValue()));
  }
  for (poly::ToWiresOp conversion : collect<poly::ToWiresOp>(module))
    IRRewriter(conversion).replaceOp(conversion, addShares(conversion, plainModulus));
}

} // namespace quatrain::gazelle
