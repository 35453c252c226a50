// The quat dialect's primitives. Only the few passes that expand or claim them include their header.

include "quat/quat.td"

def Quat_PrimitiveOp : Quat_Op<"primitive", [NoRegionArguments, RecursiveMemoryEffects,
                                             SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "A named piece of work, which a back end may claim";
  let description = [{
    The body is its meaning, and its expansion for every back end that does not claim it. The operands are a library
    function's arguments and then its result buffers. Its `const` parameters are folded into the body.
  }];
  let arguments = (ins SymbolNameAttr:$kind, Variadic<AnyTypeOf<[Quat_Int, Quat_Buffer]>>:$inputs);
  let results = (outs Variadic<Quat_Int>:$outputs);
  let regions = (region SizedRegion<1>:$expansion);
  let assemblyFormat = "$kind `(` $inputs `)` attr-dict `:` functional-type($inputs, $outputs) $expansion";
  let extraClassDeclaration = [{
    /// Replaces the primitive by its body.
    void expand();
  }];
  let hasVerifier = 1;
}

def Quat_YieldOp : Quat_Op<"yield", [Pure, Terminator, HasParent<"PrimitiveOp">]> {
  let summary = "Gives a primitive's results";
  let arguments = (ins Variadic<Quat_Int>:$values);
  let builders = [OpBuilder<(ins), [{ build($_builder, $_state, ::mlir::ValueRange()); }]>];
  let assemblyFormat = "$values attr-dict";
}
