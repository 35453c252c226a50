// The branching dialect. docs/internals/branching.md gives its rationale.

include "common.td"

def Branching_Dialect : Dialect {
  let name = "branching";
  let summary = "A layered, read-once branching program, whose shape depends on no hidden value";
  let cppNamespace = "::quatrain::branching";
}

class Branching_Op<string mnemonic> : Op<Branching_Dialect, mnemonic, [HasParent<"::mlir::ModuleOp">]>;

def Branching_PortOp : Branching_Op<"port"> {
  let summary = "The next input port, or the next output port";
  let arguments = (ins UnitAttr:$output, SI32Attr:$party, I64Attr:$count, BigIntegerAttr:$least,
                       BigIntegerAttr:$greatest);
  let assemblyFormat = [{
    (`output` `to` $output^) : (`input` `from`)? $party `count` $count `in` custom<Range>($least, $greatest) attr-dict
  }];
}

def Branching_RulesOp : Branching_Op<"rules"> {
  let summary = "The arithmetic from the inputs to the results, as a flat table";
  let description = [{
    A line is an operation of model/branching/rules.h on earlier rules, or a table among which a `lookup` picks. Each
    element of an output is the low bits of a `result`. `site N` says that the rules after it come from `sites[N]`.

    ```mlir
    branching.rules {
      r0 = bit 2 of input 0[5]
      r1 = hidden input 1[0]
      r2 = constant 7
      t0 = [r1, r2]
      r3 = lookup r0 in t0
      r4 = add 2 r3, -1 r0
      r5 = less r4, r1
      result r5 bits 1
    }
    ```

    It is held as `rows` of seven numbers: the operation, three earlier rows, two immediates and the site.
  }];
  let arguments = (ins DenseI64ArrayAttr:$rows, TypedArrayAttrBase<BigIntegerAttr, "integers">:$constants,
                       TypedArrayAttrBase<DenseI64ArrayAttr, "lists">:$tables, OptionalAttr<LocationArrayAttr>:$sites,
                       DenseI64ArrayAttr:$result_rows, DenseI64ArrayAttr:$result_bits);
  let assemblyFormat = "custom<Rules>($rows, $constants, $tables, $result_rows, $result_bits) attr-dict";
  let extraClassDeclaration = "static constexpr size_t columns = 7;";
  let hasVerifier = 1;
}

def Branching_OrderOp : Branching_Op<"order"> {
  let summary = "The rows of the fed bits, as they are read";
  let arguments = (ins DenseI64ArrayAttr:$rows);
  let assemblyFormat = "custom<Names>($rows) attr-dict";
  let hasVerifier = 1;
}

def Branching_CutsOp : Branching_Op<"cuts"> {
  let summary = "The rules that are computed ahead; and for each bit those that it computes, and the state that it leaves";
  let description = [{
    ```mlir
    branching.cuts ahead [r1] {
      step [r0, r2] keeps [r2] width 3
      step [r3, r4] keeps [] width 1
    }
    ```
  }];
  let arguments = (ins DenseI64ArrayAttr:$widths, TypedArrayAttrBase<DenseI64ArrayAttr, "lists">:$states,
                       DenseI64ArrayAttr:$steps);
  let assemblyFormat = "custom<Cuts>($widths, $states, $steps) attr-dict";
  let hasVerifier = 1;
}

def Branching_LayersOp : Branching_Op<"layers"> {
  let summary = "The bits that each layer reads as one symbol, and the most states between two layers";
  let arguments = (ins DenseI64ArrayAttr:$symbol_bits, ConfinedAttr<I32Attr, [IntPositive]>:$width);
  let assemblyFormat = "$symbol_bits `width` $width attr-dict";
  let hasVerifier = 1;
}
