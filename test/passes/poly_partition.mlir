// RUN: quatrain-opt %s --poly-partition=eager | FileCheck %s
// RUN: quatrain-opt %s --poly-partition | FileCheck %s --check-prefix=SMALL

// One product saves more than its conversion, and less than a layer costs.
// SMALL-NOT: poly.
module attributes {quat.parties = ["client", "server"]} {
  func.func @main() {
    %a = quat.input 0 from 0 in [0, 4095] : memref<!quat.int>
    %b = quat.input 1 from 1 in [0, 4095] : memref<!quat.int>
    %x = quat.load %a[] : memref<!quat.int>
    %w = quat.load %b[] : memref<!quat.int>
    // CHECK: poly.hold client
    // CHECK: poly.mul
    // CHECK: poly.to_wires %{{.*}} to 16769025
    // CHECK: quat.less
    %product = quat.mul %x, %w
    %limit = quat.constant 1000
    %small = quat.less %product, %limit
    quat.check %small
    return
  }
}
