// RUN: quatrain-opt %s --cse --canonicalize | FileCheck %s

// Equal gadgets merge, and one that nothing reads goes. Each input is a new element, and a requirement stays.
// CHECK:      %[[X:.*]] = constraint.input 0
// CHECK-NEXT: %[[Y:.*]] = constraint.input 0
// CHECK-NEXT: %[[LESS:.*]] = constraint.less %[[X]], %[[Y]]
// CHECK-NEXT: constraint.require %[[LESS]]
// CHECK-NEXT: constraint.output 0, %[[LESS]]
func.func @main() {
  %x = constraint.input 0 in [0, 7]
  %y = constraint.input 0 in [0, 7]
  %unread = constraint.mul %x, %y
  %less = constraint.less %x, %y
  %again = constraint.less %x, %y
  constraint.require %less
  constraint.output 0, %again
  return
}
