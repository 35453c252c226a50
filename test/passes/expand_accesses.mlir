// RUN: quatrain-opt %s --quat-expand-accesses | FileCheck %s

module attributes {quat.parties = ["alice", "bob"]} {
  func.func @main() {
    %grid = quat.input 0 from 0 in [0, 9] : memref<100x5x!quat.int>
    %bs = quat.input 1 from 1 in [0, 3] : memref<!quat.int>
    %row = quat.constant 7
    // Bob's index is decoded once, where it is defined.
    // CHECK: %[[DECODED:.*]] = memref.alloc() : memref<4x!quat.int>
    // CHECK-NOT: memref.alloc
    %column = quat.load %bs[] : memref<!quat.int>

    // Only the four elements that it can name are scanned.
    // CHECK: %[[FOUR:.*]] = arith.constant 4 : index
    // CHECK: scf.for %{{.*}} to %[[FOUR]]
    // CHECK: quat.load %[[DECODED]]
    // CHECK: quat.select
    %element = quat.load %grid[%row, %column] : memref<100x5x!quat.int>

    // An index into a table is its owner's own business.
    // CHECK: %[[TABLE:.*]] = quat.table
    // CHECK-NEXT: quat.load %[[TABLE]]
    %table = quat.table dense<[0, 1, 1, 0]> : tensor<4xsi2> -> memref<4x!quat.int>
    %entry = quat.load %table[%column] : memref<4x!quat.int>

    // CHECK: %[[NEW:.*]] = quat.select
    // CHECK-NEXT: quat.store %[[NEW]], %{{.*}}[] : memref
    %cell = quat.input 2 from 0 in [0, 9] : memref<!quat.int>
    quat.store %element, %cell[] if %entry : memref<!quat.int>
    return
  }
}
