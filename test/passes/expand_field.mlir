// RUN: quatrain-opt %s --quat-expand-field | FileCheck %s

module attributes {quat.parties = ["alice", "bob"], quat.modulus = "97"} {
  // CHECK: @f(%[[A:.*]]: !quat.int, %[[B:.*]]: !quat.int)
  func.func private @f(%a: !quat.int, %b: !quat.int) -> !quat.int {
    // CHECK: %[[PRIME:.*]] = quat.constant 97
    // CHECK: %[[INVERSE:.*]] = quat.invert %[[B]], %[[PRIME]]
    // CHECK: %[[PRODUCT:.*]] = quat.mul %[[A]], %[[INVERSE]]
    // CHECK: quat.mod %[[PRODUCT]], %[[PRIME]]
    %quotient = quat.field_div %a, %b
    return %quotient : !quat.int
  }
}
