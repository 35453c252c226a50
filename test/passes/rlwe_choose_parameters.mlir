// RUN: quatrain-opt %s --split-input-file --verify-diagnostics --rlwe-relinearize --rlwe-choose-parameters | FileCheck %s

// With no key to switch, there is no special prime.
// CHECK: rlwe.schedule degree 4096 plain [65537] limbs [{{[0-9]+, [0-9]+}}] {
rlwe.schedule degree 4096 plain [65537] {
  rlwe.layer stage 0 {
    %x = rlwe.input pattern 0 base 0
    rlwe.answer %x pattern 0 base 1
  }
}

// -----

// CHECK: rlwe.schedule degree 8192 plain [65537] limbs [{{[0-9]+, [0-9]+, [0-9]+}}] special {{[0-9]+}} {
rlwe.schedule degree 8192 plain [65537] {
  rlwe.layer stage 0 {
    %x = rlwe.input pattern 0 base 0
    %square = rlwe.multiply %x, %x
    rlwe.answer %square pattern 0 base 1
  }
}

// -----

// expected-error @+1 {{no secure modulus holds the noise at ring degree 4096}}
rlwe.schedule degree 4096 plain [65537] {
  rlwe.layer stage 0 {
    %x = rlwe.input pattern 0 base 0
    %square = rlwe.multiply %x, %x
    rlwe.answer %square pattern 0 base 1
  }
}
