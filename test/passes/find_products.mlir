// RUN: quatrain-opt %s --quat-find-products | FileCheck %s

func.func @main(%w: memref<4x!quat.int>, %x: memref<4x!quat.int>) -> (!quat.int, !quat.int) {
  %zero = quat.constant 0
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  // CHECK: %[[DOT:.*]] = quat.primitive @dot(%arg0, %arg1)
  // CHECK-NEXT: %[[SUM:.*]] = scf.for
  // CHECK: quat.yield %[[SUM]]
  %dot = scf.for %k = %c0 to %c4 step %c1 iter_args(%carried = %zero) -> (!quat.int) {
    %i = quat.cast %k : index to !quat.int
    %total = quat.narrow %carried in [0, 1000]
    %a = quat.load %w[%i] : memref<4x!quat.int>
    %b = quat.load %x[%i] : memref<4x!quat.int>
    %product = quat.mul %a, %b
    %next = quat.add %total, %product
    scf.yield %next : !quat.int
  }
  // Horner's rule multiplies the total itself.
  // CHECK-NOT: quat.primitive
  // CHECK: return %[[DOT]]
  %horner = scf.for %k = %c0 to %c4 step %c1 iter_args(%carried = %zero) -> (!quat.int) {
    %i = quat.cast %k : index to !quat.int
    %a = quat.load %w[%i] : memref<4x!quat.int>
    %product = quat.mul %carried, %dot
    %next = quat.add %product, %a
    scf.yield %next : !quat.int
  }
  return %dot, %horner : !quat.int, !quat.int
}
