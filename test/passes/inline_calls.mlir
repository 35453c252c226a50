// RUN: quatrain-opt %s --quat-inline-calls=callee-ops=3 | FileCheck %s

module attributes {quat.parties = ["alice", "bob"]} {
  // CHECK-NOT: @small
  func.func private @small(%a: !quat.int) -> !quat.int {
    %0 = quat.add %a, %a
    return %0 : !quat.int
  }
  // CHECK: func.func private @large
  func.func private @large(%a: !quat.int) -> !quat.int {
    %0 = quat.mul %a, %a
    %1 = quat.mul %0, %0
    return %1 : !quat.int
  }
  // CHECK: func.func @main
  func.func @main() {
    %x = quat.constant 3
    // CHECK-COUNT-2: quat.add
    %0 = func.call @small(%x) : (!quat.int) -> !quat.int
    %1 = func.call @small(%0) : (!quat.int) -> !quat.int
    // CHECK-COUNT-2: call @large
    %2 = func.call @large(%1) : (!quat.int) -> !quat.int
    %3 = func.call @large(%1) : (!quat.int) -> !quat.int
    return
  }
}
