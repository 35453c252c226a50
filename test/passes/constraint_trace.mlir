// RUN: quatrain-opt %s --split-input-file --verify-diagnostics --constraint-trace | FileCheck %s

// CHECK-NOT:  func.func
// CHECK:      constraint.system outputs [v9] {
// CHECK:        v1..v2 = hint input [0, 0, 2]
// CHECK-NEXT:   range 1 bits (v1) (v2)
// CHECK:        v3 = hint product (v1 + 2 v2) (v1 + 2 v2) (0)
// CHECK-NEXT:   assert_zero (v1 + 2 v2) * (v1 + 2 v2) - (v3)
// CHECK:        v4..v7 = range 4 bits (v3)
// CHECK:        m0 = memory (0) (1) (1) (0)
// CHECK-NEXT:   v8 = lookup m0 at (v2) (v5)
// CHECK-NEXT:   v9 = hint product (0) (0) (2 v8)
module attributes {quat.modulus = "257"} {
  func.func @main() {
    %two = quat.constant 2 : ui2
    %mask = constraint.lift %two : ui2
    %x = constraint.input 0 in [0, 3]
    %square = constraint.mul %x, %x
    %mixed = constraint.xor %x, %square
    %bit = constraint.and %mixed, %mask
    constraint.output 0, %bit
    return
  }
}

// -----
// Two reads of the same candidates share a memory.
// CHECK:      m0 = memory (v2) (5)
// CHECK-NEXT: v3 = lookup m0 at (v1)
// CHECK-NOT:  memory
// CHECK:      v4 = lookup m0 at (v2)
module attributes {quat.modulus = "257", quat.option.lookup_rows = true} {
  func.func @main() {
    %five = quat.constant 5 : ui3
    %other = constraint.lift %five : ui3
    %i = constraint.input 0 in [0, 1]
    %j = constraint.input 0 in [0, 1]
    constraint.offer %j
    constraint.offer %other
    %first = constraint.choose %i of 2
    constraint.offer %j
    constraint.offer %other
    %second = constraint.choose %j of 2
    return
  }
}

// -----
module attributes {quat.modulus = "257", quat.limit.constraints = 1000} {
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %many = arith.constant 1000000000000 : index
    %x = constraint.input 0 in [0, 256]
    %power = scf.for %trip = %c0 to %many step %c1 iter_args(%y = %x) -> !constraint.term {
      // expected-error @+1 {{more than the limit of 1000 constraints}}
      %next = constraint.field_mul %y, %x
      scf.yield %next : !constraint.term
    }
    return
  }
}
