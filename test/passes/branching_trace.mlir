// RUN: quatrain-opt %s --split-input-file --verify-diagnostics --branching-trace | FileCheck %s

// The loop swaps what it carries three times, and the results of both calls are live at once: this is 2y < 2x.
// CHECK:      r0 = hidden input 0[0]
// CHECK-NEXT: r1 = hidden input 0[1]
// CHECK-DAG:  [[Y:r[0-9]+]] = add 1 r{{[0-9]+}}, 2 r1
// CHECK-DAG:  [[X:r[0-9]+]] = add 1 r{{[0-9]+}}, 2 r0
// CHECK:      less [[Y]], [[X]]
module attributes {quat.parties = ["owner"]} {
  func.func private @twice(%x: !quat.int) -> !quat.int {
    %sum = quat.add %x, %x
    return %sum : !quat.int
  }
  func.func @main() {
    %in = quat.input 0 from 0 in [0, 7] : memref<2x!quat.int>
    %zero = quat.constant 0
    %one = quat.constant 1
    %x = quat.load %in[%zero] : memref<2x!quat.int>
    %y = quat.load %in[%one] : memref<2x!quat.int>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %swapped:2 = scf.for %trip = %c0 to %c3 step %c1 iter_args(%a = %x, %b = %y) -> (!quat.int, !quat.int) {
      %left = quat.add %b, %zero
      %right = quat.add %a, %zero
      scf.yield %left, %right : !quat.int, !quat.int
    }
    %first = func.call @twice(%swapped#0) : (!quat.int) -> !quat.int
    %second = func.call @twice(%swapped#1) : (!quat.int) -> !quat.int
    %less = quat.less %first, %second
    %out = memref.alloc() : memref<!quat.int>
    quat.store %less, %out[] : memref<!quat.int>
    quat.output 0 to -1, %out : memref<!quat.int>
    return
  }
}

// -----
func.func @main() {
  %in = quat.input 0 from -1 in [0, 1] : memref<!quat.int>
  %x = quat.load %in[] : memref<!quat.int>
  // expected-error @+1 {{cannot fail, and this check is not proved}}
  quat.check %x
  return
}

// -----
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %many = arith.constant 1000000000000 : index
  // expected-error @+1 {{too much work for a branching program}}
  scf.for %trip = %c0 to %many step %c1 {
  }
  return
}
