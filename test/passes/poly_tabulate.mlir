// RUN: quatrain-opt %s --split-input-file --verify-diagnostics --poly-encrypt-inputs --poly-tabulate --quat-remove-dead | FileCheck %s

// x * 1000 takes too many values for a table of its own, so one table covers all that follows from x.
// CHECK: %[[TABLE:.*]] = memref.alloc() : memref<16x!quat.int>
// CHECK: scf.for
// CHECK:   quat.mul
// CHECK:   quat.div
// CHECK:   quat.store %{{.*}}, %[[TABLE]]
// CHECK: quat.share
// CHECK-NOT: quat.div
// CHECK: quat.load %[[TABLE]]
module attributes {quat.parties = ["client", "server"]} {
  func.func @main() {
    %in = quat.input 0 from 0 in [0, 15] : memref<!quat.int>
    %x = quat.load %in[] : memref<!quat.int>
    %thousand = quat.constant 1000
    %seven = quat.constant 7
    %scaled = quat.mul %x, %thousand
    %quotient = quat.div %scaled, %seven
    %out = memref.alloc() : memref<!quat.int>
    quat.store %quotient, %out[] : memref<!quat.int>
    quat.output 0 to 0, %out : memref<!quat.int>
    return
  }
}

// -----

module attributes {quat.parties = ["client", "server"]} {
  func.func @main() {
    %in = quat.input 0 from 0 in [0, 512] : memref<!quat.int>
    %x = quat.load %in[] : memref<!quat.int>
    %seven = quat.constant 7
    // expected-error @+1 {{at most 512 values, not 513}}
    %small = quat.less %x, %seven
    quat.check %small
    return
  }
}
