// RUN: quatrain-opt %s --split-input-file --verify-diagnostics --quat-validate --quat-simplify

// expected-error @+1 {{has no `@main`}}
module {}

// -----
// expected-error @+1 {{recursive call}}
module {
  func.func private @again() {
    func.call @again() : () -> ()
    return
  }
  func.func @main() {
    return
  }
}

// -----
func.func @main() {
  %c1 = arith.constant 1 : index
  // expected-error @+1 {{is not part of the quat dialect's input}}
  %c2 = arith.addi %c1, %c1 : index
  return
}

// -----
func.func @main() {
  %in = quat.input 0 from -1 in [0, 1] : memref<!quat.int>
  %x = quat.load %in[] : memref<!quat.int>
  quat.output 0 to -1, %in : memref<!quat.int>
  // expected-error @+1 {{may fail the run after an output}}
  quat.check %x
  return
}

// -----
func.func @main() {
  %one = quat.constant 1
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  // expected-error @+1 {{no `quat.narrow` bounds this value}}
  %count = scf.for %k = %c0 to %c9 step %c1 iter_args(%x = %one) -> (!quat.int) {
    %next = quat.add %x, %one
    scf.yield %next : !quat.int
  }
  quat.check %count
  return
}
