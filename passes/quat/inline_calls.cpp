#include "passes/analysis/call_graph.h"
#include "passes/quat/builder.h"
#include "passes/quat/passes.h"

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_INLINECALLS
#include <passes/quat/Passes.h.inc>

namespace {

struct InlineCalls : impl::InlineCallsBase<InlineCalls> {
  using InlineCallsBase::InlineCallsBase;

  void runOnOperation() override {
    // A function is copied only once its own calls are settled, and copies of those calls are never inlined.
    CallGraph calls(getOperation());
    size_t added = 0;
    for (func::FuncOp function : calls.calleesFirst()) {
      ArrayRef<func::CallOp> sites = calls.callsOf(function);
      if (function.isPublic() || sites.empty())
        continue;
      size_t size = countOps(function), growth = size * (sites.size() - 1);
      if (growth > 0 && (size > calleeOps || added + growth > totalOps))
        continue;
      added += growth;
      for (func::CallOp call : sites) {
        IRRewriter rewriter(call);
        rewriter.replaceOp(call, cloneBody(rewriter, function.front(), call.getOperands()));
      }
      function.erase();
    }
  }
};

} // namespace
} // namespace quatrain
