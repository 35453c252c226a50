// The quat dialect. docs/internals/quat-dialect.md gives its rationale and what a front end promises.

include "common.td"
include "mlir/Interfaces/InferTypeOpInterface.td"

def Quat_Dialect : Dialect {
  let name = "quat";
  let summary = "Exact integers and total operations on buffers";
  let cppNamespace = "::quatrain::quat";
  let dependentDialects = [
    "mlir::arith::ArithDialect", "mlir::func::FuncDialect", "mlir::memref::MemRefDialect", "mlir::scf::SCFDialect"
  ];
  let hasConstantMaterializer = 1;
  let useDefaultTypePrinterParser = 1;
}

def Quat_Int : NamedType<Quat_Dialect, "Int", "int", "integer of any size", [MemRefElementTypeInterface]>;

// `quat-narrow-widths` gives every value a sized type. An operation then wraps its exact result to its own type.
def Quat_Number : AnyTypeOf<[Quat_Int, SizedInteger]>;

def Quat_Elements : IntElementsAttrBase<CPred<"true">, "dense integers">;

def Quat_Buffer : StaticShapeMemRefOf<[AnyType]>;

class Quat_Op<string mnemonic, list<Trait> traits = []> : Op<Quat_Dialect, mnemonic, traits>;

class Quat_BinaryOp<string mnemonic, string text, list<Trait> traits = []> : Quat_Op<mnemonic, traits # [Pure]> {
  let summary = text;
  let arguments = (ins Quat_Number:$lhs, Quat_Number:$rhs);
  let results = (outs Quat_Number:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `` custom<Types>(type($lhs), type($rhs), type($result))";
  let hasFolder = 1;
}

class Quat_UnaryOp<string mnemonic, string text> : Quat_Op<mnemonic, [Pure]> {
  let summary = text;
  let arguments = (ins Quat_Number:$value);
  let results = (outs Quat_Number:$result);
  let assemblyFormat = "$value attr-dict `` custom<Types>(type($value), type($result))";
}

def Quat_ConstantOp : Quat_Op<"constant", [ConstantLike, Pure]> {
  let summary = "An integer";
  let arguments = (ins BigIntegerAttr:$value);
  let results = (outs Quat_Number:$result);
  let assemblyFormat = "custom<Integer>($value) attr-dict `` custom<Types>(type($result))";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Quat_AddOp : Quat_BinaryOp<"add", "The sum", [Commutative]>;
def Quat_SubOp : Quat_BinaryOp<"sub", "The difference">;
def Quat_MulOp : Quat_BinaryOp<"mul", "The product", [Commutative]>;
def Quat_DivOp : Quat_BinaryOp<"div", "The quotient, rounded down">;
def Quat_ModOp : Quat_BinaryOp<"mod", "The remainder, with the divisor's sign">;
def Quat_ShlOp : Quat_BinaryOp<"shl", "lhs * 2^rhs">;
def Quat_ShrOp : Quat_BinaryOp<"shr", "lhs / 2^rhs, rounded down">;
def Quat_AndOp : Quat_BinaryOp<"and", "Bitwise AND, on endless two's complement", [Commutative]>;
def Quat_OrOp : Quat_BinaryOp<"or", "Bitwise OR, on endless two's complement", [Commutative]>;
def Quat_XorOp : Quat_BinaryOp<"xor", "Bitwise XOR, on endless two's complement", [Commutative]>;
def Quat_MinOp : Quat_BinaryOp<"min", "The lesser", [Commutative]>;
def Quat_MaxOp : Quat_BinaryOp<"max", "The greater", [Commutative]>;
def Quat_LessOp : Quat_BinaryOp<"less", "1 if lhs < rhs, else 0">;
def Quat_EqualOp : Quat_BinaryOp<"equal", "1 if lhs = rhs, else 0", [Commutative]>;
def Quat_InvertOp : Quat_BinaryOp<"invert", "The inverse of lhs modulo rhs, or 0 if there is none">;

def Quat_PopcountOp : Quat_UnaryOp<"popcount", "The set bits of a non-negative number"> {
  let hasFolder = 1;
}

def Quat_ShareOp : Quat_UnaryOp<"share", "The same number, held jointly under the protocol">;

def Quat_SelectOp : Quat_Op<"select", [Pure]> {
  let summary = "`ifTrue` if the condition is 1, and `ifFalse` if it is 0";
  let arguments = (ins Quat_Number:$condition, Quat_Number:$ifTrue, Quat_Number:$ifFalse);
  let results = (outs Quat_Number:$result);
  let assemblyFormat = [{
    $condition `,` $ifTrue `,` $ifFalse attr-dict ``
    custom<Types>(type($condition), type($ifTrue), type($ifFalse), type($result))
  }];
  let hasFolder = 1;
}

def Quat_WrapOp : Quat_Op<"wrap", [Pure]> {
  let summary = "The low bits, read as unsigned or as signed";
  let arguments = (ins Quat_Int:$value, TypeAttrOf<SizedInteger>:$target);
  let results = (outs Quat_Int:$result);
  let assemblyFormat = "$value `to` $target attr-dict";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Quat_NarrowOp : Quat_Op<"narrow", [Pure]> {
  let summary = "A number that is proved to lie in a range wherever the run really gets here";
  let description = [{
    The only way in for a fact that holds under a condition. The fact belongs to the result and never to the operand,
    so a check on the operand is not folded away by what follows from it. Where the fact does not hold, the result is
    some value. Flattening a conditional records its path condition as the guard.
  }];
  let arguments = (ins Quat_Int:$value, BigIntegerAttr:$least, BigIntegerAttr:$greatest, Optional<Quat_Int>:$guard);
  let results = (outs Quat_Int:$result);
  let assemblyFormat = [{
    $value `in` ` ` `[` custom<Integer>($least) `,` custom<Integer>($greatest) `]` (`if` $guard^)? attr-dict
  }];
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Quat_CastOp : Quat_Op<"cast", [Pure]> {
  let summary = "The same number, wrapped to another type";
  let arguments = (ins AnyTypeOf<[Quat_Number, Index, I1]>:$value);
  let results = (outs AnyTypeOf<[Quat_Number, Index, I1]>:$result);
  let assemblyFormat = "$value attr-dict `:` type($value) `to` type($result)";
  let hasFolder = 1;
}

class Quat_FieldOp<string mnemonic, string text> : Quat_Op<mnemonic, [Pure]> {
  let summary = text # ", modulo the module's `quat.modulus`";
  let arguments = (ins Quat_Int:$lhs, Quat_Int:$rhs);
  let results = (outs Quat_Int:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict";
  let hasVerifier = 1;
  let extraClassDefinition = "::llvm::LogicalResult $cppClass::verify() { return verifyModulus(*this); }";
}

def Quat_FieldAddOp : Quat_FieldOp<"field_add", "The sum">;
def Quat_FieldSubOp : Quat_FieldOp<"field_sub", "The difference">;
def Quat_FieldMulOp : Quat_FieldOp<"field_mul", "The product">;
def Quat_FieldDivOp : Quat_FieldOp<"field_div", "The quotient">;
def Quat_ToFieldOp : Quat_FieldOp<"to_field", "An integer"> {
  let arguments = (ins Quat_Int:$value);
  let assemblyFormat = "$value attr-dict";
}

def Quat_CheckOp : Quat_Op<"check"> {
  let summary = "Fails the run if the condition is 0";
  let arguments = (ins Quat_Number:$condition, OptionalAttr<StrAttr>:$message);
  let assemblyFormat = "$condition (`,` $message^)? attr-dict `` custom<Types>(type($condition))";
}

def Quat_TableOp : Quat_Op<"table", [Pure]> {
  let summary = "A constant buffer";
  let arguments = (ins Quat_Elements:$elements);
  let results = (outs Quat_Buffer:$buffer);
  let assemblyFormat = "$elements attr-dict `->` type($buffer)";
  let hasVerifier = 1;
}

class Quat_IsElement<string value> : TypesMatchWith<
  "the value has the buffer's element type", "buffer", value, "::llvm::cast<::mlir::MemRefType>($_self).getElementType()">;

def Quat_LoadOp : Quat_Op<"load", [Quat_IsElement<"result">]> {
  let summary = "An element of a buffer, or some value if an index is out of bounds";
  let arguments = (ins Arg<Quat_Buffer, "", [MemRead]>:$buffer, Variadic<Quat_Number>:$indices);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $buffer `[` $indices `]` attr-dict `:` type($buffer) `` custom<IndexTypes>(ref($indices), type($indices))
  }];
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Quat_StoreOp : Quat_Op<"store", [AttrSizedOperandSegments, Quat_IsElement<"value">]> {
  let summary = "Writes an element of a buffer, unless the guard is 0";
  let arguments = (ins AnyType:$value, Arg<Quat_Buffer, "", [MemWrite]>:$buffer, Variadic<Quat_Number>:$indices,
                       Optional<Quat_Int>:$guard);
  let assemblyFormat = [{
    $value `,` $buffer `[` $indices `]` (`if` $guard^)? attr-dict `:` type($buffer) ``
    custom<IndexTypes>(ref($indices), type($indices))
  }];
  let hasVerifier = 1;
}

def Quat_InputOp : Quat_Op<"input"> {
  let summary = "A fresh buffer that holds an input port, owned by a party or, for -1, by all";
  let arguments = (ins I32Attr:$port, SI32Attr:$party, BigIntegerAttr:$least, BigIntegerAttr:$greatest);
  let results = (outs Quat_Buffer:$buffer);
  let assemblyFormat = [{
    $port `from` $party `in` ` ` `[` custom<Integer>($least) `,` custom<Integer>($greatest) `]` attr-dict
    `:` type($buffer)
  }];
  let hasVerifier = 1;
}

def Quat_OutputOp : Quat_Op<"output"> {
  let summary = "Gives a buffer as an output port, to a party or, for -1, to all";
  let arguments = (ins I32Attr:$port, SI32Attr:$party, Quat_Buffer:$buffer);
  let assemblyFormat = "$port `to` $party `,` $buffer attr-dict `:` type($buffer)";
  let hasVerifier = 1;
}
