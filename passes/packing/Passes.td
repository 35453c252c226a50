// Passes from the poly dialect to the rlwe dialect. Their tests are in test/passes.

include "mlir/Pass/PassBase.td"

class Packing_Pass<string name> : Pass<name, "::mlir::ModuleOp"> {
  let dependentDialects = [
    "quatrain::boolean::BooleanDialect", "quatrain::poly::PolyDialect", "quatrain::rlwe::RlweDialect"
  ];
}

def PackBatches : Packing_Pass<"pack-batches"> {
  let summary = "Pack a whole module of terms into one layer of rlwe operations, for `bfv`";
  let description = [{
    Traces the module, flattens its sums, and batches the products and lookups that are ready together. The layout
    search gives each ring's best layouts, with Gazelle's diagonal and hybrid products and its convolutions among them.
    Each is written out, and scored by what the rlwe passes make of a copy. The module keeps its functions, from which
    each party's own work is taken.

        scf.for %i ... {                    rlwe.schedule degree 8192 plain [...] {
          %p = poly.mul %x_i, %w_i            %w = rlwe.encode packing 0
          %s = poly.add %total, %p    =>      rlwe.layer stage 0 {
        }                                       %x = rlwe.input pattern 0 base 3
        poly.demand %s                          %p = rlwe.combine(%w * %x)
                                                %r = rlwe.rotate %p by 1
                                                %s = rlwe.combine(%p + %r) ...
  }];
}

def PackRegions : Packing_Pass<"pack-regions"> {
  let summary = "Split a module into rlwe layers and a circuit, for `gazelle`";
  let description = [{
    Gazelle's split: linear layers on additive shares under encryption, and the rest garbled. It runs `poly-partition`
    on a copy and packs the regions. One whose real layers and rounds cost more than its gates would is garbled after
    all, and the partition is made again. Public inputs become the server's, since garbling comes before any input.

        func.func @main() {          func.func @main() { the terms, if any region is left }
          sums of products     =>    rlwe.schedule ... { a layer for each group of sums }
          comparisons                module @circuit { the comparisons, on the shares' sums }
        }
  }];
  let options = [Option<"optimize", "optimize", "bool", "true", "Inline, forward stores and hoist invariants first">];
}
