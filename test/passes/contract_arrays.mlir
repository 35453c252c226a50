// RUN: quatrain-opt %s --quat-contract-arrays | FileCheck %s

!numbers = memref<100x!quat.int>

// Fibonacci's numbers: two are live at a time.
// CHECK-LABEL: @fibonacci
// CHECK-SAME:  (%[[A:.*]]: !quat.int, %[[B:.*]]: !quat.int)
// CHECK-NOT:   memref.alloc
// CHECK:       %[[LAST:.*]]:2 = scf.for {{.*}} iter_args(%[[NEWER:.*]] = %[[B]], %[[OLDER:.*]] = %[[A]])
// CHECK:         %[[SUM:.*]] = quat.xor %[[OLDER]], %[[NEWER]]
// CHECK-NEXT:    scf.yield %[[SUM]], %[[NEWER]]
// CHECK:       return %[[LAST]]#1
func.func private @fibonacci(%a: !quat.int, %b: !quat.int) -> !quat.int {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = arith.constant 98 : index
  %0 = quat.constant 0
  %1 = quat.constant 1
  %2 = quat.constant 2
  %98 = quat.constant 98
  %v = memref.alloc() : !numbers
  quat.store %a, %v[%0] : !numbers
  quat.store %b, %v[%1] : !numbers
  scf.for %k = %c0 to %count step %c1 {
    %i = quat.cast %k : index to !quat.int
    %j = quat.add %i, %1
    %at = quat.add %i, %2
    %x = quat.load %v[%i] : !numbers
    %y = quat.load %v[%j] : !numbers
    %sum = quat.xor %x, %y
    quat.store %sum, %v[%at] : !numbers
  }
  %r = quat.load %v[%98] : !numbers
  return %r : !quat.int
}

// An element from the middle is read at the end, so the array stays.
// CHECK-LABEL: @middle
// CHECK:       memref.alloc
// CHECK:       quat.load
func.func private @middle() -> !quat.int {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = arith.constant 100 : index
  %50 = quat.constant 50
  %v = memref.alloc() : !numbers
  scf.for %k = %c0 to %count step %c1 {
    %i = quat.cast %k : index to !quat.int
    quat.store %i, %v[%i] : !numbers
  }
  %r = quat.load %v[%50] : !numbers
  return %r : !quat.int
}
