// RUN: quatrain-opt %s --quat-annotate | FileCheck %s

module attributes {quat.parties = ["alice", "bob"]} {
  func.func @main() {
    %in = quat.input 0 from 0 in [-3, 10] : memref<!quat.int>
    %x = quat.load %in[] : memref<!quat.int>
    %four = quat.constant 4
    // CHECK: quat.mul {{.*}} "0..=100 party 0"
    %square = quat.mul %x, %x
    // CHECK: quat.div {{.*}} "-4..=4 party 0"
    %quotient = quat.div %four, %x
    // CHECK: quat.mod {{.*}} "0..=3 party 0"
    %remainder = quat.mod %x, %four
    // CHECK: quat.xor {{.*}} "-16..=15 party 0"
    %mixed = quat.xor %x, %four

    // A fact belongs to the narrowed value, so the check that it came from is still undecided.
    // CHECK: quat.less {{.*}} "0..=1 party 0"
    // CHECK: quat.less {{.*}} "1..=1 party 0"
    %before = quat.less %x, %four
    %small = quat.narrow %x in [-9, 3]
    %after = quat.less %small, %four

    // A trillion trips take no longer than three.
    // CHECK: } {is = "0..=4000000000000 static"}
    %zero = quat.constant 0
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %trips = arith.constant 1000000000000 : index
    %total = scf.for %k = %c0 to %trips step %c1 iter_args(%sum = %zero) -> (!quat.int) {
      %bounded = quat.narrow %sum in [0, 3999999999996]
      %next = quat.add %bounded, %four
      scf.yield %next : !quat.int
    }
    return
  }
}
