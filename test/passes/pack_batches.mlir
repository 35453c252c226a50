// RUN: quatrain-opt %s --poly-encrypt-inputs --poly-lower --quat-remove-dead --quat-narrow-widths --pack-batches | FileCheck %s
// RUN: quatrain-opt %s --lower-bfv | quatrain-opt | FileCheck %s --check-prefix=WHOLE

// With one element in each quarter of the slots, a dot product of four is two diagonals and a fold.
// CHECK: rlwe.schedule degree 8192 plain [786433] payload
// CHECK-NEXT: %[[V:.*]] = rlwe.encode
// CHECK-NEXT: %[[W:.*]] = rlwe.encode
// CHECK-NEXT: rlwe.layer stage 0
// CHECK-NEXT: %[[X:.*]] = rlwe.input
// CHECK-NEXT: %[[BABY:.*]] = rlwe.rotate %[[X]] by 2048
// CHECK-NEXT: %[[PAIRS:.*]] = rlwe.combine(%[[V]] * %[[X]] + %[[W]] * %[[BABY]])
// CHECK-NEXT: %[[FOLD:.*]] = rlwe.rotate %[[PAIRS]] by 4096
// CHECK-NEXT: rlwe.combine(%[[PAIRS]] + %[[FOLD]])
// CHECK-NEXT: rlwe.answer

// WHOLE: rlwe.schedule {{.*}} limbs [{{.*}}] special
// WHOLE-COUNT-2: rlwe.rotate {{.*}} : !rlwe.digits
// WHOLE: rlwe.answer {{.*}} flood
module attributes {quat.parties = ["client", "server"]} {
  func.func @main() {
    %x = quat.input 0 from 0 in [0, 255] : memref<4x!quat.int>
    %w = quat.input 1 from 1 in [0, 255] : memref<4x!quat.int>
    %zero = quat.constant 0
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %count = arith.constant 4 : index
    %total = scf.for %k = %c0 to %count step %c1 iter_args(%carried = %zero) -> (!quat.int) {
      %i = quat.cast %k : index to !quat.int
      %sum = quat.narrow %carried in [0, 195075]
      %a = quat.load %x[%i] : memref<4x!quat.int>
      %b = quat.load %w[%i] : memref<4x!quat.int>
      %product = quat.mul %a, %b
      %next = quat.add %sum, %product
      scf.yield %next : !quat.int
    }
    %out = memref.alloc() : memref<!quat.int>
    quat.store %total, %out[] : memref<!quat.int>
    quat.output 0 to 0, %out : memref<!quat.int>
    return
  }
}
