// RUN: quatrain-opt %s --split-input-file --verify-diagnostics

func.func @empty(%x: !quat.int) {
  // expected-error @+1 {{has an empty range}}
  %0 = quat.narrow %x in [1, 0]
  return
}

// -----
func.func @too_wide() {
  // expected-error @+1 {{does not fit its type}}
  %0 = quat.constant 256 : ui8
  return
}

// -----
func.func @rank(%m: memref<2x2x!quat.int>, %i: !quat.int) {
  // expected-error @+1 {{has 1 indices for 2 dimensions}}
  %0 = quat.load %m[%i] : memref<2x2x!quat.int>
  return
}

// -----
func.func @table(%i: !quat.int) {
  %t = quat.table dense<[1, 2]> : tensor<2xsi3> -> memref<2x!quat.int>
  // expected-error @+1 {{writes to a table}}
  quat.store %i, %t[%i] : memref<2x!quat.int>
  return
}

// -----
func.func @short_table() {
  // expected-error @+1 {{another number of elements}}
  %t = quat.table dense<[1, 2]> : tensor<2xsi3> -> memref<3x!quat.int>
  return
}

// -----
func.func @no_prime(%x: !quat.int) {
  // expected-error @+1 {{needs a module whose `quat.modulus`}}
  %0 = quat.field_add %x, %x
  return
}

// -----
func.func @no_party() {
  // expected-error @+1 {{names party 0 of 0}}
  %0 = quat.input 0 from 0 in [0, 1] : memref<!quat.int>
  return
}

// -----
func.func private @helper(%m: memref<!quat.int>) {
  // expected-error @+1 {{must stand directly in an entry}}
  quat.output 0 to -1, %m : memref<!quat.int>
  return
}

// -----

func.func @main() {
  // expected-error @+1 {{must yield one value for each result}}
  %r = quat.primitive @dot() : () -> !quat.int {
  }
  return
}
