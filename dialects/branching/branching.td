// The branching dialect. docs/internals/branching.md gives its rationale.

include "mlir/IR/OpBase.td"

def Branching_Dialect : Dialect {
  let name = "branching";
  let summary = "A layered, read-once branching program, whose shape depends on no hidden value";
  let cppNamespace = "::quatrain::branching";
}

def Branching_Integer : Attr<CPred<"::llvm::isa<::mlir::IntegerAttr>($_self)">, "integer of any size"> {
  let storageType = "::mlir::IntegerAttr";
  let returnType = "::mlir::IntegerAttr";
  let convertFromStorage = "$_self";
}

class Branching_Op<string mnemonic> : Op<Branching_Dialect, mnemonic, [HasParent<"::mlir::ModuleOp">]>;

def Branching_PortOp : Branching_Op<"port"> {
  let summary = "The next input port, or the next output port";
  let arguments = (ins UnitAttr:$output, SI32Attr:$party, I64Attr:$count, Branching_Integer:$least,
                       Branching_Integer:$greatest);
  let assemblyFormat = "(`output` $output^)? `party` $party `count` $count `least` $least `greatest` $greatest attr-dict";
}

def Branching_RulesOp : Branching_Op<"rules"> {
  let summary = "The arithmetic from the inputs to the results, as a flat table";
  let description = [{
    A row has seven numbers: an operation of model/branching/rules.h, three earlier rows, two immediates, and an
    index into `sites`. Each of `tables` lists the rows among which a lookup picks. Each element of an output
    is the low `result_bits` of one of `result_rows`.
  }];
  let arguments = (ins DenseI64ArrayAttr:$rows, TypedArrayAttrBase<Branching_Integer, "integers">:$constants,
                       TypedArrayAttrBase<DenseI64ArrayAttr, "lists">:$tables, LocationArrayAttr:$sites,
                       DenseI64ArrayAttr:$result_rows, DenseI64ArrayAttr:$result_bits);
  let assemblyFormat = [{
    $rows `constants` $constants `tables` $tables `results` $result_rows `bits` $result_bits attr-dict
  }];
  let extraClassDeclaration = "static constexpr size_t columns = 7;";
  let hasVerifier = 1;
}

def Branching_OrderOp : Branching_Op<"order"> {
  let summary = "The rows of the fed bits, as they are read";
  let arguments = (ins DenseI64ArrayAttr:$rows);
  let assemblyFormat = "$rows attr-dict";
  let hasVerifier = 1;
}

def Branching_CutsOp : Branching_Op<"cuts"> {
  let summary = "After each bit, the number of states and the rows that they hold; and the step that computes each row";
  let arguments = (ins DenseI64ArrayAttr:$widths, TypedArrayAttrBase<DenseI64ArrayAttr, "lists">:$states,
                       DenseI64ArrayAttr:$steps);
  let assemblyFormat = "`widths` $widths `states` $states `steps` $steps attr-dict";
  let hasVerifier = 1;
}

def Branching_LayersOp : Branching_Op<"layers"> {
  let summary = "The bits that each layer reads as one symbol, and the most states between two layers";
  let arguments = (ins DenseI64ArrayAttr:$symbol_bits, ConfinedAttr<I32Attr, [IntPositive]>:$width);
  let assemblyFormat = "$symbol_bits `width` $width attr-dict";
  let hasVerifier = 1;
}
