// RUN: quatrain-opt %s --quat-simplify | FileCheck %s

module attributes {quat.parties = ["alice", "bob"]} {
  func.func @main() {
    %in = quat.input 0 from 0 in [0, 100] : memref<!quat.int>
    // CHECK: %[[X:.*]] = quat.load
    %x = quat.load %in[] : memref<!quat.int>
    %eight = quat.constant 8
    %big = quat.constant 200

    // CHECK-NEXT: %[[EIGHTH:.*]] = quat.shr %[[X]]
    // CHECK-NEXT: quat.check %[[EIGHTH]]
    %byte = quat.wrap %x to ui8
    %least = quat.min %byte, %big
    %eighth = quat.div %least, %eight
    quat.check %eighth

    // CHECK-NOT: scf.if
    %never = quat.less %big, %x
    %if = quat.cast %never : !quat.int to i1
    scf.if %if {
      quat.check %x
    }

    // An assertion is not erased by what follows from it.
    // CHECK: %[[SMALL:.*]] = quat.less %[[X]]
    // CHECK: quat.check %[[SMALL]]
    %small = quat.less %x, %eight
    quat.check %small
    %digit = quat.narrow %x in [0, 7]
    quat.check %digit
    return
  }
}
