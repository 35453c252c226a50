// RUN: quatrain-opt %s --canonicalize --cse | FileCheck %s

// Arithmetic is merged or dropped. Each `held` is another number, and stays even if nothing uses it.
// CHECK: %[[X:.*]] = poly.held client ui8
// CHECK-NEXT: poly.held client ui8
// CHECK-NEXT: %[[SQUARE:.*]] = poly.mul %[[X]], %[[X]]
// CHECK-NEXT: poly.demand %[[SQUARE]]
// CHECK-NEXT: poly.demand %[[SQUARE]]
func.func @main() {
  %x = poly.held client ui8
  %y = poly.held client ui8
  %unused = poly.add %x, %y
  %square = poly.mul %x, %x
  %again = poly.mul %x, %x
  poly.demand %square
  poly.demand %again
  return
}
