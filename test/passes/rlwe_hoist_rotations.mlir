// RUN: quatrain-opt %s --rlwe-hoist-rotations | FileCheck %s

rlwe.schedule degree 8192 plain [65537] {
  rlwe.layer stage 0 {
    // CHECK: %[[X:.*]] = rlwe.input
    // CHECK-NEXT: %[[DIGITS:.*]] = rlwe.decompose %[[X]]
    // CHECK-NEXT: rlwe.rotate %[[DIGITS]] by 1
    // CHECK-NEXT: rlwe.rotate %[[DIGITS]] by 2
    %x = rlwe.input pattern 0 base 0
    %a = rlwe.rotate %x by 1
    %b = rlwe.rotate %x by 2
    // A giant step rotates another ciphertext, and needs its own digits.
    // CHECK-NEXT: %[[SUM:.*]] = rlwe.combine
    // CHECK-NEXT: %[[OWN:.*]] = rlwe.decompose %[[SUM]]
    // CHECK-NEXT: rlwe.rotate %[[OWN]] by 4
    %sum = rlwe.combine(%a + %b)
    %giant = rlwe.rotate %sum by 4
    rlwe.answer %giant pattern 0 base 1
  }
}
