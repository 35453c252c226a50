// Passes from the quat dialect to the constraint dialect. Their tests are in test/passes.

include "mlir/Pass/PassBase.td"

class Constraint_Pass<string name> : Pass<name, "::mlir::ModuleOp"> {
  let dependentDialects = ["quatrain::constraint::ConstraintDialect"];
}

def DeferWraps : Constraint_Pass<"constraint-defer-wraps"> {
  let summary = "Drop a wrap whose result is only added up and wrapped again";
  let description = [{ A sum is free and a wrap costs a constraint a bit, so many operands are best wrapped once. }];
}

def LowerToTerms : Constraint_Pass<"constraint-lower-to-terms"> {
  let summary = "Make a term of every value that depends on an input";
  let description = [{
    It takes a module whose conditions are flattened. Only static work stays clear, since the rest is what is proved.
    Outputs to the prover are dropped: the prover computes them for itself.
  }];
}
