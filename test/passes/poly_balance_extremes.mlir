// RUN: quatrain-opt %s --poly-balance-extremes | FileCheck %s

// CHECK: @greatest(%[[A:.*]]: !quat.int, %[[B:.*]]: !quat.int, %[[C:.*]]: !quat.int, %[[D:.*]]: !quat.int)
func.func @greatest(%a: !quat.int, %b: !quat.int, %c: !quat.int, %d: !quat.int) -> !quat.int {
  // CHECK: %[[RIGHT:.*]] = quat.max %[[C]], %[[D]]
  // CHECK: %[[ALL:.*]] = quat.max %{{.*}}, %[[RIGHT]]
  // CHECK: return %[[ALL]]
  %two = quat.max %a, %b
  %three = quat.max %two, %c
  %four = quat.max %three, %d
  return %four : !quat.int
}
