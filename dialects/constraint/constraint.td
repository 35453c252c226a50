// The constraint dialect. docs/internals/constraints.md gives its rationale.

include "common.td"

def Constraint_Dialect : Dialect {
  let name = "constraint";
  let summary = "Numbers under proof, and the system of constraints that a trace turns them into";
  let cppNamespace = "::quatrain::constraint";
  let dependentDialects = ["quatrain::quat::QuatDialect"];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
}

def Constraint_Term : NamedType<Constraint_Dialect, "Term", "term", "integer under proof", [MemRefElementTypeInterface]> {
  let description = [{ It has no width: the trace works out each term's own range, and holds it as it is needed. }];
}

class Constraint_Op<string mnemonic, list<Trait> traits = []> : Op<Constraint_Dialect, mnemonic, traits>;

def Constraint_LiftOp : Constraint_Op<"lift", [Pure]> {
  let summary = "A static number as a term";
  let arguments = (ins ClearNumber:$value);
  let results = (outs Constraint_Term:$result);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

// A gadget is total, and its constraints allow one result wherever the run really gets to it.
class Constraint_Gadget<string mnemonic, string text, dag operands, string format> : Constraint_Op<mnemonic, [Pure]> {
  let summary = text;
  let arguments = operands;
  let results = (outs Constraint_Term:$result);
  let assemblyFormat = format # " attr-dict";
}

class Constraint_Unary<string mnemonic>
    : Constraint_Gadget<mnemonic, "`quat." # mnemonic # "` on a term", (ins Constraint_Term:$value), "$value">;

class Constraint_Binary<string mnemonic> : Constraint_Gadget<
    mnemonic, "`quat." # mnemonic # "` on terms", (ins Constraint_Term:$lhs, Constraint_Term:$rhs), "$lhs `,` $rhs">;

def Constraint_AddOp : Constraint_Binary<"add">;
def Constraint_SubOp : Constraint_Binary<"sub">;
def Constraint_MulOp : Constraint_Binary<"mul">;
def Constraint_DivOp : Constraint_Binary<"div">;
def Constraint_ModOp : Constraint_Binary<"mod">;
def Constraint_ShlOp : Constraint_Binary<"shl">;
def Constraint_ShrOp : Constraint_Binary<"shr">;
def Constraint_AndOp : Constraint_Binary<"and">;
def Constraint_OrOp : Constraint_Binary<"or">;
def Constraint_XorOp : Constraint_Binary<"xor">;
def Constraint_MinOp : Constraint_Binary<"min">;
def Constraint_MaxOp : Constraint_Binary<"max">;
def Constraint_LessOp : Constraint_Binary<"less">;
def Constraint_EqualOp : Constraint_Binary<"equal">;
def Constraint_FieldAddOp : Constraint_Binary<"field_add">;
def Constraint_FieldSubOp : Constraint_Binary<"field_sub">;
def Constraint_FieldMulOp : Constraint_Binary<"field_mul">;
def Constraint_FieldDivOp : Constraint_Binary<"field_div">;
def Constraint_ToFieldOp : Constraint_Unary<"to_field">;
def Constraint_PopcountOp : Constraint_Unary<"popcount">;

def Constraint_SelectOp : Constraint_Gadget<"select", "`quat.select` on terms",
    (ins Constraint_Term:$condition, Constraint_Term:$ifTrue, Constraint_Term:$ifFalse),
    "$condition `,` $ifTrue `,` $ifFalse">;

def Constraint_WrapOp : Constraint_Gadget<"wrap", "`quat.wrap` on a term",
    (ins Constraint_Term:$value, TypeAttrOf<AnyInteger>:$target), "$value `to` $target"> {
  let hasVerifier = 1;
}

def Constraint_NarrowOp : Constraint_Gadget<"narrow", "`quat.narrow` on a term. With no guard it is taken on trust",
    (ins Constraint_Term:$value, BigIntegerAttr:$least, BigIntegerAttr:$greatest,
         Optional<Constraint_Term>:$guard),
    "$value `in` custom<Range>($least, $greatest) (`if` $guard^)?"> {
  let hasVerifier = 1;
}

def Constraint_IsAtOp : Constraint_Gadget<"is_at", "1 if an index into `count` elements is at a constant position",
    (ins Constraint_Term:$index, Constraint_Term:$position, ConfinedAttr<I64Attr, [IntNonNegative]>:$count),
    "$index `,` $position `of` $count">;

def Constraint_RequireOp : Constraint_Op<"require"> {
  let summary = "Only a witness that makes the condition 1 satisfies the system";
  let arguments = (ins Constraint_Term:$condition);
  let assemblyFormat = "$condition attr-dict";
}

def Constraint_InputOp : Constraint_Op<"input"> {
  let summary = "The next element of an input port, constrained to lie between two constants";
  let arguments = (ins I32Attr:$port, BigIntegerAttr:$least, BigIntegerAttr:$greatest, UnitAttr:$is_public);
  let results = (outs Constraint_Term:$result);
  let assemblyFormat = "(`public` $is_public^)? $port `in` custom<Range>($least, $greatest) attr-dict";
  let hasVerifier = 1;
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

// Only the generic syntax and bytecode use the attribute. A context never frees one, so the operation has a property.
def Constraint_TableAttr : AttrDef<Constraint_Dialect, "Table"> {
  let mnemonic = "table";
  let parameters = (ins AttrParameter<"::quatrain::constraints::Table", "rows", "const ::quatrain::constraints::Table &">:$table);
  let hasCustomAssemblyFormat = 1;
}

def Constraint_Table : Property<"::quatrain::constraints::Table", "rows", "const ::quatrain::constraints::Table &"> {
  let writeToMlirBytecode = writeMlirBytecodeWithConvertToAttribute;
  let readFromMlirBytecode = readMlirBytecodeUsingConvertFromAttribute;
}

def Constraint_SystemOp : Constraint_Op<"system", [HasParent<"::mlir::ModuleOp">]> {
  let summary = "A table of rows over variables, modulo the module's `quat.modulus`";
  let description = [{
    dialects/constraint/table.h gives the kinds of row. `site N` says that the rows after it come from `sites[N]`.

    ```mlir
    constraint.system outputs [v5] inputs [v1] {
      v1 = hint input [0, 0, 0]
      v2..v3 = range 2 bits (v1)
      m0 = memory (7) (v1 + 1) (0) (9)
      v4 = lookup m0 at (v2) (v3)
      v5 = hint product (v4) (v4) (0)
      assert_zero (v4) * (v4) - (v5)
    }
    ```

    For Ginger, `limb_outputs` and `limb_inputs` are the ports whose elements enter the statement as limbs, and `tiled`
    says that every product is an entry of a `block`.
  }];
  let arguments = (ins Constraint_Table:$table, OptionalAttr<LocationArrayAttr>:$sites,
                       OptionalAttr<DenseI32ArrayAttr>:$limb_outputs, OptionalAttr<DenseI32ArrayAttr>:$limb_inputs,
                       UnitAttr:$tiled);
  let assemblyFormat = "custom<Table>($table) attr-dict";
  let hasVerifier = 1;
}
