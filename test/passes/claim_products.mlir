// RUN: quatrain-opt %s --quat-claim-products | FileCheck %s

func.func @main(%x: !quat.int, %n: index) {
  // CHECK-NOT: @dot
  // CHECK: scf.for
  // CHECK: } {quat.product}
  %r = quat.primitive @dot(%x) : (!quat.int) -> !quat.int {
    %sum = scf.for %k = %n to %n step %n iter_args(%total = %x) -> (!quat.int) {
      %product = quat.mul %x, %x
      %next = quat.add %total, %product
      scf.yield %next : !quat.int
    }
    quat.yield %sum
  }
  // CHECK: quat.primitive @sort
  quat.primitive @sort() : () -> () {
  }
  return
}
