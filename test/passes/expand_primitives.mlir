// RUN: quatrain-opt %s --quat-expand-primitives=claimed=sort | FileCheck %s

func.func @main(%a: memref<2x!quat.int>, %out: memref<2x!quat.int>, %x: !quat.int) -> !quat.int {
  // CHECK: quat.primitive @sort(%{{.*}}, %{{.*}}) : (memref<2x!quat.int>, memref<2x!quat.int>) -> () {
  // CHECK-NEXT: quat.load
  quat.primitive @sort(%a, %out) : (memref<2x!quat.int>, memref<2x!quat.int>) -> () {
    %first = quat.load %a[%x] : memref<2x!quat.int>
  }
  // CHECK-NOT: quat.primitive
  // CHECK: %[[SQUARE:.*]] = quat.mul
  // CHECK-NEXT: return %[[SQUARE]]
  %r = quat.primitive @power(%x) : (!quat.int) -> !quat.int {
    %square = quat.mul %x, %x
    quat.yield %square
  }
  return %r : !quat.int
}
