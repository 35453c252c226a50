// Passes over the quat dialect. Each example is the start of the pass's test in test/passes.

include "mlir/Pass/PassBase.td"

class Quat_Pass<string name> : Pass<name, "::mlir::ModuleOp"> {
  let dependentDialects = ["quatrain::quat::QuatDialect"];
}

def Validate : Quat_Pass<"quat-validate"> {
  let summary = "Refuse a module that breaks a promise of docs/internals/quat-dialect.md";
}

def Annotate : Quat_Pass<"quat-annotate"> {
  let summary = "Write each result's range and stage on its operation";
}

def Simplify : Quat_Pass<"quat-simplify"> {
  let summary = "Fold constants and what ranges decide, and merge equal operations";
}

def RemoveDead : Quat_Pass<"quat-remove-dead"> {
  let summary = "Remove what no output or check depends on";
  let description = [{ Loop-carried values, buffers, parameters and whole functions go too, even if they use each other. }];
}

def InlineCalls : Quat_Pass<"quat-inline-calls"> {
  let summary = "Inline small functions, and those called once";
  let options = [
    Option<"calleeOps", "callee-ops", "unsigned", "128", "The most operations in a function that counts as small">,
    Option<"totalOps", "total-ops", "unsigned", "50000", "The most operations that the pass may add">,
  ];
}

def UnrollLoops : Quat_Pass<"quat-unroll-loops"> {
  let summary = "Unroll loops of joint work from the inside out, within a budget";
  let description = [{
    Unrolled trips fold their constants and land in one kernel, where independent gates run side by side. A loop past
    the budget stays rolled, so that compile time follows the size of the source. So does a loop over the additive
    shares of a layer, once a trip has `enough-results`: nothing in it would fold, and its gates fill the AES pipeline.
  }];
  let options = [
    Option<"loopOps", "loop-ops", "unsigned", "8192", "The most operations in one unrolled loop">,
    Option<"loopGates", "loop-gates", "unsigned", "131072", "The most gates in one unrolled loop">,
    Option<"totalOps", "total-ops", "unsigned", "30000", "The most operations that the pass may add">,
    Option<"enoughResults", "enough-results", "unsigned", "16", "The stores and releases in a trip that is wide enough">,
  ];
}

def ForwardStores : Quat_Pass<"quat-forward-stores"> {
  let summary = "Replace a load by the value that the element is known to hold, and drop overwritten stores";
}

def ContractArrays : Quat_Pass<"quat-contract-arrays"> {
  let summary = "Replace an array of which only the last few elements are ever live by values that its loop carries";
  let description = [{
        %v = memref.alloc() : memref<1000x!quat.int>
        %v[0] = %a
        scf.for %i = 0 to 999 { %v[%i + 1] = f(%v[%i]) }     =>     %r = scf.for 0 to 999 iter_args(%x = %a) { f(%x) }
        %r = %v[999]

    It takes an array of one dimension, and only if every load of it goes.
  }];
  let options = [Option<"distance", "distance", "int64_t", "8", "How many trips back a load may reach">];
}

def HoistInvariants : Quat_Pass<"quat-hoist-invariants"> {
  let summary = "Move work that is the same on every trip out of its loop";
}

def FlattenConditions : Quat_Pass<"quat-flatten-conditions"> {
  let summary = "Run both arms of every conditional that depends on an input";
  let description = [{
    Results become selections, and stores and checks take the path condition as a guard. A function that needs
    it receives it as a parameter. A loop whose count is not static takes its most trips, each under a
    condition. Afterwards control flow is static, so the work of a run depends on no input.
  }];
  let options = [
    Option<"guardNarrowings", "guard-narrowings", "bool", "true", "Give each `narrow` its path condition too">,
  ];
}

def ExpandAccesses : Quat_Pass<"quat-expand-accesses"> {
  let summary = "Turn guarded stores into selections, and joint accesses at secret indices into scans";
}

def ExpandArithmetic : Quat_Pass<"quat-expand-arithmetic"> {
  let summary = "Make joint division unsigned, and turn wide products and quotients into loops";
  let options = [
    Option<"flatGates", "flat-gates", "unsigned", "131072", "The most gates in one operation that is left whole">,
  ];
}

def ExpandField : Quat_Pass<"quat-expand-field"> {
  let summary = "Turn field operations into integer arithmetic modulo the prime";
}

def GatherFailure : Quat_Pass<"quat-gather-failure"> {
  let summary = "Gather every check into one validity bit that masks the shared outputs";
  let description = [{
    Checks are gathered by stage, so that those a party can make alone cost one input bit in all. One check of the
    shared validity bit remains, if the program can fail.
  }];
}

def NarrowWidths : Quat_Pass<"quat-narrow-widths"> {
  let summary = "Give each value the fewest bits that its range needs and its users read";
}
