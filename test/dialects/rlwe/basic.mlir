// RUN: quatrain-opt %s | quatrain-opt | FileCheck %s

// CHECK: rlwe.schedule degree 8192 plain [65537, 786433] flooding 64 {
rlwe.schedule degree 8192 plain [65537, 786433] flooding 64 {
  // CHECK: %[[P:.*]] = rlwe.encode packing 7
  // CHECK: %[[HALF:.*]] = rlwe.splat value 3 = "-1/2"
  %p = rlwe.encode packing 7
  %half = rlwe.splat value 3 = "-1/2"
  rlwe.layer stage 1 {
    // CHECK: %[[X:.*]] = rlwe.input pattern 0 base 4{{$}}
    // CHECK: %[[R:.*]] = rlwe.rotate %[[X]] by 3{{$}}
    // CHECK: rlwe.combine(%[[P]] * %[[X]] + %[[R]] + %[[HALF]] * %[[R]]) plus %[[P]]{{$}}
    // CHECK: rlwe.combine() plus %[[P]]{{$}}
    %x = rlwe.input pattern 0 base 4
    %r = rlwe.rotate %x by 3
    %sum = rlwe.combine(%p * %x + %r + %half * %r) plus %p
    %known = rlwe.combine() plus %p
    rlwe.answer %sum pattern 1 base 9
  }
}

!fresh = !rlwe.ciphertext<limbs = 2>
!product = !rlwe.ciphertext<limbs = 2, parts = 3>
!extended = !rlwe.ciphertext<limbs = 2, extended = true>

// CHECK: limbs [1099507695617, 1099506515969] special 1099510054913 payload dense_resource<payload>
rlwe.schedule degree 8192 plain [65537] limbs [1099507695617, 1099506515969] special 1099510054913
    payload dense_resource<payload> : tensor<2xi8> {
  rlwe.layer stage 0 {
    %x = rlwe.input pattern 0 base 0 : !fresh
    // CHECK: rlwe.multiply {{.*}} : !rlwe.ciphertext<limbs = 2> -> !rlwe.ciphertext<limbs = 2, parts = 3>
    %square = rlwe.multiply %x, %x : !fresh -> !product
    // CHECK: rlwe.combine(%{{.*}} : !rlwe.ciphertext<limbs = 2> + %{{[0-9]+}}) : !rlwe.ciphertext<limbs = 2, parts = 3>
    %sum = rlwe.combine(%x : !fresh + %square) : !product
    %linear = rlwe.relinearize %sum : !product -> !extended
    // CHECK: rlwe.rotate {{.*}} : !rlwe.digits<limbs = 2> -> !rlwe.ciphertext<limbs = 2, extended = true>
    %digits = rlwe.decompose %x : !fresh -> !rlwe.digits<limbs = 2>
    %rotated = rlwe.rotate %digits by 1 : !rlwe.digits<limbs = 2> -> !extended
    %wide = rlwe.extend %x : !fresh -> !extended
    %all = rlwe.combine(%linear + %rotated + %wide) : !extended
    %result = rlwe.mod_switch %all : !extended -> !fresh
    // CHECK: rlwe.answer %{{.*}} pattern 0 base 1 flood 50 : !rlwe.ciphertext<limbs = 2>
    rlwe.answer %result pattern 0 base 1 flood 50 : !fresh
  }
}

// CHECK: payload: "0x010000000A0B"
{-# dialect_resources: { builtin: { payload: "0x010000000A0B" } } #-}
