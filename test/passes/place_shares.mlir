// RUN: quatrain-opt %s --boolean-place-shares | FileCheck %s

module attributes {quat.parties = ["alice", "bob"]} {
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    // Each of Bob's elements is read four times, so all are shared first.
    // CHECK: quat.input 0
    // CHECK-NEXT: quat.input 1
    // CHECK-NEXT: %[[SHARED:.*]] = memref.alloc() : memref<4xui8>
    // CHECK: quat.share
    %as = quat.input 0 from 0 in [0, 255] : memref<4xui8>
    %bs = quat.input 1 from 1 in [0, 255] : memref<4xui8>
    scf.for %k = %c0 to %c4 step %c1 {
      %i = quat.cast %k : index to ui2
      %a = quat.load %as[%i] : memref<4xui8>, ui2
      // Alice squares hers alone, and shares the square outside the inner loop.
      // CHECK: %[[SQUARE:.*]] = quat.mul
      // CHECK-NEXT: quat.share %[[SQUARE]]
      // CHECK-NEXT: scf.for
      %square = quat.mul %a, %a : ui8, ui8, ui16
      scf.for %l = %c0 to %c4 step %c1 {
        %j = quat.cast %l : index to ui2
        // CHECK: quat.load %[[SHARED]]
        // CHECK-NEXT: quat.less
        %b = quat.load %bs[%j] : memref<4xui8>, ui2
        %less = quat.less %square, %b : ui16, ui8, ui1
      }
    }
    return
  }
}
