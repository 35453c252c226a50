// The constraint dialect. docs/internals/constraints.md gives its rationale.

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinTypeInterfaces.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Constraint_Dialect : Dialect {
  let name = "constraint";
  let summary = "Numbers under proof, which a trace turns into rank-1 constraints";
  let cppNamespace = "::quatrain::constraint";
  let dependentDialects = ["quatrain::quat::QuatDialect"];
  let useDefaultTypePrinterParser = 1;
}

def Constraint_Term : TypeDef<Constraint_Dialect, "Term", [MemRefElementTypeInterface]> {
  let mnemonic = "term";
  let summary = "integer under proof";
  let description = [{ It has no width: the trace works out each term's own range, and holds it as it is needed. }];
}

defvar gadgetNames = [
  // As in the quat dialect.
  "add", "sub", "mul", "div", "mod", "shl", "shr", "bit_and", "bit_or", "bit_xor", "min", "max", "less", "equal",
  "select", "popcount", "field_add", "field_sub", "field_mul", "field_div", "to_field",
  // Operands: value, bits.
  "wrap_unsigned", "wrap_signed",
  // Operands: value, least, greatest, guard.
  "narrow",
  // 1 if an index in 0..count is at a position. Operands: index, position, count.
  "is_at",
];

def Constraint_Gadget : I32EnumAttr<"Gadget", "operation on terms", !foreach(
    i, !range(gadgetNames), I32EnumAttrCase<gadgetNames[i], i>)> {
  let cppNamespace = "::quatrain::constraint";
}

class Constraint_Op<string mnemonic, list<Trait> traits = []> : Op<Constraint_Dialect, mnemonic, traits>;

def Constraint_LiftOp : Constraint_Op<"lift", [Pure]> {
  let summary = "A static number as a term";
  let arguments = (ins AnyType:$value);
  let results = (outs Constraint_Term:$result);
  let assemblyFormat = "$value attr-dict `:` type($value)";
  let hasVerifier = 1;
}

def Constraint_GadgetOp : Constraint_Op<"gadget", [Pure]> {
  let summary = "A total operation, whose constraints allow one result wherever the run really gets here";
  let arguments = (ins Constraint_Gadget:$gadget, Variadic<Constraint_Term>:$terms);
  let results = (outs Constraint_Term:$result);
  let assemblyFormat = "$gadget $terms attr-dict";
  let hasVerifier = 1;
}

def Constraint_RequireOp : Constraint_Op<"require"> {
  let summary = "Only a witness that makes the condition 1 satisfies the system";
  let arguments = (ins Constraint_Term:$condition);
  let assemblyFormat = "$condition attr-dict";
}

def Constraint_InputOp : Constraint_Op<"input"> {
  let summary = "The next element of an input port, constrained to lie between two constants";
  let arguments = (ins I32Attr:$port, Constraint_Term:$least, Constraint_Term:$greatest, UnitAttr:$is_public);
  let results = (outs Constraint_Term:$result);
  let assemblyFormat = "(`public` $is_public^)? $port `in` $least `,` $greatest attr-dict";
}

def Constraint_OutputOp : Constraint_Op<"output"> {
  let summary = "The next element of a public output port";
  let arguments = (ins I32Attr:$port, Constraint_Term:$value);
  let assemblyFormat = "$port `,` $value attr-dict";
}

def Constraint_OfferOp : Constraint_Op<"offer"> {
  let summary = "Pushes a candidate for a later `choose`";
  let arguments = (ins Constraint_Term:$value);
  let assemblyFormat = "$value attr-dict";
}

def Constraint_ChooseOp : Constraint_Op<"choose"> {
  let summary = "Pops the last `count` candidates, and gives the one at an index, or any if it is out of bounds";
  let arguments = (ins Constraint_Term:$index, ConfinedAttr<I64Attr, [IntNonNegative]>:$count);
  let results = (outs Constraint_Term:$result);
  let assemblyFormat = "$index `of` $count attr-dict";
}
