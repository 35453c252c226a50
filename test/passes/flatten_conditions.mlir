// RUN: quatrain-opt %s --quat-flatten-conditions | FileCheck %s

module attributes {quat.parties = ["alice", "bob"]} {
  // CHECK: @require(%[[HOLDS:.*]]: !quat.int, %[[GUARD:.*]]: !quat.int)
  // CHECK: %[[SKIPPED:.*]] = quat.xor %[[GUARD]]
  // CHECK: %[[FINE:.*]] = quat.or %[[SKIPPED]], %[[HOLDS]]
  // CHECK: quat.check %[[FINE]]
  func.func private @require(%holds: !quat.int) {
    quat.check %holds
    return
  }
  func.func @main() {
    %in = quat.input 0 from 0 in [0, 1] : memref<!quat.int>
    // CHECK: %[[C:.*]] = quat.load
    %c = quat.load %in[] : memref<!quat.int>
    %outer = memref.alloc() : memref<!quat.int>
    %if = quat.cast %c : !quat.int to i1
    // CHECK-NOT: scf.if
    %r = scf.if %if -> !quat.int {
      // CHECK: %[[THEN:.*]] = quat.narrow %[[C]] in [1, 5] if %[[C]]
      %then = quat.narrow %c in [1, 5]
      // CHECK: quat.store %[[THEN]], %alloc[] if %[[C]]
      quat.store %then, %outer[] : memref<!quat.int>
      // CHECK: quat.store %[[THEN]], %{{.*}}[] : memref
      %own = memref.alloc() : memref<!quat.int>
      quat.store %then, %own[] : memref<!quat.int>
      // CHECK: call @require(%[[THEN]], %[[C]])
      func.call @require(%then) : (!quat.int) -> ()
      scf.yield %then : !quat.int
    } else {
      scf.yield %c : !quat.int
    }
    // CHECK: quat.select %[[C]], %[[THEN]], %[[C]]
    return
  }
}
