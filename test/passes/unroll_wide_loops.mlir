// RUN: quatrain-opt %s --quat-unroll-loops=enough-results=2 | FileCheck %s

module attributes {quat.parties = ["alice", "bob"]} {
  func.func @main() {
    %out = memref.alloc() : memref<3x2x!quat.int>
    %scaled = memref.alloc() : memref<3x2x!quat.int>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    // A row is wide enough, and every row has the same gates.
    // CHECK: scf.for
    // CHECK-NOT: scf.for
    // CHECK-COUNT-2: quat.xor
    // CHECK-NEXT: quat.store
    // CHECK-NEXT: }
    scf.for %row = %c0 to %c3 step %c1 {
      %i = quat.cast %row : index to !quat.int
      scf.for %column = %c0 to %c2 step %c1 {
        %j = quat.cast %column : index to !quat.int
        %client = boolean.receive share from 0 : ui8
        %server = boolean.receive share from 1 : ui8
        %a = quat.cast %client : ui8 to !quat.int
        %b = quat.cast %server : ui8 to !quat.int
        %x = quat.xor %a, %b
        quat.store %x, %out[%i, %j] : memref<3x2x!quat.int>
      }
    }
    // A product by the counter takes fewer gates once that is a constant.
    // CHECK-NOT: scf.for
    // CHECK-COUNT-6: quat.mul
    scf.for %row = %c0 to %c3 step %c1 {
      %i = quat.cast %row : index to !quat.int
      scf.for %column = %c0 to %c2 step %c1 {
        %j = quat.cast %column : index to !quat.int
        %client = boolean.receive share from 0 : ui8
        %server = boolean.receive share from 1 : ui8
        %a = quat.cast %client : ui8 to !quat.int
        %b = quat.cast %server : ui8 to !quat.int
        %sum = quat.add %a, %b
        %x = quat.mul %sum, %i
        quat.store %x, %scaled[%i, %j] : memref<3x2x!quat.int>
      }
    }
    return
  }
}
