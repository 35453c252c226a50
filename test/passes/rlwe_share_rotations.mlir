// RUN: quatrain-opt %s --rlwe-share-rotations | FileCheck %s

// CHECK-LABEL: degree 8192
rlwe.schedule degree 8192 plain [65537] {
  rlwe.layer stage 0 {
    // CHECK: %[[X:.*]] = rlwe.input
    // CHECK-NEXT: %[[A:.*]] = rlwe.rotate %[[X]] by 4
    // CHECK-NEXT: %[[B:.*]] = rlwe.rotate %[[X]] by 8
    // CHECK-NEXT: %[[SUM:.*]] = rlwe.combine(%[[A]] + %[[B]])
    // CHECK-NEXT: rlwe.multiply %[[SUM]], %[[SUM]]
    %x = rlwe.input pattern 0 base 0
    %a = rlwe.rotate %x by 4
    %b = rlwe.rotate %x by 8
    %unused = rlwe.rotate %x by 9
    %again = rlwe.rotate %x by 4
    %left = rlwe.combine(%a + %b)
    %right = rlwe.combine(%b + %again)
    %square = rlwe.multiply %left, %right
    rlwe.answer %square pattern 0 base 0
  }
}

// In a large ring, three rotations take one key.
// CHECK-LABEL: degree 16384
rlwe.schedule degree 16384 plain [65537] {
  rlwe.layer stage 0 {
    // CHECK: %[[X:.*]] = rlwe.input
    // CHECK-NEXT: %[[A:.*]] = rlwe.rotate %[[X]] by 4
    // CHECK-NEXT: %[[B:.*]] = rlwe.rotate %[[A]] by 4
    // CHECK-NEXT: %[[C:.*]] = rlwe.rotate %[[B]] by 4
    // CHECK-NEXT: rlwe.combine(%[[A]] + %[[B]] + %[[B]] + %[[C]])
    %x = rlwe.input pattern 0 base 0
    %a = rlwe.rotate %x by 4
    %b = rlwe.rotate %x by 8
    %c = rlwe.rotate %x by 12
    %again = rlwe.rotate %x by 8
    %sum = rlwe.combine(%a + %b + %c + %again)
    rlwe.answer %sum pattern 0 base 0
  }
}
