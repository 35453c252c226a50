// Passes from the quat dialect to the poly dialect. Their tests are in test/passes.

include "mlir/Pass/PassBase.td"

class Poly_Pass<string name> : Pass<name, "::mlir::ModuleOp"> {
  let dependentDialects = ["quatrain::poly::PolyDialect"];
}

def EncryptInputs : Poly_Pass<"poly-encrypt-inputs"> {
  let summary = "Make the client's inputs joint, so that none of its work is done in the clear";
}

def SpreadAccesses : Poly_Pass<"poly-spread-accesses"> {
  let summary = "Turn guarded stores into selections, and accesses at secret indices into sums over the elements";
  let description = [{
    Such a sum has the depth of one product, where the scan that suits a circuit has one for each element. A read of a
    clear buffer at one encrypted index is left as it is, to become a table.
  }];
}

def BalanceExtremes : Poly_Pass<"poly-balance-extremes"> {
  let summary = "Turn a chain of `min`s or of `max`es into a tree";
}

def Tabulate : Poly_Pass<"poly-tabulate"> {
  let summary = "Turn each joint operation that is no polynomial into a load from a table of its values";
  let description = [{
    A table covers as much of the expression around the operation as makes it shallowest, so a chain of operations on
    one small number becomes one table. An operation whose operands take too many values is refused.
  }];
}

def LowerToEncrypted : Poly_Pass<"poly-lower"> {
  let summary = "Make a term of every joint value, and a demand of every output";
}

def FactorProducts : Poly_Pass<"poly-factor-products"> {
  let summary = "Gather the two factors of a matrix product or convolution once, and not once for each result";
  let description = [{
    It takes the sums that `quat-claim-products` has marked, in the module that is traced. Each factor is gathered into
    vectors, in copies of only those loops around the sum on which it depends. For M filters of K weights at P pixels,
    that leaves MK + PK + MP operations in place of MPK. The inputs' vectors are the columns of im2col.

        for m, p:                          for m: weights[m] = vector(w[m, k] for k)
          s = sum(w[m, k] * x[p + k]  =>   for p: inputs[p] = vector(x[p + k] for k)
                  for k)                   for m, p: s = poly.dot weights[m], inputs[p]
  }];
}

def Partition : Poly_Pass<"poly-partition"> {
  let summary = "Make terms of the sums and products that cost less as additive shares than as gates";
  let description = [{
    Each joint value is priced both ways, and each edge between two by the conversion that it would need. The cheapest
    choice is a minimum cut. A connected region of terms must also save more than a layer costs at the least.
  }];
  let options = [Option<"isEager", "eager", "bool", "false", "Ignore what a layer costs at the least">];
}
