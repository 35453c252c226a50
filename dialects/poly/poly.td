// The poly dialect. docs/internals/poly-dialect.md gives its rationale.

include "common.td"

def Poly_Dialect : Dialect {
  let name = "poly";
  let summary = "Polynomials in encrypted numbers, which packing turns into operations on ciphertexts";
  let cppNamespace = "::quatrain::poly";
  let dependentDialects = ["quatrain::quat::QuatDialect"];
  let useDefaultTypePrinterParser = 1;
}

def Poly_Term : NamedType<Poly_Dialect, "Term", "term", "integer modulo the plaintext modulus", [MemRefElementTypeInterface]>;

def Poly_Table : NamedType<Poly_Dialect, "Table", "table", "function on 0, 1, ... that the server knows">;

def Poly_Vector : NamedType<Poly_Dialect, "Vector", "vector", "list of terms that is one factor of a sum of products", [MemRefElementTypeInterface]>;

// Unless it says otherwise, an operation gives one term.
class Poly_Op<string mnemonic, list<Trait> traits = []> : Op<Poly_Dialect, mnemonic, traits> {
  let results = (outs Poly_Term:$result);
}

class Poly_BinaryOp<string mnemonic, string text> : Poly_Op<mnemonic, [Pure]> {
  let summary = text;
  let arguments = (ins Poly_Term:$lhs, Poly_Term:$rhs);
  let assemblyFormat = "$lhs `,` $rhs attr-dict";
}

def Poly_AddOp : Poly_BinaryOp<"add", "The sum">;
def Poly_SubOp : Poly_BinaryOp<"sub", "The difference">;
def Poly_MulOp : Poly_BinaryOp<"mul", "The product">;

def Poly_HalveOp : Poly_Op<"halve", [Pure]> {
  let summary = "Half of an even number";
  let arguments = (ins Poly_Term:$value);
  let assemblyFormat = "$value attr-dict";
}

def Poly_LiftOp : Poly_Op<"lift", [Pure]> {
  let summary = "A static number as a term";
  let arguments = (ins ClearNumber:$value);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def Poly_HoldOp : Poly_Op<"hold", [Pure]> {
  let summary = "A number that the server, or else the client, computes alone, as a term";
  let arguments = (ins UnitAttr:$by_client, ClearNumber:$value);
  let assemblyFormat = "(`client` $by_client^)? $value attr-dict `:` type($value)";
}

def Poly_HeldOp : Poly_Op<"held"> {
  let summary = "In the module that is traced: the next number that the party's own function feeds";
  let arguments = (ins UnitAttr:$by_client, TypeAttrOf<AnyInteger>:$number);
  let assemblyFormat = "(`client` $by_client^)? $number attr-dict";
}

def Poly_EntryOp : Poly_Op<"entry"> {
  let summary = "Adds a value, which is static or the server's, to the next table";
  let arguments = (ins Poly_Term:$value);
  let results = (outs);
  let assemblyFormat = "$value attr-dict";
}

def Poly_TableOp : Poly_Op<"table"> {
  let summary = "The entries since the last table";
  let results = (outs Poly_Table:$table);
  let assemblyFormat = "attr-dict";
}

def Poly_LookupOp : Poly_Op<"lookup", [Pure]> {
  let summary = "A table's entry, by the polynomial through all of them; some value if the index is out of bounds";
  let arguments = (ins Poly_Table:$table, Poly_Term:$index);
  let assemblyFormat = "$table `[` $index `]` attr-dict";
}

def Poly_ElementOp : Poly_Op<"element"> {
  let summary = "Adds a term to the next vector. Gives the term if it is encrypted, and otherwise 0.";
  let arguments = (ins Poly_Term:$value);
  let assemblyFormat = "$value attr-dict";
}

def Poly_VectorOp : Poly_Op<"vector"> {
  let summary = "The elements since the last vector. `sum` is their sum, grouped as that of their products is.";
  let arguments = (ins UnitAttr:$is_weights, Poly_Term:$sum);
  let results = (outs Poly_Vector:$result);
  let assemblyFormat = "(`weights` $is_weights^)? $sum attr-dict";
}

def Poly_DotOp : Poly_Op<"dot", [Pure]> {
  let summary = "`start` plus the dot product of the server's weights and encrypted inputs";
  let arguments = (ins Poly_Term:$start, Poly_Vector:$weights, Poly_Vector:$inputs);
  let assemblyFormat = "$weights `,` $inputs `plus` $start attr-dict";
}

def Poly_DemandOp : Poly_Op<"demand"> {
  let summary = "The next number that leaves the arithmetic: for an output, or for a circuit as so many bits";
  let arguments = (ins Poly_Term:$value, DefaultValuedAttr<I32Attr, "0">:$bits);
  let results = (outs);
  let assemblyFormat = "$value (`bits` $bits^)? attr-dict";
}

def Poly_FromWiresOp : Poly_Op<"from_wires", [Pure]> {
  let summary = "A number that a circuit computes, as a term";
  let arguments = (ins ClearNumber:$value);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def Poly_ToWiresOp : Poly_Op<"to_wires", [Pure]> {
  let summary = "A term from 0 to `greatest`, for a circuit";
  let arguments = (ins Poly_Term:$value, I64Attr:$greatest);
  let results = (outs ClearNumber:$result);
  let assemblyFormat = "$value `to` $greatest attr-dict `:` type($result)";
}

def Poly_SharedOp : Poly_Op<"shared"> {
  let summary = "In the module that is traced: the next number that the circuit releases";
  let assemblyFormat = "attr-dict";
}
