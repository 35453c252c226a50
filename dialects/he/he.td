// The he dialect. docs/internals/he-dialect.md gives its rationale.

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinTypeInterfaces.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def He_Dialect : Dialect {
  let name = "he";
  let summary = "Numbers under homomorphic encryption, which a trace packs into ciphertexts";
  let cppNamespace = "::quatrain::he";
  let dependentDialects = ["quatrain::quat::QuatDialect"];
  let useDefaultTypePrinterParser = 1;
}

def He_Term : TypeDef<He_Dialect, "Term", [MemRefElementTypeInterface]> {
  let mnemonic = "term";
  let summary = "integer modulo the plaintext modulus";
}

def He_Table : TypeDef<He_Dialect, "Table"> {
  let mnemonic = "table";
  let summary = "function on 0, 1, ... that the server knows";
}

def He_Number : Type<CPred<"::quatrain::he::isNumber($_self)">, "number">;

class He_Op<string mnemonic, list<Trait> traits = []> : Op<He_Dialect, mnemonic, traits>;

class He_BinaryOp<string mnemonic, string text> : He_Op<mnemonic, [Pure]> {
  let summary = text;
  let arguments = (ins He_Term:$lhs, He_Term:$rhs);
  let results = (outs He_Term:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict";
}

def He_AddOp : He_BinaryOp<"add", "The sum">;
def He_SubOp : He_BinaryOp<"sub", "The difference">;
def He_MulOp : He_BinaryOp<"mul", "The product">;

def He_HalveOp : He_Op<"halve", [Pure]> {
  let summary = "Half of an even number";
  let arguments = (ins He_Term:$value);
  let results = (outs He_Term:$result);
  let assemblyFormat = "$value attr-dict";
}

def He_LiftOp : He_Op<"lift", [Pure]> {
  let summary = "A static number as a term";
  let arguments = (ins He_Number:$value);
  let results = (outs He_Term:$result);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def He_HoldOp : He_Op<"hold", [Pure]> {
  let summary = "A number that the server, or else the client, computes alone, as a term";
  let arguments = (ins UnitAttr:$by_client, He_Number:$value);
  let results = (outs He_Term:$result);
  let assemblyFormat = "(`client` $by_client^)? $value attr-dict `:` type($value)";
}

def He_HeldOp : He_Op<"held"> {
  let summary = "In the module that is traced: the next number that the party's own function feeds";
  let arguments = (ins UnitAttr:$by_client, TypeAttrOf<AnyInteger>:$number);
  let results = (outs He_Term:$result);
  let assemblyFormat = "(`client` $by_client^)? $number attr-dict";
}

def He_EntryOp : He_Op<"entry"> {
  let summary = "Adds a value, which is static or the server's, to the next table";
  let arguments = (ins He_Term:$value);
  let assemblyFormat = "$value attr-dict";
}

def He_TableOp : He_Op<"table"> {
  let summary = "The entries since the last table";
  let results = (outs He_Table:$table);
  let assemblyFormat = "attr-dict";
}

def He_LookupOp : He_Op<"lookup", [Pure]> {
  let summary = "A table's entry, by the polynomial through all of them; some value if the index is out of bounds";
  let arguments = (ins He_Table:$table, He_Term:$index);
  let results = (outs He_Term:$result);
  let assemblyFormat = "$table `[` $index `]` attr-dict";
}

def He_DemandOp : He_Op<"demand"> {
  let summary = "The next number that leaves the arithmetic: for an output, or for a circuit as so many bits";
  let arguments = (ins He_Term:$value, DefaultValuedAttr<I32Attr, "0">:$bits);
  let assemblyFormat = "$value (`bits` $bits^)? attr-dict";
}

def He_FromWiresOp : He_Op<"from_wires", [Pure]> {
  let summary = "A number that a circuit computes, as a term";
  let arguments = (ins He_Number:$value);
  let results = (outs He_Term:$result);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def He_ToWiresOp : He_Op<"to_wires", [Pure]> {
  let summary = "A term from 0 to `greatest`, for a circuit";
  let arguments = (ins He_Term:$value, I64Attr:$greatest);
  let results = (outs He_Number:$result);
  let assemblyFormat = "$value `to` $greatest attr-dict `:` type($result)";
}

def He_SharedOp : He_Op<"shared"> {
  let summary = "In the module that is traced: the next number that the circuit releases";
  let results = (outs He_Term:$result);
  let assemblyFormat = "attr-dict";
}
