// RUN: quatrain-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{needs a degree that is a power of two}}
rlwe.schedule degree 5000 plain [65537] {
}

// -----

// expected-error @+1 {{needs moduli that are primes}}
rlwe.schedule degree 8192 plain [131073] {
}

// -----

rlwe.schedule degree 8192 plain [65537] {
  // expected-error @+1 {{is a fraction}}
  %s = rlwe.splat value 3 = "1/0"
}

// -----

rlwe.schedule degree 8192 plain [65537] {
  rlwe.layer stage 0 {
    %x = rlwe.input pattern 0 base 0
    %p = rlwe.multiply %x, %x : !rlwe.ciphertext -> !rlwe.ciphertext<parts = 3>
    // expected-error @+1 {{takes a ciphertext of 2 parts}}
    %r = rlwe.rotate %p by 1 : !rlwe.ciphertext<parts = 3> -> !rlwe.ciphertext
  }
}

// -----

rlwe.schedule degree 8192 plain [65537] {
  rlwe.layer stage 0 {
    %x = rlwe.input pattern 0 base 0
    // expected-error @+1 {{takes a ciphertext of 3 parts}}
    %r = rlwe.relinearize %x
  }
}

// -----

rlwe.schedule degree 8192 plain [65537] {
  rlwe.layer stage 0 {
    %x = rlwe.input pattern 0 base 0
    // expected-error @+1 {{needs an amount below the degree}}
    %r = rlwe.rotate %x by 8192
  }
}

// -----

rlwe.schedule degree 8192 plain [65537] {
  rlwe.layer stage 0 {
    %x = rlwe.input pattern 0 base 0
    // expected-error @+1 {{has no prime to spare}}
    %r = rlwe.mod_switch %x
  }
}

// -----

rlwe.schedule degree 8192 plain [65537] {
  rlwe.layer stage 0 {
    %x = rlwe.input pattern 0 base 0
    // expected-error @+1 {{a ciphertext has 2 or 3 parts}}
    %p = rlwe.multiply %x, %x : !rlwe.ciphertext -> !rlwe.ciphertext<parts = 4>
  }
}

// -----

rlwe.schedule degree 8192 plain [65537] limbs [1099507695617, 1099506515969] special 1099510054913 {
  rlwe.layer stage 0 {
    %x = rlwe.input pattern 0 base 0 : !rlwe.ciphertext<limbs = 2>
    // expected-error @+1 {{must give}}
    %r = rlwe.rotate %x by 1 : !rlwe.ciphertext<limbs = 2> -> !rlwe.ciphertext<limbs = 2>
  }
}

// -----

rlwe.schedule degree 8192 plain [65537] limbs [1099507695617, 1099506515969] {
  rlwe.layer stage 0 {
    %x = rlwe.input pattern 0 base 0 : !rlwe.ciphertext<limbs = 2>
    // expected-error @+1 {{needs a special prime}}
    %r = rlwe.rotate %x by 1 : !rlwe.ciphertext<limbs = 2> -> !rlwe.ciphertext<limbs = 2, extended = true>
  }
}

// -----

rlwe.schedule degree 8192 plain [65537] limbs [1099507695617, 1099506515969] special 1099510054913 {
  rlwe.layer stage 0 {
    %x = rlwe.input pattern 0 base 0 : !rlwe.ciphertext<limbs = 2>
    %low = rlwe.mod_switch %x : !rlwe.ciphertext<limbs = 2> -> !rlwe.ciphertext<limbs = 1>
    // expected-error @+1 {{differ in modulus}}
    %sum = rlwe.combine(%x : !rlwe.ciphertext<limbs = 2> + %low) : !rlwe.ciphertext<limbs = 1>
  }
}

// -----

rlwe.schedule degree 8192 plain [65537] limbs [1099507695617, 1099506515969] special 1099510054913 {
  rlwe.layer stage 0 {
    %x = rlwe.input pattern 0 base 0 : !rlwe.ciphertext<limbs = 2>
    %wide = rlwe.extend %x : !rlwe.ciphertext<limbs = 2> -> !rlwe.ciphertext<limbs = 2, extended = true>
    // expected-error @+1 {{whose modulus is not extended}}
    rlwe.answer %wide pattern 0 base 0 : !rlwe.ciphertext<limbs = 2, extended = true>
  }
}
