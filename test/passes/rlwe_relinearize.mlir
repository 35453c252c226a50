// RUN: quatrain-opt %s --rlwe-relinearize | FileCheck %s

rlwe.schedule degree 8192 plain [65537] {
  // A sum of products takes one key switch.
  // CHECK-LABEL: stage 0
  // CHECK-NOT: rlwe.relinearize
  // CHECK: %[[SUM:.*]] = rlwe.combine({{.*}}) : !rlwe.ciphertext<parts = 3>
  // CHECK-NEXT: %[[LINEAR:.*]] = rlwe.relinearize %[[SUM]]
  // CHECK-NEXT: rlwe.rotate %[[LINEAR]]
  rlwe.layer stage 0 {
    %x = rlwe.input pattern 0 base 0
    %y = rlwe.input pattern 0 base 1
    %p = rlwe.multiply %x, %x
    %q = rlwe.multiply %x, %y
    %sum = rlwe.combine(%p + %q + %y)
    %r = rlwe.rotate %sum by 1
    rlwe.answer %r pattern 0 base 2
  }
  // A product with two users is relinearised once, for both.
  // CHECK-LABEL: stage 1
  // CHECK: %[[P:.*]] = rlwe.multiply
  // CHECK-NEXT: %[[ONCE:.*]] = rlwe.relinearize %[[P]]
  // CHECK-NEXT: rlwe.combine(%[[ONCE]] + %{{[0-9]+}}){{$}}
  // CHECK-NEXT: rlwe.answer
  // CHECK-NEXT: rlwe.answer %[[ONCE]]
  rlwe.layer stage 1 {
    %x = rlwe.input pattern 0 base 0
    %p = rlwe.multiply %x, %x
    %sum = rlwe.combine(%p + %x)
    rlwe.answer %sum pattern 0 base 1
    rlwe.answer %p pattern 0 base 2
  }
}
