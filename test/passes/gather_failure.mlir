// RUN: quatrain-opt %s --quat-gather-failure --quat-forward-stores --quat-remove-dead --quat-annotate | FileCheck %s

module attributes {quat.parties = ["alice", "bob"]} {
  func.func @main() {
    %as = quat.input 0 from 0 in [0, 1] : memref<!quat.int>
    %bs = quat.input 1 from 1 in [0, 1] : memref<!quat.int>
    %a = quat.load %as[] : memref<!quat.int>
    %b = quat.load %bs[] : memref<!quat.int>
    // Each party gathers its own checks, and only the two results meet.
    // CHECK: quat.and {{.*}} party 0"
    // CHECK: quat.and {{.*}} party 1"
    // CHECK: quat.and {{.*}} party 0"
    // CHECK: %[[VALID:.*]] = quat.and {{.*}} joint"
    // CHECK: %[[SHARED:.*]] = quat.share %[[VALID]]
    // CHECK: quat.check %[[SHARED]]
    quat.check %a
    quat.check %b
    quat.check %a
    // CHECK: %[[MASKED:.*]] = quat.select %[[VALID]]
    // CHECK: quat.share %[[MASKED]]
    // CHECK: quat.output 0 to 1, %alloc
    quat.output 0 to 1, %as : memref<!quat.int>
    return
  }
}
