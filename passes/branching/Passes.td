// Passes from the quat dialect to a branching program, in their order. test/passes/branching.mlir shows each.

include "mlir/Pass/PassBase.td"

class Branching_Pass<string name> : Pass<name, "::mlir::ModuleOp"> {
  let dependentDialects = ["quatrain::branching::BranchingDialect", "quatrain::quat::QuatDialect"];
}

def TraceRules : Branching_Pass<"branching-trace"> {
  let summary = "Run a module with static control flow over its inputs' bits, and keep only the rules that this gives";
  let description = [{
    Whatever depends only on hidden inputs stays whole, at any width. A wide number that depends on fed bits is taken
    bit by bit, with a ripple carry. A check that is not proved is refused.
  }];
}

def OrderBits : Branching_Pass<"branching-order"> {
  let summary = "Choose the order of reading, and make each reduction take its terms in that order";
}

def CutStates : Branching_Pass<"branching-cut"> {
  let summary = "Find the smallest state after each bit, or refuse the program with the values that make it too wide";
  let options = [
    Option<"everyBit", "every-bit", "bool", "false", "Hold the states inside a symbol to the limit too">,
  ];
}

def GroupSymbols : Branching_Pass<"branching-group"> {
  let summary = "Group the bits into symbols, and settle the width";
  let options = [
    Option<"obfuscates", "obfuscates", "bool", "false", "Take the grouping that is cheapest to obfuscate">,
  ];
}
