// The boolean dialect. docs/internals/boolean-dialect.md gives its rationale.

include "common.td"
include "mlir/IR/SymbolInterfaces.td"

def Boolean_Dialect : Dialect {
  let name = "boolean";
  let summary = "Words of wires, and kernels of gates applied to them";
  let cppNamespace = "::quatrain::boolean";
  let dependentDialects = ["quatrain::quat::QuatDialect"];
  let useDefaultTypePrinterParser = 1;
}

def Boolean_Word : NamedType<Boolean_Dialect, "Word", "word", "integer on wires", [MemRefElementTypeInterface]> {
  let parameters = (ins SizedInteger:$number);
  let assemblyFormat = "`<` $number `>`";
}

class Boolean_Op<string mnemonic, list<Trait> traits = []> : Op<Boolean_Dialect, mnemonic, traits>;

def Boolean_KernelOp : Boolean_Op<"kernel", [Symbol, HasParent<"::mlir::ModuleOp">]> {
  let summary = "A flat circuit over numbered slots";
  let description = [{
    Slots 0, 1 and 2 are constants, and the input bits follow. `gates` holds a kind, two operands and a result for each
    gate, and `runs` the length of each group of gates of one kind. The gates of an `and` run are independent.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, I32Attr:$inputs, I32Attr:$slots, DenseI32ArrayAttr:$gates,
                       DenseI32ArrayAttr:$runs, DenseI32ArrayAttr:$outputs);
  let assemblyFormat = [{
    $sym_name `inputs` $inputs `slots` $slots custom<Gates>($gates, $runs) `outputs` $outputs attr-dict
  }];
  let hasVerifier = 1;
}

def Boolean_ApplyOp : Boolean_Op<"apply", [Pure, DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Runs a kernel on the bits of its operands: wires from a word, and known bits from a clear number";
  let arguments = (ins FlatSymbolRefAttr:$kernel, Variadic<AnyTypeOf<[Boolean_Word, SizedInteger]>>:$inputs);
  let results = (outs Variadic<Boolean_Word>:$outputs);
  let assemblyFormat = "$kernel `(` $inputs `)` attr-dict `:` functional-type($inputs, $outputs)";
}

def Boolean_MapOp : Boolean_Op<"map", [AttrSizedOperandSegments, DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Runs a kernel on each lane of some buffers, all at once";
  let description = [{
    The buffers are distinct allocations of one length. Element i of each output is what `boolean.apply` gives for
    element i of each input.
  }];
  let arguments = (ins FlatSymbolRefAttr:$kernel, Variadic<MemRefRankOf<[Boolean_Word, SizedInteger], [1]>>:$inputs,
                       Variadic<MemRefRankOf<[Boolean_Word], [1]>>:$outputs);
  let assemblyFormat = "$kernel `(` $inputs `)` `into` $outputs attr-dict `:` functional-type($inputs, $outputs)";
  let hasVerifier = 1;
}

def Boolean_FeedOp : Boolean_Op<"feed"> {
  let summary = "In a party's local function: hands a number to the circuit";
  let arguments = (ins SizedInteger:$value);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def Boolean_ReceiveOp : Boolean_Op<"receive"> {
  let summary = "The next number that a party has fed, or its next additive share";
  let arguments = (ins I32Attr:$party, UnitAttr:$is_share);
  let results = (outs AnyTypeOf<[Boolean_Word, SizedInteger]>:$result);
  let assemblyFormat = "(`share` $is_share^)? `from` $party attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Boolean_ReleaseOp : Boolean_Op<"release"> {
  let summary = "Turns a number into additive shares, which the protocol keeps";
  let arguments = (ins AnyType:$value);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def Boolean_VerdictOp : Boolean_Op<"verdict"> {
  let summary = "Reveals to every party whether the run is valid";
  let arguments = (ins Boolean_Word:$valid);
  let assemblyFormat = "$valid attr-dict `:` qualified(type($valid))";
  let hasVerifier = 1;
}
