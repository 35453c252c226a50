// RUN: quatrain-opt %s --split-input-file | quatrain-opt --split-input-file | FileCheck %s
// RUN: quatrain-opt %s --split-input-file --mlir-print-op-generic | quatrain-opt --split-input-file | FileCheck %s

func.func @main() {
  %nine = quat.constant 9 : ui4
  // CHECK: %[[NINE:.*]] = constraint.lift %{{.*}} : ui4
  %bound = constraint.lift %nine : ui4
  // CHECK-NEXT: %[[X:.*]] = constraint.input public 0 in [-3, 12]
  %x = constraint.input public 0 in [-3, 12]
  // CHECK-NEXT: %[[LESS:.*]] = constraint.less %[[X]], %[[NINE]]
  // CHECK-NEXT: constraint.require %[[LESS]]
  %less = constraint.less %x, %bound
  constraint.require %less
  // CHECK-NEXT: %[[LOW:.*]] = constraint.wrap %[[X]] to si3
  // CHECK-NEXT: constraint.narrow %[[LOW]] in [0, 2] if %[[LESS]]
  // CHECK-NEXT: constraint.is_at %[[LOW]], %[[NINE]] of 12
  %low = constraint.wrap %x to si3
  %narrow = constraint.narrow %low in [0, 2] if %less
  %here = constraint.is_at %low, %bound of 12
  // CHECK-NEXT: constraint.offer %[[X]]
  // CHECK-NEXT: %[[CHOSEN:.*]] = constraint.choose %[[LESS]] of 1
  // CHECK-NEXT: constraint.output 0, %[[CHOSEN]]
  constraint.offer %x
  %chosen = constraint.choose %less of 1
  constraint.output 0, %chosen
  return
}

// -----
// CHECK:      constraint.system outputs [v5] inputs [v1] {
// CHECK-NEXT:   v1 = hint input [0, 0, 0]
// CHECK-NEXT:   v2..v3 = range 2 bits (v1)
// CHECK-NEXT:   range 8 bits (v1) (-3 - v1 + 2 v2)
// CHECK-NEXT:   site 1
// CHECK-NEXT:   m0 = memory (7) (1 + v1) (0) (-12345678901234567890123 v1)
// CHECK-NEXT:   v4 = lookup m0 at (v2) (v3)
// CHECK-NEXT:   v5 = hint product (v4) (v4) (0)
// CHECK-NEXT:   assert_zero (v4) * (v4) - (v5)
// CHECK-NEXT:   v6..v7 = block [1] (v1) (v2) (v3)
// CHECK-NEXT: }
module attributes {quat.modulus = "170141183460469231731687303715884105727"} {
  constraint.system outputs [v5] inputs [v1] {
    v1 = hint input [0, 0, 0]
    v2..v3 = range 2 bits (v1)
    range 8 bits (v1) (2 v2 - v1 - 3)
    site 1
    m0 = memory (7) (v1 + 1) (0) (-12345678901234567890123 v1)
    v4 = lookup m0 at (v2) (v3)
    v5 = hint product (v4) (v4) (0)
    assert_zero (v4) * (v4) - (v5)
    v6..v7 = block [1] (v1) (v2) (v3)
  } {sites = [loc("a.quat":1:1), loc("a.quat":2:1)]}
}
