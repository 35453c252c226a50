// The rlwe dialect. docs/internals/rlwe-dialect.md gives its rationale.

include "common.td"

def Rlwe_Dialect : Dialect {
  let name = "rlwe";
  let summary = "Packed BFV ciphertexts in RNS form, and the server's operations on them";
  let cppNamespace = "::quatrain::rlwe";
  let useDefaultTypePrinterParser = 1;
}

def Rlwe_Ciphertext : NamedType<Rlwe_Dialect, "Ciphertext", "ciphertext", "ciphertext"> {
  let description = [{
    Its modulus is the product of the schedule's first `limbs` primes, and of the special prime if it is `extended`.
    `limbs` is 0 until levels are assigned. A product has three `parts` until it is relinearised.
  }];
  let parameters = (ins DefaultValuedParameter<"unsigned", "0">:$limbs,
                        DefaultValuedParameter<"bool", "false">:$extended,
                        DefaultValuedParameter<"unsigned", "2">:$parts);
  let assemblyFormat = "(`<` struct(params)^ `>`)?";
  let genVerifyDecl = 1;
}

def Rlwe_Digits : NamedType<Rlwe_Dialect, "Digits", "digits", "decomposed ciphertext"> {
  let parameters = (ins DefaultValuedParameter<"unsigned", "0">:$limbs);
  let assemblyFormat = "(`<` struct(params)^ `>`)?";
}

def Rlwe_Plaintext : NamedType<Rlwe_Dialect, "Plaintext", "plaintext", "plaintext">;

def Rlwe_Bytes : ElementsAttrBase<CPred<"::llvm::isa<::mlir::DenseResourceElementsAttr>($_self)">, "dense resource"> {
  let storageType = "::mlir::DenseResourceElementsAttr";
  let returnType = storageType;
}

class Rlwe_Op<string mnemonic, list<Trait> traits = []> : Op<Rlwe_Dialect, mnemonic, traits>;

def Rlwe_ScheduleOp : Rlwe_Op<"schedule", [IsolatedFromAbove, NoRegionArguments, NoTerminator, SingleBlock]> {
  let summary = "The server's plaintexts, and then the layers, in one ring";
  let description = [{
    It runs once for each `plain` modulus. `flooding` is the statistical security of the answers, in bits. `limbs` and
    `special` are the primes of the ciphertext modulus, once they are chosen. `payload` is the back end's part of the
    `.qc`, without the parameters and the layers: it has the recipe, the patterns and the packings that operations name
    by number, which are too many to be operations themselves.
  }];
  let arguments = (ins I32Attr:$degree, DenseI64ArrayAttr:$plain, DefaultValuedAttr<I32Attr, "40">:$flooding,
                       OptionalAttr<DenseI64ArrayAttr>:$limbs, OptionalAttr<I64Attr>:$special,
                       OptionalAttr<Rlwe_Bytes>:$payload);
  let regions = (region SizedRegion<1>:$contents);
  let assemblyFormat = [{
    `degree` $degree `plain` $plain (`flooding` $flooding^)? (`limbs` $limbs^)? (`special` $special^)?
    (`payload` $payload^)? attr-dict-with-keyword $contents
  }];
  let hasVerifier = 1;
}

def Rlwe_LayerOp : Rlwe_Op<"layer", [HasParent<"ScheduleOp">, NoRegionArguments, NoTerminator, SingleBlock]> {
  let summary = "One trip from the client to the server and back, on the recipe's values up to a stage";
  let arguments = (ins I32Attr:$stage);
  let regions = (region SizedRegion<1>:$steps);
  let assemblyFormat = "`stage` $stage attr-dict-with-keyword $steps";
}

def Rlwe_EncodeOp : Rlwe_Op<"encode", [Pure, HasParent<"ScheduleOp">]> {
  let summary = "The server's numbers, in the slots that one of the payload's packings gives them";
  let arguments = (ins I32Attr:$packing);
  let results = (outs Rlwe_Plaintext:$result);
  let assemblyFormat = "`packing` $packing attr-dict";
}

def Rlwe_SplatOp : Rlwe_Op<"splat", [Pure, HasParent<"ScheduleOp">]> {
  let summary = "One of the recipe's values in every slot. If it is a constant, that fraction bounds its noise.";
  let arguments = (ins I32Attr:$scalar, OptionalAttr<StrAttr>:$constant);
  let results = (outs Rlwe_Plaintext:$result);
  let assemblyFormat = "`value` $scalar (`=` $constant^)? attr-dict";
  let hasVerifier = 1;
}

class Rlwe_StepOp<string mnemonic, list<Trait> traits = [Pure]> : Rlwe_Op<mnemonic, traits # [HasParent<"LayerOp">]> {
  let hasVerifier = 1;
}

class Rlwe_UnaryOp<string mnemonic, string text> : Rlwe_StepOp<mnemonic> {
  let summary = text;
  let arguments = (ins Rlwe_Ciphertext:$input);
  let results = (outs Rlwe_Ciphertext:$result);
  let assemblyFormat = "$input attr-dict `` custom<Types>(type($input), type($result))";
}

def Rlwe_InputOp : Rlwe_StepOp<"input", []> {
  let summary = "The query's next ciphertext, in which the client packs the recipe's values from `base` on by a pattern";
  let arguments = (ins I32Attr:$pattern, I32Attr:$base);
  let results = (outs Rlwe_Ciphertext:$result);
  let assemblyFormat = "`pattern` $pattern `base` $base attr-dict `` custom<Type>(type($result))";
}

def Rlwe_CombineOp : Rlwe_StepOp<"combine"> {
  let summary = "A sum of ciphertexts, each perhaps times a plaintext, and perhaps of one more plaintext";
  let description = [{
    `rlwe.combine(%p * %x + %y) plus %q`. The runtime reduces such a sum once, so it is one operation. Among the
    operands, a plaintext multiplies the ciphertext after it, or is added if it is the last.
  }];
  let arguments = (ins Variadic<AnyTypeOf<[Rlwe_Ciphertext, Rlwe_Plaintext]>>:$inputs);
  let results = (outs Rlwe_Ciphertext:$result);
  let extraClassDeclaration = [{
    ::llvm::SmallVector<Summand> getSummands();
    /// Null if there is none.
    ::mlir::Value getAddend();
    static ::llvm::SmallVector<::mlir::Value> operandsFor(::llvm::ArrayRef<Summand> summands, ::mlir::Value addend);
  }];
  let hasCustomAssemblyFormat = 1;
  let hasFolder = 1;
}

def Rlwe_MultiplyOp : Rlwe_StepOp<"multiply", [Pure, Commutative, SameTypeOperands]> {
  let summary = "The product, slot by slot. Until `rlwe-relinearize` has run, its type may have two parts.";
  let arguments = (ins Rlwe_Ciphertext:$lhs, Rlwe_Ciphertext:$rhs);
  let results = (outs Rlwe_Ciphertext:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `` custom<Types>(type($lhs), type($result))";
}

def Rlwe_RotateOp : Rlwe_StepOp<"rotate"> {
  let summary = "Brings slot s + `amount` to slot s. With levels, it leaves the modulus extended.";
  let description = [{
    The slots are two rows of `degree / 2`. The top bit of the amount swaps the rows, and the rest rotates both.
  }];
  let arguments = (ins AnyTypeOf<[Rlwe_Ciphertext, Rlwe_Digits]>:$input, I32Attr:$amount);
  let results = (outs Rlwe_Ciphertext:$result);
  let assemblyFormat = "$input `by` $amount attr-dict `` custom<Types>(type($input), type($result))";
  let hasFolder = 1;
  let hasCanonicalizeMethod = 1;
}

def Rlwe_DecomposeOp : Rlwe_UnaryOp<"decompose", "The digits for key switching, which is most of a rotation's work"> {
  let results = (outs Rlwe_Digits:$result);
}

def Rlwe_RelinearizeOp : Rlwe_UnaryOp<"relinearize", "Three parts as two. With levels, it leaves the modulus extended.">;

def Rlwe_ExtendOp : Rlwe_UnaryOp<"extend", "Multiplies the ciphertext and its modulus by the special prime">;

def Rlwe_ModSwitchOp : Rlwe_UnaryOp<"mod_switch", "Divides by the special prime if it has that, or by its last limb"> {
  let hasFolder = 1;
}

def Rlwe_AnswerOp : Rlwe_StepOp<"answer", []> {
  let summary = "Returns a ciphertext, flooded with noise up to 2^`flood`. The pattern names the values that it sets.";
  let arguments = (ins Rlwe_Ciphertext:$input, I32Attr:$pattern, I32Attr:$base, OptionalAttr<I32Attr>:$flood);
  let assemblyFormat = [{
    $input `pattern` $pattern `base` $base (`flood` $flood^)? attr-dict `` custom<Type>(type($input))
  }];
}
