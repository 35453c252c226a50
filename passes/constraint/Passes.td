// Passes from the quat dialect to a system of constraints, in their order. Their tests are in test/passes.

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

def TraceConstraints : Constraint_Pass<"constraint-trace"> {
  let summary = "Run a module of terms, and keep only the `constraint.system` that this gives";
  let description = [{
    It takes a module whose widths are narrowed. Each operation goes to a gadget, which sees the exact range of its
    operands on that trip. A read at a secret index is a `lookup` row if the module has `quat.option.lookup_rows`, and
    else a tree of selections. The pass refuses a trace that is past `quat.limit.constraints` or the machine's memory.

    ```mlir
    %x = constraint.input 0 in [0, 3]        v1..v2 = hint input [0, 0, 2]
    %y = constraint.mul %x, %x          =>   range 1 bits (v1) (v2)
    constraint.output 0, %y                  v3 = hint product (v1 + 2 v2) (v1 + 2 v2) (0)
                                             assert_zero (v1 + 2 v2) * (v1 + 2 v2) - (v3)
    ```
  }];
  let options = [
    Option<"openStatement", "open-statement", "bool", "false",
           "The verifier checks the ranges of public inputs itself, and packs no values together, as Ginger's does">,
  ];
}

def LowerRanges : Constraint_Pass<"constraint-lower-ranges"> {
  let summary = "Check each range by a decomposition into bits";
  let description = [{
    ```mlir
    v2..v3 = range 2 bits (v1)   =>   v2..v3 = hint bits [2] (v1)
                                      assert_zero (v2) * (v2) - (v2)
                                      assert_zero (v3) * (v3) - (v3)
                                      assert_zero (0) * (0) - (v1 - v2 - 2 v3)
    ```
  }];
}

def LowerLookups : Constraint_Pass<"constraint-lower-lookups"> {
  let summary = "Check each lookup by one constraint if it is a gate, and else by a tree of selections";
  let description = [{
    A gate is a Boolean function of at most three bits that has an equation in gadgets/gate_equation.h. In a tree, a
    selection between sums that differ by a constant is free.

    ```mlir
    m0 = memory (0) (0) (0) (1)     =>   v3 = hint bit_of [136] (v1 + 2 v2)
    v3 = lookup m0 at (v1) (v2)          assert_zero (v1) * (v2) - (v3)
    ```
  }];
}

def TileProducts : Constraint_Pass<"constraint-tile-products"> {
  let summary = "Make each product an entry of a block of the tensor of the variables with themselves";
  let description = [{
    This tailors the proof vector as Setty, Vu, Panpalia, Braun, Blumberg and Walfish (USENIX Security 2012) did by hand.
    Variables that are not factors are substituted away. The module's `quat.option.encoding` may be `quadratic`, `linear`
    (do nothing) or `auto` (tile if that costs less).

    ```mlir
    assert_zero (v1) * (v2) - (v4)        =>   assert_zero (0) * (0) - (v5 - v6 - v7)
    assert_zero (v1) * (v3) - (v5 - v4)        v6..v7 = block [1] (v1) (v2) (v3)
    ```
  }];
}

def FoldLinear : Constraint_Pass<"constraint-fold-linear"> {
  let summary = "Remove linear constraints, each with one private variable that it determines";
  let description = [{
    The solutions, seen on the variables that remain, stay the same. Hints stay as they are, and so do the variables of
    the statement and of rows that are not yet lowered. A tiled system has had its own substitution, and is left alone.

    ```mlir
    assert_zero (0) * (0) - (1 + v1 - v2)   =>   assert_zero (1 + v1) * (1 + v1) - (v3)
    assert_zero (v2) * (v2) - (v3)
    ```
  }];
}
