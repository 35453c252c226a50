// RUN: quatrain-opt %s --canonicalize --cse | FileCheck %s

!fresh = !rlwe.ciphertext<limbs = 1>
!extended = !rlwe.ciphertext<limbs = 1, extended = true>

rlwe.schedule degree 8192 plain [65537] limbs [1099507695617] special 1099510054913 {
  // The columns wrap around at 4,096, and two swaps of the rows cancel.
  // CHECK-LABEL: stage 0
  // CHECK-NEXT: %[[X:.*]] = rlwe.input
  // CHECK-NEXT: %[[R:.*]] = rlwe.rotate %[[X]] by 2
  // CHECK-NEXT: rlwe.multiply %[[R]], %[[R]]
  rlwe.layer stage 0 {
    %x = rlwe.input pattern 0 base 0
    %same = rlwe.rotate %x by 0
    %alone = rlwe.combine(%same)
    %back = rlwe.rotate %alone by 8191
    %forth = rlwe.rotate %back by 4099
    %direct = rlwe.rotate %x by 2
    %product = rlwe.multiply %forth, %direct
    rlwe.answer %product pattern 0 base 0
  }
  // CHECK-LABEL: stage 1
  // CHECK-NEXT: %[[Y:.*]] = rlwe.input
  // CHECK-NEXT: rlwe.answer %[[Y]]
  rlwe.layer stage 1 {
    %y = rlwe.input pattern 0 base 0 : !fresh
    %wide = rlwe.extend %y : !fresh -> !extended
    %narrow = rlwe.mod_switch %wide : !extended -> !fresh
    rlwe.answer %narrow pattern 0 base 0 : !fresh
  }
}
