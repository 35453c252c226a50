// RUN: quatrain-opt %s | quatrain-opt --quat-remove-dead | FileCheck %s

func.func @main() {
  %nine = quat.constant 9 : ui4
  // CHECK: %[[NINE:.*]] = constraint.lift %{{.*}} : ui4
  %bound = constraint.lift %nine : ui4
  // CHECK-NEXT: %[[X:.*]] = constraint.input public 0 in %[[NINE]], %[[NINE]]
  %x = constraint.input public 0 in %bound, %bound
  // A gadget that nothing reads goes; a requirement stays.
  // CHECK-NEXT: %[[LESS:.*]] = constraint.gadget less %[[X]], %[[NINE]]
  // CHECK-NEXT: constraint.require %[[LESS]]
  %unread = constraint.gadget mul %x, %x
  %less = constraint.gadget less %x, %bound
  constraint.require %less
  // CHECK-NEXT: constraint.offer %[[X]]
  // CHECK-NEXT: %[[CHOSEN:.*]] = constraint.choose %[[LESS]] of 1
  // CHECK-NEXT: constraint.output 0, %[[CHOSEN]]
  constraint.offer %x
  %chosen = constraint.choose %less of 1
  constraint.output 0, %chosen
  return
}
