// RUN: quatrain-opt %s --boolean-lower-field | FileCheck %s --implicit-check-not=field_ --implicit-check-not=scf.if

module attributes {quat.parties = ["alice", "bob"], quat.modulus = "97"} {
  func.func @main() {
    %first = quat.input 0 from 0 in [0, 96] : memref<!quat.int>
    %second = quat.input 1 from 1 in [0, 96] : memref<!quat.int>
    // CHECK: %[[A:.*]] = quat.load
    // CHECK: %[[B:.*]] = quat.load
    %a = quat.load %first[] : memref<!quat.int>
    %b = quat.load %second[] : memref<!quat.int>

    // CHECK: %[[PRIME:.*]] = quat.constant 97
    // CHECK: %[[EXACT:.*]] = quat.sub %[[A]], %[[B]]
    // CHECK: %[[NEGATIVE:.*]] = quat.less %[[EXACT]]
    // CHECK: %[[OWED:.*]] = quat.select %[[NEGATIVE]], %[[PRIME]]
    // CHECK: %[[RAISED:.*]] = quat.add %[[EXACT]], %[[OWED]]
    // CHECK: %[[DIFFERENCE:.*]] = quat.narrow %[[RAISED]] in [0, 96]
    %difference = quat.field_sub %a, %b

    // CHECK: quat.add %[[A]], %[[B]]
    // CHECK-NOT: quat.mod
    // CHECK: %[[SUM:.*]] = quat.narrow
    %sum = quat.field_add %a, %b

    // CHECK: %[[WIDE:.*]] = quat.mul %[[SUM]], %[[DIFFERENCE]]
    // CHECK: quat.shr %[[WIDE]]
    // CHECK: quat.constant 168
    // CHECK: quat.narrow %{{.*}} in [0, 290]
    %product = quat.field_mul %sum, %difference

    // CHECK: %[[SQUARE:.*]] = quat.mul %[[A]], %[[A]]
    // CHECK: quat.mod %[[SQUARE]]
    %own = quat.field_mul %a, %a

    // CHECK: quat.constant 163
    // CHECK: quat.narrow %{{.*}} in [0, 299]
    // CHECK-NOT: quat.mod
    %hundred = quat.constant 100
    %wide = quat.mul %a, %b
    %residue = quat.mod %wide, %hundred {barrett}

    // A joint divisor takes the loop, and no product.
    // CHECK: arith.constant 13 : index
    // CHECK: scf.for {{.*}} iter_args(%{{.*}} = %[[SUM]],
    // CHECK-NOT: quat.mul
    %joint = quat.field_div %product, %sum

    // One party inverts its own divisor.
    // CHECK: scf.for {{.*}} iter_args(%{{.*}} = %[[B]],
    // CHECK: quat.mul
    %local = quat.field_div %joint, %b

    // CHECK-NOT: scf.for
    // CHECK: %[[HALF:.*]] = quat.constant 49
    // CHECK: quat.mul %{{.*}}, %[[HALF]]
    %two = quat.constant 2
    %half = quat.field_div %local, %two
    return
  }
}
