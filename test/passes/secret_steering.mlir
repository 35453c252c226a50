// RUN: quatrain-opt %s --verify-diagnostics --boolean-form-kernels

// A secret index that no pass has turned into a scan would show in the memory accesses.
module attributes {quat.parties = ["alice", "bob"]} {
  func.func @main() {
    %at = boolean.receive from 0 : ui1
    %m = memref.alloc() : memref<2xui1>
    // expected-error @+1 {{cannot be lowered with an operand of stage joint}}
    quat.store %at, %m[%at] : memref<2xui1>, ui1
    return
  }
}
