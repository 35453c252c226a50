// RUN: quatrain-opt %s --quat-forward-stores | FileCheck %s

module attributes {quat.parties = ["alice", "bob"]} {
  // CHECK: @f(%[[X:.*]]: !quat.int, %[[Y:.*]]: !quat.int, %[[AT:.*]]: !quat.int,
  func.func private @f(%x: !quat.int, %y: !quat.int, %at: !quat.int, %if: i1) {
    %zero = quat.constant 0
    %one = quat.constant 1
    %m = memref.alloc() : memref<2x!quat.int>
    // CHECK-NOT: quat.store %[[AT]]
    quat.store %at, %m[%zero] : memref<2x!quat.int>
    quat.store %x, %m[%zero] : memref<2x!quat.int>
    quat.store %y, %m[%one] : memref<2x!quat.int>
    // CHECK: quat.check %[[X]]
    %0 = quat.load %m[%zero] : memref<2x!quat.int>
    quat.check %0

    // A store at an unknown index may have reached any element.
    // CHECK: %[[ANY:.*]] = quat.load
    // CHECK: quat.check %[[ANY]]
    quat.store %y, %m[%at] : memref<2x!quat.int>
    %1 = quat.load %m[%zero] : memref<2x!quat.int>
    quat.check %1

    // CHECK: scf.if
    // CHECK: %[[EITHER:.*]] = quat.load
    // CHECK: quat.check %[[EITHER]]
    scf.if %if {
      quat.store %y, %m[%zero] : memref<2x!quat.int>
    }
    %2 = quat.load %m[%zero] : memref<2x!quat.int>
    quat.check %2
    return
  }
}
