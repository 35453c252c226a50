// RUN: quatrain-opt %s --quat-claim-sorts | FileCheck %s

!rows = memref<5x!quat.int>
!wide = memref<5x2x!quat.int>
func.func @main() {
  // CHECK: %[[KEYS:.*]] = quat.input 0
  // CHECK: %[[A:.*]] = quat.input 1
  // CHECK: %[[SORTED:.*]] = memref.alloc
  %keys = quat.input 0 from -1 in [0, 9] : !rows
  %a = quat.input 1 from -1 in [0, 9] : !wide
  %sorted = memref.alloc() : !wide

  // Three levels. The second run's head is taken only if its key is less.
  // CHECK-NOT: quat.primitive
  // CHECK: %[[ORDER:.*]] = memref.alloc
  // CHECK: %[[KEY:.*]] = quat.load %[[KEYS]]
  // CHECK: quat.store %[[KEY]], %[[MOVED:[0-9a-z_]*]]
  // CHECK: arith.constant 3 : index
  // CHECK: %[[FIRST:.*]] = quat.load %[[MOVED]]
  // CHECK: %[[SECOND:.*]] = quat.load %[[MOVED]]
  // CHECK: quat.less %[[SECOND]], %[[FIRST]]
  // CHECK: quat.store %{{.*}}, %[[ORDER]]
  // CHECK: quat.load %[[ORDER]]
  // CHECK: %[[X:.*]] = quat.load %[[A]]
  // CHECK: quat.store %[[X]], %[[SORTED]]
  quat.primitive @sort_by_key(%keys, %a, %sorted) {moved = 1} : (!rows, !wide, !wide) -> () {}

  // With no keys, nothing is compared.
  // CHECK-NOT: quat.less
  // CHECK: quat.load %[[A]]
  %same = memref.alloc() : !wide
  quat.primitive @sort_by_key(%a, %same) {moved = 1} : (!wide, !wide) -> () {}

  // Its keys may be of any type.
  // CHECK: quat.primitive @sort_rows
  %other = memref.alloc() : !rows
  quat.primitive @sort_rows(%keys, %other) {moved = 1} : (!rows, !rows) -> () {}
  return
}
