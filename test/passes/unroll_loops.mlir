// RUN: quatrain-opt %s --quat-unroll-loops | FileCheck %s

module attributes {quat.parties = ["alice", "bob"]} {
  func.func @main() {
    %as = quat.input 0 from 0 in [0, 255] : memref<!quat.int>
    %bs = quat.input 1 from 1 in [0, 255] : memref<!quat.int>
    %a = quat.load %as[] : memref<!quat.int>
    %b = quat.load %bs[] : memref<!quat.int>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %many = arith.constant 1000000 : index
    // CHECK: scf.for
    // CHECK-NOT: scf.for
    // CHECK-COUNT-3: quat.xor
    // CHECK-NEXT: }
    scf.for %i = %c0 to %many step %c1 {
      %joint = scf.for %j = %c0 to %c3 step %c1 iter_args(%x = %a) -> (!quat.int) {
        %next = quat.xor %x, %b
        scf.yield %next : !quat.int
      }
    }
    // One party's own loop gains nothing from it.
    // CHECK-NEXT: scf.for
    %local = scf.for %j = %c0 to %c3 step %c1 iter_args(%x = %a) -> (!quat.int) {
      %next = quat.or %x, %a
      scf.yield %next : !quat.int
    }
    return
  }
}
