// RUN: quatrain-opt %s --poly-factor-products | FileCheck %s

// Eight filters at ten places take eighteen vectors, and no product.
// CHECK-LABEL: @convolution
// CHECK: %[[ROWS:.*]] = memref.alloc() : memref<8x!poly.vector>
// CHECK: %[[WEIGHT:.*]] = quat.load %arg0
// CHECK-NEXT: poly.element %[[WEIGHT]]
// CHECK: poly.vector weights
// CHECK: %[[COLUMNS:.*]] = memref.alloc() : memref<10x!poly.vector>
// CHECK: %[[INPUT:.*]] = quat.load %arg1
// CHECK-NEXT: poly.element %[[INPUT]]
// CHECK-NOT: poly.mul
// CHECK: %[[ROW:.*]] = quat.load %[[ROWS]]
// CHECK: %[[COLUMN:.*]] = quat.load %[[COLUMNS]]
// CHECK-NEXT: %[[DOT:.*]] = poly.dot %[[ROW]], %[[COLUMN]]
// CHECK-NEXT: poly.demand %[[DOT]]
func.func @convolution(%w: memref<8x3x!poly.term>, %x: memref<12x!poly.term>, %any: ui4) {
  %pixel = poly.shared
  quat.store %pixel, %x[%any] : memref<12x!poly.term>, ui4
  %nought = quat.constant 0 : ui1
  %zero = poly.lift %nought : ui1
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %c10 = arith.constant 10 : index
  scf.for %filter = %c0 to %c8 step %c1 {
    %m = quat.cast %filter : index to ui3
    scf.for %place = %c0 to %c10 step %c1 {
      %p = quat.cast %place : index to ui4
      %sum = scf.for %tap = %c0 to %c3 step %c1 iter_args(%total = %zero) -> (!poly.term) {
        %k = quat.cast %tap : index to ui2
        %at = quat.add %p, %k : ui4, ui2, ui4
        %weight = quat.load %w[%m, %k] : memref<8x3x!poly.term>, ui3, ui2
        %input = quat.load %x[%at] : memref<12x!poly.term>, ui4
        %product = poly.mul %weight, %input
        %next = poly.add %total, %product
        scf.yield %next : !poly.term
      } {quat.product}
      poly.demand %sum
    }
  }
  return
}

// Each result changes the inputs of the next.
// CHECK-LABEL: @in_place
// CHECK-NOT: poly.vector
// CHECK: poly.mul
func.func @in_place(%w: memref<8x3x!poly.term>, %x: memref<12x!poly.term>, %any: ui4) {
  %pixel = poly.shared
  quat.store %pixel, %x[%any] : memref<12x!poly.term>, ui4
  %nought = quat.constant 0 : ui1
  %zero = poly.lift %nought : ui1
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %c10 = arith.constant 10 : index
  scf.for %filter = %c0 to %c8 step %c1 {
    %m = quat.cast %filter : index to ui3
    scf.for %place = %c0 to %c10 step %c1 {
      %p = quat.cast %place : index to ui4
      %sum = scf.for %tap = %c0 to %c3 step %c1 iter_args(%total = %zero) -> (!poly.term) {
        %k = quat.cast %tap : index to ui2
        %at = quat.add %p, %k : ui4, ui2, ui4
        %weight = quat.load %w[%m, %k] : memref<8x3x!poly.term>, ui3, ui2
        %input = quat.load %x[%at] : memref<12x!poly.term>, ui4
        %product = poly.mul %weight, %input
        %next = poly.add %total, %product
        scf.yield %next : !poly.term
      } {quat.product}
      quat.store %sum, %x[%p] : memref<12x!poly.term>, ui4
    }
  }
  return
}
