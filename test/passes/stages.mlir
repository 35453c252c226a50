// RUN: quatrain-opt %s --quat-annotate | FileCheck %s

module attributes {quat.parties = ["alice", "bob"]} {
  func.func @main() {
    %as = quat.input 0 from 0 in [0, 1] : memref<!quat.int>
    %bs = quat.input 1 from 1 in [0, 1] : memref<!quat.int>
    %ps = quat.input 2 from -1 in [0, 1] : memref<!quat.int>
    %a = quat.load %as[] : memref<!quat.int>
    %b = quat.load %bs[] : memref<!quat.int>
    %p = quat.load %ps[] : memref<!quat.int>
    // CHECK: quat.add {{.*}} public"
    // CHECK: quat.add {{.*}} party 0"
    // CHECK: quat.add {{.*}} joint"
    %common = quat.add %p, %p
    %local = quat.add %common, %a
    %joint = quat.add %local, %b

    // A condition reaches what is stored under it, and an index what is read at it.
    // CHECK: memref.alloc() {{.*}} joint"
    %written = memref.alloc() : memref<!quat.int>
    %if = quat.cast %b : !quat.int to i1
    scf.if %if {
      quat.store %a, %written[] : memref<!quat.int>
    }
    // CHECK: quat.table {{.*}} static"
    // CHECK: quat.load {{.*}} party 1"
    %table = quat.table dense<[5, 6]> : tensor<2xsi4> -> memref<2x!quat.int>
    %entry = quat.load %table[%b] : memref<2x!quat.int>
    return
  }
}
