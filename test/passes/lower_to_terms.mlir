// RUN: quatrain-opt %s --constraint-lower-to-terms | FileCheck %s

module attributes {quat.parties = ["prover"]} {
  func.func @main() {
    // CHECK: constraint.input 0 in [0, 1]
    %in = quat.input 0 from 0 in [0, 1] : memref<!quat.int>
    // CHECK: %[[X:.*]] = quat.load %{{.*}} : memref<!constraint.term>
    %x = quat.load %in[] : memref<!quat.int>
    %table = quat.table dense<[5, 6]> : tensor<2xsi4> -> memref<2x!quat.int>
    // CHECK: scf.for
    // CHECK:   constraint.offer
    // CHECK: %[[ENTRY:.*]] = constraint.choose %[[X]] of 2
    %entry = quat.load %table[%x] : memref<2x!quat.int>

    // Static work stays clear.
    // CHECK: %[[FOUR:.*]] = quat.mul
    // CHECK: %[[LIFTED:.*]] = constraint.lift %[[FOUR]]
    // CHECK: %[[ABOVE:.*]] = constraint.less %[[LIFTED]], %[[ENTRY]]
    // CHECK: constraint.require %[[ABOVE]]
    %two = quat.constant 2
    %four = quat.mul %two, %two
    %above = quat.less %four, %entry
    quat.check %above

    // CHECK-NOT: constraint.output 0
    // CHECK: constraint.output 1
    quat.output 0 to 0, %in : memref<!quat.int>
    quat.output 1 to -1, %in : memref<!quat.int>
    return
  }
}
