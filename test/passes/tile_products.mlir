// RUN: quatrain-opt %s --split-input-file --verify-diagnostics --constraint-tile-products | FileCheck %s

// Two products with a factor in common are one block, and the sum between them is substituted away.
// CHECK:      v5 = hint product
// CHECK-NEXT: assert_zero (0) * (0) - (v5 - v6 - v7)
// CHECK-NEXT: v6..v7 = block [1] (v1) (v2) (v3)
// CHECK-NEXT: } {tiled}
module attributes {quat.modulus = "257", quat.option.encoding = "quadratic"} {
  constraint.system outputs [v5] inputs [v1, v2, v3] {
    v1..v3 = hint input [0, 0, 3]
    v4 = hint product (v1) (v2) (0)
    assert_zero (v1) * (v2) - (v4)
    v5 = hint product (v1) (v3) (v4)
    assert_zero (v1) * (v3) - (v5 - v4)
  }
}

// -----
// CHECK:     assert_zero (v1) * (v1) - (v1)
// CHECK-NOT: tiled
module attributes {quat.modulus = "257", quat.option.encoding = "linear"} {
  constraint.system {
    v1 = hint input [0, 0, 1]
    assert_zero (v1) * (v1) - (v1)
  }
}

// -----
module attributes {quat.modulus = "257", quat.option.encoding = "quadratic", quat.limit.constraints = 1} {
  // expected-error @+1 {{the proof vector has 2 entries}}
  constraint.system {
    v1 = hint input [0, 0, 1]
    assert_zero (v1) * (v1) - (v1)
  }
}

// -----
// expected-error @+1 {{a row that must be lowered first}}
module attributes {quat.modulus = "257"} {
  constraint.system {
    v1 = hint input [0, 0, 1]
    range 1 bits (v1)
  }
}
