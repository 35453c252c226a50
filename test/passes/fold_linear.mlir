// RUN: quatrain-opt %s --constraint-fold-linear | FileCheck %s

module attributes {quat.modulus = "257"} {
  constraint.system outputs [v3] inputs [v1] {
    v1 = hint input [0, 0, 0]
    // The recipe stays whole.
    // CHECK:      v2 = hint product (0) (0) (1 + v1)
    // CHECK-NEXT: v3 = hint product (v2) (v2) (0)
    // CHECK-NEXT: assert_zero (1 + v1) * (1 + v1) - (v3)
    v2 = hint product (0) (0) (1 + v1)
    v3 = hint product (v2) (v2) (0)
    assert_zero (0) * (0) - (1 + v1 - v2)
    assert_zero (v2) * (v2) - (v3)
    // A factor that turns out constant makes another row linear. One of only public variables stays.
    // CHECK-NEXT: v4 = hint input
    // CHECK-NEXT: assert_zero (0) * (0) - (-3 v1 + v3)
    v4 = hint input [1, 0, 0]
    assert_zero (2) * (v4) - (6)
    assert_zero (v1) * (v4) - (v3)
    // So does one whose private variable a row of another kind reads.
    // CHECK-NEXT: v5 = hint input
    // CHECK-NEXT: assert_zero (0) * (0) - (v1 - v5)
    // CHECK-NEXT: range 4 bits (v5)
    v5 = hint input [2, 0, 0]
    assert_zero (0) * (0) - (v1 - v5)
    range 4 bits (v5)
  }
}
