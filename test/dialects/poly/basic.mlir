// RUN: quatrain-opt %s | quatrain-opt | FileCheck %s

func.func @main(%own: ui8, %weight: si4, %wired: !quat.int) -> !quat.int {
  // CHECK: %[[X:.*]] = poly.hold client %{{.*}} : ui8
  %x = poly.hold client %own : ui8
  // CHECK: %[[W:.*]] = poly.hold %{{.*}} : si4
  %w = poly.hold %weight : si4
  // CHECK: poly.entry %[[W]]
  // CHECK: %[[TABLE:.*]] = poly.table
  // CHECK: poly.lookup %[[TABLE]][%[[X]]]
  poly.entry %w
  %table = poly.table
  %entry = poly.lookup %table[%x]
  // CHECK: poly.demand %{{.*}} bits 12
  %y = poly.from_wires %wired : !quat.int
  %product = poly.mul %entry, %y
  poly.demand %product bits 12
  // CHECK: poly.to_wires %{{.*}} to 4095 : !quat.int
  %back = poly.to_wires %product to 4095 : !quat.int
  return %back : !quat.int
}
