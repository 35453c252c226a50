// RUN: quatrain-opt %s --quat-flatten-conditions | FileCheck %s

func.func @main() {
  %in = quat.input 0 from -1 in [0, 9] : memref<!quat.int>
  %x = quat.load %in[] : memref<!quat.int>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %trips = quat.cast %x : !quat.int to index
  // CHECK: %[[MOST:.*]] = arith.constant 9 : index
  // CHECK: scf.for %{{.*}} to %[[MOST]] {{.*}} iter_args(%[[BEFORE:.*]] =
  // CHECK:   %[[REAL:.*]] = quat.less
  // CHECK:   %[[AFTER:.*]] = quat.xor
  // CHECK:   quat.select %[[REAL]], %[[AFTER]], %[[BEFORE]]
  %result = scf.for %k = %c0 to %trips step %c1 iter_args(%carried = %x) -> (!quat.int) {
    %next = quat.xor %carried, %x
    scf.yield %next : !quat.int
  }
  return
}
