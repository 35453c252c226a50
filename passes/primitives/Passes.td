// Passes that find, claim and expand primitives. Their tests are in test/passes.

include "mlir/Pass/PassBase.td"

class Primitive_Pass<string name> : Pass<name, "::mlir::ModuleOp"> {
  let dependentDialects = ["quatrain::quat::QuatDialect"];
}

def ExpandPrimitives : Primitive_Pass<"quat-expand-primitives"> {
  let summary = "Replace each primitive that is not claimed by its body";
  let description = [{
    It runs ahead of every back end's pipeline, with that back end's claims.

        quat.primitive @sort(%a, %sorted) ... { BODY }    =>    BODY
  }];
  let options = [ListOption<"claimed", "claimed", "std::string", "The primitives that stay">];
}

def DropSorts : Primitive_Pass<"quat-drop-sorts"> {
  let summary = "Replace a sort by a copy where nothing observes the order of its rows";
  let description = [{
    The sorted buffers are followed through calls, and through loops that map each row alone to a row of other buffers.
    They may end in accumulations by one of `add`, `min`, `max`, `and`, `or`, `xor` and `field_add`, or as all the rows of
    a `@sort_rows`, which promises no order among equal keys. Any other use keeps the sort, and so does a check in such a loop.

        quat.primitive @sort(%a, %sorted) {moved = 1}          scf.for %i { %sorted[%i] = %a[%i] }
        scf.for %i iter_args(%t) { %t + %sorted[%i] }    =>    scf.for %i iter_args(%t) { %t + %sorted[%i] }

    The narrowings of partial results are widened to hold in any order.

    In a circuit, a sort also stays if dropping it could cost gates. A `@restore_order` takes some columns from where they
    stood before an earlier sort, which must move them once it is gone. So it goes only if that moves fewer joint bits than
    it did, and brings no party's own work into the circuit. A sort outside the circuit goes only if no joint value gets wider.
  }];
  let options = [Option<"inTheClear", "in-the-clear", "bool", "false", "There is no circuit, so every drop pays">];
}

def ClaimSorts : Primitive_Pass<"quat-claim-sorts"> {
  let summary = "Replace `@sort` and `@sort_by_key` by a merge sort, where nothing is hidden";
  let description = [{
    It is stable, and takes n log n comparisons where the network takes n log^2 n. The places that it reads follow the keys.

        quat.primitive @sort_by_key(%keys, %a, %sorted)    =>    %order = the positions, merged by %keys level by level
                                                                 scf.for %i { %sorted[%i] = %a[%order[%i]] }
  }];
}

def FindProducts : Primitive_Pass<"quat-find-products"> {
  let summary = "Make a primitive of each sum of products that is written as plain loops";
  let description = [{
    The loops carry one total, add products to it, and store nothing. Inside other loops, that is an element of a
    matrix product or of a convolution.

        %s = scf.for ... iter_args(%t = %zero) {         %s = quat.primitive @dot(%w, %x) ... {
          ...                                      =>      %r = scf.for ...
          scf.yield %t + %w[%i, %k] * %x[%k]               quat.yield %r
        }                                                }
  }];
}

def ClaimProducts : Primitive_Pass<"quat-claim-products"> {
  let summary = "Claim `@dot`, `@matvec` and `@conv2d` for packing";
  let description = [{
    Ranges, the partition and any garbled part all come from the body, so it takes the primitive's place. Its sums are
    marked for `poly-factor-products`, which keeps their terms out of the trace.

        quat.primitive @matvec(...) {         scf.for ... {
          scf.for ... {                 =>      scf.for ... iter_args(...) { ... } {quat.product}
            scf.for ... iter_args(...)        }
  }];
}
