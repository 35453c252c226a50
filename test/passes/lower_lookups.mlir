// RUN: quatrain-opt %s --constraint-lower-lookups | FileCheck %s

module attributes {quat.modulus = "257"} {
  // CHECK: constraint.system outputs [v4, v5, v7] {
  constraint.system outputs [v4, v5, v6] {
    v1..v2 = hint input [0, 0, 2]
    v3 = hint input [1, 0, 0]
    // CHECK:      range 1 bits (v1) (v2)
    range 1 bits (v1) (v2)
    // A gate takes one constraint.
    // CHECK-NEXT: v4 = hint bit_of [136] (v1 + 2 v2)
    // CHECK-NEXT: assert_zero (v1) * (v2) - (v4)
    m0 = memory (0) (0) (0) (1)
    v4 = lookup m0 at (v1) (v2)
    // The choices between constants are free.
    // CHECK-NEXT: v5 = hint product (v2) (1 + 7 v1) (3 - 2 v1)
    // CHECK-NEXT: assert_zero (v2) * (1 + 7 v1) - (-3 + 2 v1 + v5)
    m1 = memory (3) (1) (4) (9)
    v5 = lookup m1 at (v1) (v2)
    // The index 3 reads the last cell.
    // CHECK-NEXT: v6 = hint product (v1) (-7 + v3) (7)
    // CHECK-NEXT: assert_zero (v1) * (-7 + v3) - (-7 + v6)
    // CHECK-NEXT: v7 = hint product (v2) (v5 - v6) (v6)
    // CHECK-NEXT: assert_zero (v2) * (v5 - v6) - (-v6 + v7)
    // CHECK-NEXT: }
    m2 = memory (7) (v3) (v5)
    v6 = lookup m2 at (v1) (v2)
  }
}
