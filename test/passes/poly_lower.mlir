// RUN: quatrain-opt %s --poly-encrypt-inputs --poly-spread-accesses --quat-gather-failure --poly-lower --quat-remove-dead | FileCheck %s

module attributes {quat.parties = ["client", "server"]} {
  func.func @main() {
    // CHECK: poly.hold client
    %x = quat.input 0 from 0 in [0, 255] : memref<4x!quat.int>
    %index = quat.input 1 from 1 in [0, 3] : memref<!quat.int>
    %i = quat.load %index[] : memref<!quat.int>
    // The server knows which element it wants, and weighs each by 0 or 1.
    // CHECK: scf.for {{.*}} -> (!poly.term)
    // CHECK:   %[[HERE:.*]] = quat.equal
    // CHECK:   %[[WEIGHT:.*]] = poly.hold %[[HERE]]
    // CHECK:   %[[PART:.*]] = poly.mul %[[WEIGHT]]
    // CHECK:   poly.add %{{.*}}, %[[PART]]
    %picked = quat.load %x[%i] : memref<4x!quat.int>
    %out = memref.alloc() : memref<!quat.int>
    quat.store %picked, %out[] : memref<!quat.int>
    // CHECK: poly.demand
    // CHECK-NOT: quat.output
    quat.output 0 to 0, %out : memref<!quat.int>
    // CHECK-NOT: poly.demand
    %none = memref.alloc() : memref<3x0x!quat.int>
    quat.output 1 to 0, %none : memref<3x0x!quat.int>
    return
  }
}
