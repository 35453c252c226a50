// RUN: quatrain-opt %s --quat-hoist-invariants | FileCheck %s

module attributes {quat.parties = ["alice", "bob"]} {
  func.func private @f(%read: memref<!quat.int>, %written: memref<!quat.int>, %trips: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    // CHECK:      quat.load %arg0
    // CHECK-NEXT: quat.mul
    // CHECK-NEXT: scf.for
    // CHECK-NEXT:   quat.check
    // CHECK-NEXT:   quat.load %arg1
    scf.for %k = %c0 to %trips step %c1 {
      %x = quat.load %read[] : memref<!quat.int>
      %square = quat.mul %x, %x
      quat.check %square
      %old = quat.load %written[] : memref<!quat.int>
      %new = quat.add %old, %square
      quat.store %new, %written[] : memref<!quat.int>
    }
    return
  }
}
