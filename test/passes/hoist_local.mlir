// RUN: quatrain-opt %s --boolean-place-shares --boolean-hoist-local --quat-remove-dead | FileCheck %s

module attributes {quat.parties = ["alice", "bob"]} {
  // CHECK:      func.func @main
  // CHECK-NOT:    quat.load
  // CHECK:        %[[A:.*]] = boolean.receive from 0 : ui16
  // CHECK-NEXT:   %[[B:.*]] = boolean.receive from 1 : ui8
  // CHECK-NEXT:   quat.less %[[A]], %[[B]]
  // CHECK:      func.func @party0$main() attributes {boolean.local = 0
  // CHECK:        %[[SQUARE:.*]] = quat.mul
  // CHECK-NEXT:   boolean.feed %[[SQUARE]]
  // CHECK-NEXT:   return
  // CHECK:      func.func @party1$main() attributes {boolean.local = 1
  // CHECK:        %[[OWN:.*]] = quat.load
  // CHECK-NEXT:   boolean.feed %[[OWN]]
  // CHECK-NEXT:   return
  func.func @main() {
    %as = quat.input 0 from 0 in [0, 255] : memref<ui8>
    %bs = quat.input 1 from 1 in [0, 255] : memref<ui8>
    %a = quat.load %as[] : memref<ui8>
    %square = quat.mul %a, %a : ui8, ui8, ui16
    %b = quat.load %bs[] : memref<ui8>
    %less = quat.less %square, %b : ui16, ui8, ui1
    quat.check %less : ui1
    return
  }
}
