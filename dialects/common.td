// What the dialects share.
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinTypeInterfaces.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def SizedInteger : Type<CPred<"$_self.isSignedInteger() || $_self.isUnsignedInteger()">, "signed or unsigned integer",
                        "::mlir::IntegerType">;
def ClearNumber : Type<Or<[CPred<"::llvm::isa<::quatrain::quat::IntType>($_self)">, SizedInteger.predicate]>, "number">;

def BigIntegerAttr : Attr<CPred<"::llvm::isa<::mlir::IntegerAttr>($_self)">, "integer of any size"> {
  let storageType = "::mlir::IntegerAttr";
  let returnType = "::mlir::IntegerAttr";
  let convertFromStorage = "$_self";
}

class NamedType<Dialect dialect, string name, string keyword, string text, list<Trait> traits = []>
    : TypeDef<dialect, name, traits> {
  let mnemonic = keyword;
  let summary = text;
}
