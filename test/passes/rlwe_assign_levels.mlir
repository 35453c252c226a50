// RUN: quatrain-opt %s --split-input-file --verify-diagnostics --rlwe-relinearize --rlwe-assign-levels | FileCheck %s

rlwe.schedule degree 8192 plain [65537] limbs [1099507695617, 1099506515969, 1099504549889] special 1099510054913 {
  // Two rotations share one division by the special prime.
  // CHECK: %[[X:.*]] = rlwe.input {{.*}} : !rlwe.ciphertext<limbs = 3>
  // CHECK-NEXT: %[[A:.*]] = rlwe.rotate %[[X]] by 1 {{.*}} -> !rlwe.ciphertext<limbs = 3, extended = true>
  // CHECK-NEXT: %[[B:.*]] = rlwe.rotate %[[X]] by 2
  // CHECK-NEXT: %[[WIDE:.*]] = rlwe.extend %[[X]]
  // CHECK-NEXT: %[[SUM:.*]] = rlwe.combine(%[[WIDE]] + %[[A]] + %[[B]])
  // CHECK-NEXT: %[[RESULT:.*]] = rlwe.mod_switch %[[SUM]] {{.*}} -> !rlwe.ciphertext<limbs = 3>
  // CHECK-NEXT: rlwe.answer %[[RESULT]] pattern 0 base 1 flood {{[0-9]+}}
  rlwe.layer stage 0 {
    %x = rlwe.input pattern 0 base 0
    %a = rlwe.rotate %x by 1
    %b = rlwe.rotate %x by 2
    %sum = rlwe.combine(%x + %a + %b)
    rlwe.answer %sum pattern 0 base 1
  }
}

// -----

rlwe.schedule degree 16384 plain [65537]
    limbs [1099507695617, 1099506515969, 1099504549889, 1099503894529, 1099503370241, 1099502714881]
    special 1099510054913 {
  // The noise of two products leaves a limb with nothing to hold.
  // CHECK-LABEL: degree 16384
  // CHECK: rlwe.multiply {{.*}} -> !rlwe.ciphertext<limbs = 6, parts = 3>
  // CHECK: rlwe.multiply {{.*}} -> !rlwe.ciphertext<limbs = 6, parts = 3>
  // CHECK: rlwe.mod_switch {{.*}} : !rlwe.ciphertext<limbs = 6> -> !rlwe.ciphertext<limbs = 5>
  // CHECK-NEXT: rlwe.multiply {{.*}} -> !rlwe.ciphertext<limbs = 5, parts = 3>
  rlwe.layer stage 0 {
    %x = rlwe.input pattern 0 base 0
    %x2 = rlwe.multiply %x, %x
    %x4 = rlwe.multiply %x2, %x2
    %x8 = rlwe.multiply %x4, %x4
    rlwe.answer %x8 pattern 0 base 1
  }
}

// -----

// expected-error @+1 {{the modulus does not hold the noise}}
rlwe.schedule degree 8192 plain [65537] limbs [1099507695617] {
  rlwe.layer stage 0 {
    %x = rlwe.input pattern 0 base 0
    rlwe.answer %x pattern 0 base 1
  }
}
