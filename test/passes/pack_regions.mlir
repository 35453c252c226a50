// RUN: quatrain-opt %s --pack-regions | FileCheck %s
// RUN: quatrain-opt %s --lower-gazelle | quatrain-opt | FileCheck %s --check-prefix=WHOLE

// The dot product is a layer, whose sums are left to the parties' shares. The comparison is garbled.
// CHECK: poly.demand
// CHECK: rlwe.layer
// CHECK-NEXT: rlwe.input
// CHECK-NEXT: rlwe.combine
// CHECK-NEXT: rlwe.answer
// CHECK: module @circuit
// CHECK-NOT: quat.mul
// CHECK-COUNT-2: boolean.receive share
// CHECK: quat.less

// WHOLE: rlwe.answer {{.*}} flood
// WHOLE: module @circuit
// WHOLE: boolean.apply
module attributes {quat.parties = ["client", "server"]} {
  func.func @main() {
    %x = quat.input 0 from 0 in [0, 255] : memref<2048x!quat.int>
    %w = quat.input 1 from 1 in [0, 255] : memref<2048x!quat.int>
    %zero = quat.constant 0
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %count = arith.constant 2048 : index
    %total = scf.for %k = %c0 to %count step %c1 iter_args(%carried = %zero) -> (!quat.int) {
      %i = quat.cast %k : index to !quat.int
      %sum = quat.narrow %carried in [0, 133106175]
      %a = quat.load %x[%i] : memref<2048x!quat.int>
      %b = quat.load %w[%i] : memref<2048x!quat.int>
      %product = quat.mul %a, %b
      %next = quat.add %sum, %product
      scf.yield %next : !quat.int
    }
    %out = memref.alloc() : memref<!quat.int>
    %limit = quat.constant 1000
    %small = quat.less %total, %limit
    quat.store %small, %out[] : memref<!quat.int>
    quat.output 0 to 0, %out : memref<!quat.int>
    return
  }
}
