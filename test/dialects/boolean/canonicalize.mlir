// RUN: quatrain-opt %s --quat-remove-dead | FileCheck %s

// An unread kernel result goes. A received word stays, read or not: the party has fed it.
module attributes {quat.parties = ["alice"]} {
  boolean.kernel @both inputs 2 slots 6 { and [5 = 3, 4] } outputs [5]
  // CHECK:      func.func @main
  // CHECK-NEXT:   boolean.receive
  // CHECK-NEXT:   return
  func.func @main() {
    %a = boolean.receive from 0 : !boolean.word<ui2>
    %unread = boolean.apply @both(%a) : (!boolean.word<ui2>) -> !boolean.word<ui1>
    return
  }
}
