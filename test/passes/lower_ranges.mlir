// RUN: quatrain-opt %s --constraint-lower-ranges | FileCheck %s

module attributes {quat.modulus = "257"} {
  // CHECK: constraint.system outputs [v6] {
  constraint.system outputs [v4] {
    // CHECK-NEXT: v1 = hint input
    v1 = hint input [0, 0, 0]
    // CHECK-NEXT: v2..v3 = hint bits [2] (v1)
    // CHECK-NEXT: assert_zero (v2) * (v2) - (v2)
    // CHECK-NEXT: assert_zero (v3) * (v3) - (v3)
    // CHECK-NEXT: assert_zero (0) * (0) - (v1 - v2 - 2 v3)
    v2..v3 = range 2 bits (v1)
    // One bit needs no variable of its own.
    // CHECK-NEXT: assert_zero (v2 + v3) * (v2 + v3) - (v2 + v3)
    range 1 bits (v2 + v3)
    // Bits that nothing reads are numbered in their place, and later variables move up.
    // CHECK-NEXT: v4..v5 = hint bits [2] (1 + v1)
    // CHECK:      assert_zero (0) * (0) - (1 + v1 - v4 - 2 v5)
    range 2 bits (1 + v1)
    // CHECK-NEXT: v6 = hint inverse (v1)
    // CHECK-NEXT: assert_zero (v1) * (v6) - (1)
    v4 = hint inverse (v1)
    assert_zero (v1) * (v4) - (1)
  }
}
